"""What a block of code leaves in registers and memory, as terms over what it found there."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from opgain.plugins.model import Instruction
from opgain.rewrite.actions import Action
from opgain.rewrite.proof.meaning import Meaning
from opgain.rewrite.proof.paths import Path, all_of, merged
from opgain.rewrite.proof.samples import Samples
from opgain.rewrite.proof.terms import (
    FALSE,
    TRUE,
    WORD,
    Term,
    binary,
    choose,
    const,
    looked_up,
    signed,
    split,
    unknown,
    variable,
)
from opgain.rewrite.proof.verbs import GUARDS, Place, UnsupportedError

ReadOnly = Callable[[int, int], bytes | None]
"""The bytes at an address, if they never change."""


class Step(NamedTuple):
    """One of the instruction set's own instructions."""

    actions: Sequence[Action]
    skips_to: int | None = None
    """The later step, or the end, to which it jumps unless its guard fails."""
    leaves: bool = False
    """Whether it is the last, and jumps out of the block unless its guard fails."""


class Use(NamedTuple):
    """An extension's instruction."""

    instruction: Instruction
    operands: Mapping[str, int]
    """By name, a register's number or an immediate's value."""


class Known(NamedTuple):
    zeros: int = 0
    ones: int = 0
    sign_bits: int = 1
    """So many of the highest bits are equal."""

    def term(self, name: str) -> Term:
        top = -1 << WORD - self.sign_bits & 2**WORD - 1
        if self.sign_bits <= 1 or (self.zeros | self.ones) & top:
            zeros, ones = (bits | top if bits & top else bits for bits in (self.zeros, self.ones))
            return variable(name, WORD, zeros, ones)
        spare = self.sign_bits - 1
        return binary("ashr", variable(name) << spare, spare) & ~self.zeros | self.ones


class _Store(NamedTuple):
    address: Term
    value: Term
    condition: Term

    def lies_above(self, address: Term, size: int) -> bool | None:
        """None unless it is plain that the two do not overlap."""
        (base, offset), (other_base, other) = split(self.address), split(address)
        distance = (offset - other) % 2**WORD
        if base is not other_base or not size <= distance <= 2**WORD - self.value.width // 8:
            return None
        return signed(distance) > 0


class Surroundings:
    """What the old and the new form of a block share."""

    def __init__(self, known: Mapping[int, Known], read_only: ReadOnly, samples: Samples) -> None:
        self.known = known
        self.tables: dict[tuple[int, bytes], tuple[Term, Term]] = {}
        """The address and the value of each load from a table, by its size and samples."""
        self._read_only, self._samples = read_only, samples

    def load(self, address: Term, otherwise: Term) -> Term:
        """An instruction can hide that an address lies in a table, so the old form's are kept."""
        size = otherwise.width // 8

        def entry(at: int) -> Term:
            if (content := self._read_only(at, size)) is None:
                return otherwise
            return const(int.from_bytes(content, "little"), 8 * size)

        index, offset = split(address)
        key = size, self._samples.of(address).tobytes()
        if key in self.tables:
            return choose(address.equals(self.tables[key][0]), self.tables[key][1], otherwise)
        if entry(offset + (index.ones if index else 0) & address.mask) is not otherwise and (
            found := looked_up(address, entry)
        ):
            self.tables[key] = address, found
            return found
        return otherwise


class Block(Path):
    """Memory is an unknown function of the address, and of the stores that may have reached it."""

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__()
        self.leaving = FALSE
        self._surroundings = surroundings
        self._stores: list[_Store] = []  # of all paths, each under its own condition

    def initial(self, place: Place) -> Term:
        if isinstance(place, str):
            return variable(place, 1)
        return self._surroundings.known.get(place, Known()).term(f"r{place}")

    @property
    def memory(self) -> Term:
        return _after(self._stores)

    def load(self, address: Term, size: int) -> Term:
        stores = [one for one in self._stores if one.lies_above(address, size) is None]
        loaded = unknown(f"load {size}", 8 * size, _after(stores), address)
        return self._surroundings.load(address, loaded)

    def store(self, address: Term, value: Term, condition: Term) -> None:
        """Stores that cannot overlap are kept in the order of their addresses."""
        at = len(self._stores)
        while at and self._stores[at - 1].lies_above(address, value.width // 8):
            at -= 1
        self._stores.insert(at, _Store(address, value, all_of((*self.conditions, condition))))

    def run(
        self, steps: Sequence[Step | Use], meaning_of: Callable[[Instruction], Meaning]
    ) -> "Block":
        waiting: dict[int, list[Block]] = {0: [self]}
        for index, step in enumerate(steps):
            if index not in waiting:
                continue
            path = merged(waiting.pop(index))
            going: list[tuple[int | None, Block | None]] = [(None, path)]
            if isinstance(step, Use):
                path._use(meaning_of(step.instruction), step.operands)
            elif step.leaves:
                if index + 1 < len(steps) or waiting:
                    raise UnsupportedError("an exit before the end")
                is_guarded = step.actions and step.actions[0].verb in GUARDS
                path.leaving = path.passes(step.actions[0]) if is_guarded else TRUE
                going = [(None, one) for one in path.step(step.actions)]
            else:
                going = list(zip((step.skips_to, None), path.step(step.actions), strict=True))
            for target, one in going:
                if target is not None and not index < target <= len(steps):
                    raise UnsupportedError("a loop")
                if one:
                    waiting.setdefault(target or index + 1, []).append(one)
        return merged(waiting[len(steps)])

    def _use(self, meaning: Meaning, operands: Mapping[str, int]) -> None:
        instruction, memory = meaning.instruction, meaning.instruction.memory
        if instruction.has_state or instruction.reads_carry or instruction.writes_carry:
            raise UnsupportedError("hidden state")
        sources = [self[operands[name]] for name in instruction.sources]
        immediates = [operands[name] for name in instruction.immediates]
        written: dict[Place, Term] = {}
        places, size = [], min(memory.bytes, 4) if memory else 0
        if memory:
            base, added = self[operands[memory.base]], const(0)
            if memory.added:
                number = operands[memory.added]
                added = self[number] if memory.index else const(number)
            moved = base + (added << memory.scale.bit_length() - 1) + memory.constant
            places = [(base if memory.after else moved) + at for at in range(0, memory.bytes, 4)]
            if memory.increments:
                written[operands[memory.base]] = moved
        stores = bool(memory and memory.stores)
        loaded = [] if stores else [self.load(at, size).resized(WORD) for at in places]
        outputs = meaning.applied(sources, immediates, loaded)
        for at, value in zip(places * stores, outputs[2:], strict=False):
            self.store(at, value.resized(8 * size), TRUE)
        for name, value in zip(instruction.results, outputs, strict=False):
            if operands[name] in written:
                raise UnsupportedError("a register that is written twice")
            written[operands[name]] = value
        self.places.update(written)


def _after(stores: Sequence[_Store]) -> Term:
    """A number that stands for the contents of memory."""
    memory = variable("memory", 64)
    for store in stores:
        memory = unknown(f"store {store.value.width}", 64, memory, *store)
    return memory
