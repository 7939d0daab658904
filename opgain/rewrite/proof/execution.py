"""Runs a compiled function on terms. Loops are unrolled, and paths merged where they meet."""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

from opgain.rewrite.proof.image import PORTS, Image
from opgain.rewrite.proof.paths import Path, all_of, merged
from opgain.rewrite.proof.terms import (
    FALSE,
    TRUE,
    WORD,
    Term,
    choose,
    const,
    joined,
    looked_up,
    split,
    variable,
)
from opgain.rewrite.proof.verbs import Place, UnsupportedError

Word = tuple[Term | None, int]
"""A pointer, if any, and an aligned offset."""
Order = Sequence["int | Order"]
"""Addresses, each after all that lead to it. A loop is a list, with its head first."""

_STACKS = 0x7000_0000
_STACK_BYTES = 1 << 20
_MOST_PASSES = 66
"""Of a loop whose end depends on the operands."""
_DEEPEST_CALL = 16
_MOST_TOUCHED = 12


def port(index: int) -> Word:
    return None, PORTS + 4 * index


class Memory(Path):
    """The function may use its stack, its constants, and what the given pointers point to.

    No two pointers may overlap.
    """

    def __init__(self, image: Image, ports: Mapping[int, Term], pointers: Collection[Term]) -> None:
        super().__init__()
        self.words = {port(index): value for index, value in ports.items()}
        self.touched: dict[Word, Term] = {}
        """What any path has reached through a pointer, with its first value."""
        self._image, self._pointers = image, pointers

    def initial(self, place: Place) -> Term:
        """The first register may be wired to zero. Any other serves as the stack pointer, and as
        the address to return to."""
        return FALSE if isinstance(place, str) else const(place and _STACKS + place * _STACK_BYTES)

    def copy(self) -> Self:
        other = super().copy()
        other.words = dict(self.words)
        return other

    def absorb(self, other: Self, is_ours: Term) -> None:
        super().absorb(other, is_ours)
        for key in self.words | other.words:
            if self.words.get(key) is not other.words.get(key):
                self.words[key] = choose(is_ours, self.word(key), other.word(key))

    def word(self, key: Word) -> Term:
        pointer, offset = key
        if key in self.words:
            return self.words[key]
        if pointer is not None:
            if len(self.touched) > _MOST_TOUCHED:
                raise UnsupportedError("an array")
            return self.touched.setdefault(key, variable(f"{pointer.value} at {offset}"))
        if self._image.holds(offset):
            return const(self._image.word(offset))
        return variable(f"whatever is at {offset}")

    def load(self, address: Term, size: int) -> Term:
        pointer, offset = split(address)
        if pointer in self._pointers:
            return self._read(pointer, offset, size)
        lowest = offset + (pointer.ones if pointer else 0) & address.mask
        if pointer is None and not (self._image.holds(lowest) or self._is_ours(lowest)):
            raise UnsupportedError("a load of a global")
        return looked_up(address, lambda at: self._read(None, at, size)) or self._anywhere()

    def store(self, address: Term, value: Term, condition: Term) -> None:
        pointer, offset = split(address)
        if not (pointer in self._pointers or (pointer is None and self._is_ours(offset))):
            self._anywhere()
        if offset % 4 * 8 + value.width > WORD:
            for at in range(value.width // 8):
                self.store(address + at, value.bits(8 * at, 8), condition)
            return
        key, shift = (pointer, offset & ~3), offset % 4 * 8
        old = self.word(key)
        new = old & ~(value.mask << shift) | value.resized(WORD) << shift
        self.words[key] = new if condition is TRUE else choose(condition, new, old)

    def _read(self, pointer: Term | None, offset: int, size: int) -> Term:
        if offset % 4 + size > 4:
            return joined([self._read(pointer, offset + at, 1) for at in range(size)])
        return self.word((pointer, offset & ~3)).bits(offset % 4 * 8, 8 * size)

    def _is_ours(self, address: int) -> bool:
        return PORTS <= address < _STACKS + 64 * _STACK_BYTES

    def _anywhere(self) -> Term:
        raise UnsupportedError("an access that may be anywhere")


class Run:
    def __init__(self, image: Image, most_steps: int) -> None:
        self.steps = 0
        self.unfinished = FALSE
        """Holds for the operands, if any, with which a loop was given up."""
        self._image, self._most_steps = image, most_steps
        self._orders: dict[int, Order] = {}

    def results(self, memory: Memory, words: Sequence[Word]) -> list[Term]:
        """A result could be anything where the run did not finish."""
        anything = variable("unfinished")
        return [choose(self.unfinished, anything, memory.word(word)) for word in words]

    def call(self, entry: int, memory: Memory, back: int | None = None, depth: int = 0) -> Memory:
        if depth > _DEEPEST_CALL:
            raise UnsupportedError("a recursion")
        waiting, returned = {entry: [memory]}, list[Memory]()

        def jump(path: Memory, target: Term, end: int, calls: bool, is_direct: bool) -> None:
            if not target.is_constant:
                raise UnsupportedError("a computed jump")
            address = target.value & ~1
            if calls:
                waiting.setdefault(end, []).append(self.call(address, path, end, depth + 1))
            elif is_direct:
                waiting.setdefault(address, []).append(path)
            elif address == back or (back is None and address >= _STACKS):
                returned.append(path)
            else:
                returned.append(self.call(address, path, back, depth + 1))

        def run(address: int) -> None:
            self.steps += 1
            if self.steps > self._most_steps:
                raise UnsupportedError("too long a run")
            actions, target, end, calls = self._image.instruction(address)
            passed, failed = merged(waiting.pop(address)).step(actions)
            if passed and target is not None:
                jump(passed, passed.read(target), end, calls, target.register is None)
            elif passed:
                waiting.setdefault(end, []).append(passed)
            if failed:
                waiting.setdefault(end, []).append(failed)

        def visit(order: Order) -> None:
            for part in order:
                if not isinstance(part, int):
                    repeat(part)
                elif part in waiting:
                    run(part)

        def repeat(loop: Order) -> None:
            head, passes, conditions = loop[0], 0, None
            assert isinstance(head, int)
            visit(loop)
            while head in waiting:
                path = merged(waiting.pop(head))
                passes, conditions = passes + (path.conditions != conditions), path.conditions
                if passes > _MOST_PASSES:
                    self.unfinished |= all_of(path.conditions)
                else:
                    waiting[head] = [path]
                    visit(loop)

        while waiting:
            visit(self._order(entry))
        if not returned:
            raise UnsupportedError("no return")
        return merged(returned)

    def _order(self, entry: int) -> Order:
        if entry not in self._orders:
            before: dict[int, list[int]] = {entry: []}
            finished, trail = [], [(entry, self._after(entry))]
            while trail:
                address, after = trail[-1]
                if not after:
                    finished.append(trail.pop()[0])
                    continue
                if (following := after.pop()) not in before:
                    trail.append((following, self._after(following)))
                before.setdefault(following, []).append(address)
            self._orders[entry] = _nested(finished[::-1], before)
        return self._orders[entry]

    def _after(self, address: int) -> list[int]:
        if not self._image.holds(address):
            return []
        one = self._image.instruction(address)
        jumps = one.target is not None and one.target.register is None and not one.calls
        return [one.end] * one.goes_on + ([one.target.value & ~1] if one.target and jumps else [])


def _nested(addresses: Sequence[int], before: Mapping[int, Sequence[int]]) -> Order:
    """In reverse postorder, what leads back to an address and is not yet placed is its loop."""
    order: list[int | Order] = []
    left = set(addresses)
    for head in addresses:
        if head not in left:
            continue
        loop, waiting = set(), list(before[head])
        while waiting:
            if (address := waiting.pop()) in left and address not in loop:
                loop.add(address)
                waiting += before[address]
        left -= {head, *loop}
        body = (
            [address for address in addresses if address in loop and address != head]
            if loop
            else []
        )
        order.append([head, *_nested(body, before)] if loop else head)
    return order
