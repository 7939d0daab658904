"""Finds where an instruction behaves as a part of a block does."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from opgain.base.compiled import load_simulator
from opgain.base.errors import InputError
from opgain.plugins.model import Instruction, MemoryOperand
from opgain.rewrite.addresses import Address, addresses_of, increments_of
from opgain.rewrite.cuts import Cut, cuts_of
from opgain.rewrite.expressions import Expression, low_bits
from opgain.rewrite.formulas import formula_of
from opgain.rewrite.graph import Block
from opgain.rewrite.order import Convexity
from opgain.rewrite.repertoire import Repertoire
from opgain.rewrite.values import Access, Operation, Value

if TYPE_CHECKING:
    from opgain._simulator import Question

_STORED = 2  # among an instruction's outputs
_LOADED = 4  # among a formula's inputs
_MOST_AT_HAND = 4
_MOST_PARTNERS = 8
_MOST_ALIKE = 8
_MOST_COUNTED = 128
_OPERATORS = {name: number for number, name in enumerate(load_simulator().OPERATORS)}

# An output's number, its operands, its immediates, and whether it is right in all bits.
_Hit = tuple[int, tuple[int, ...], tuple[int, ...], bool]


@dataclass(frozen=True, eq=False, slots=True)
class Match:
    """An instruction with its operands. Those that it lacks do not matter to its roots."""

    instruction: Instruction
    cycles: float
    reads: dict[str, Value]
    writes: dict[str, Value]
    immediates: dict[str, int]
    access: Access | None
    cone: frozenset[Value]
    is_exact: bool
    """Or else a result differs in bits that are not demanded."""

    @property
    def results(self) -> list[Value]:
        stored = self.access and self.access.stored
        return [*self.writes.values(), stored] if stored else list(self.writes.values())

    @property
    def written(self) -> tuple[str, ...]:
        """All of its operands that it changes."""
        memory, results = self.instruction.memory, self.instruction.results
        return (*results, memory.base) if memory and memory.increments else results


def question_of(
    nodes: Sequence[Expression], leaves: Sequence[Value], root: Value, at_hand: Sequence[int] = ()
) -> "Question":
    rows: list[tuple[int, ...]] = []
    tables: list[Sequence[int]] = []
    row_of: list[int] = []
    for op, *rest in nodes:
        if op == "table":
            rows.append((_OPERATORS[op], row_of[rest[0]], len(tables), 0))
            tables.append(rest[1])
        elif op == "loaded":  # every input is a whole word
            rows.append((_OPERATORS["in"], _LOADED, 0, 0))
            rows.append((_OPERATORS["const"], low_bits(8 * rest[0]), 0, 0))
            rows.append((_OPERATORS["and"], len(rows) - 2, len(rows) - 1, 0))
        else:
            read = rest if op in ("const", "in") else [row_of[at] for at in rest]
            rows.append((_OPERATORS[op], *read, 0, 0)[:4])
        row_of.append(len(rows) - 1)
    known = [leaf.fact[:3] for leaf in leaves]
    question: Question = load_simulator().Question(
        rows, tables, known, root.demanded, at_hand, root.place is None
    )
    return question


class Finder:
    """Remembers what it found for each shape of cut."""

    def __init__(self, repertoire: Repertoire) -> None:
        self.repertoire = repertoire
        self._outputs = [
            (repertoire.instructions[one.mnemonic], one.which, one.sources, one.immediates)
            for one in repertoire.matcher.outputs
        ]
        self._most_leaves: dict[tuple[bool, int] | None, int] = {}
        """For cuts with each kind of access, and without one."""
        for output in repertoire.matcher.outputs:
            memory = repertoire.instructions[output.mnemonic].memory
            has_access = output.uses_loaded or output.which == _STORED
            kind = (memory.stores, memory.bytes) if memory and has_access else None
            self._most_leaves[kind] = max(self._most_leaves.get(kind, 0), len(output.sources))
        self._known: dict[object, list[_Hit]] = {}

    def cuts(self, block: Block) -> Iterator[Cut]:
        most = self._most_leaves

        def is_wanted(leaves: int, access: Access | None) -> bool:
            return leaves <= most.get((access.stores, access.bytes) if access else None, -1)

        found = cuts_of(block, max(most.values(), default=0), any(most), is_wanted)
        return (cut for cut in found if cut.roots[0].demanded)

    def matches(self, block: Block) -> list[Match]:
        parts: defaultdict[str, defaultdict[int, list[Match]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for cut in self.cuts(block):
            for which, part in self._parts(block, cut):
                parts[part.instruction.mnemonic][which].append(part)
        convexity, increments = Convexity(block), cache(increments_of)
        return _worthwhile(
            match
            for outputs in parts.values()
            for joined in _joined(outputs)
            for match in _addressed(joined, increments)
            if convexity.allows(match.results, match.reads.values(), match.access)
        )

    def _parts(self, block: Block, cut: Cut) -> Iterator[tuple[int, Match]]:
        """Each is one output of an instruction."""
        (root,), (formula, leaves) = cut.roots, formula_of(cut)
        constants = {} if block.zero is None else {0: block.zero}
        for value in cut.cone:
            for operand in value.operands.values():
                if (word := operand.fact.constant) is not None and block.is_register(operand):
                    constants.setdefault(word, operand)
        at_hand = list(constants)[:_MOST_AT_HAND]
        facts = [leaf.fact for leaf in leaves]
        key = formula.nodes, root.demanded, root.place is None, *facts, *at_hand
        hits = self._known.get(key)
        if hits is None:
            hits = self._known[key] = self._find(question_of(formula.nodes, leaves, root, at_hand))
        pool = (*leaves, *constants.values())
        for output, chosen, numbers, is_exact in hits:
            it, which, sources, immediates = self._outputs[output]
            if cut.access and not (it.memory and it.memory.bytes == cut.access.bytes):
                continue
            names = list(it.immediates)
            yield (
                which,
                Match(
                    it,
                    self.repertoire.cycles[it.mnemonic],
                    {it.sources[at]: pool[one] for at, one in zip(sources, chosen, strict=True)},
                    {} if which == _STORED else {it.results[which]: root},
                    {names[at]: one for at, one in zip(immediates, numbers, strict=True)},
                    cut.access,
                    frozenset(cut.cone),
                    is_exact or which == _STORED,
                ),
            )

    def _find(self, question: "Question") -> list[_Hit]:
        try:
            hits = self.repertoire.matcher.find(question)
        except RuntimeError as error:
            raise InputError(str(error)) from None
        distinct: dict[object, _Hit] = {}
        for hit in sorted(hits, key=lambda hit: not hit.is_exact):
            found = hit.output, tuple(hit.sources), tuple(hit.immediates), hit.is_exact
            it, _, sources, _ = self._outputs[hit.output]
            # With one output, only an operand that has a second role makes one order the better.
            roles = (*it.results, it.memory and it.memory.index)
            pairs = zip(sources, found[1], strict=True)
            special = [one for at, one in pairs if it.sources[at] in roles]
            key = found if _output_count(it) > 1 else (hit.output, *special)
            distinct.setdefault(key, found)
        return list(distinct.values())


def _output_count(instruction: Instruction) -> int:
    return len(instruction.results) + bool(instruction.memory and instruction.memory.stores)


def _worthwhile(matches: Iterable[Match]) -> list[Match]:
    """Those that could save cycles, and not too many for the same values. Or else the best one."""
    alike: defaultdict[object, list[tuple[float, Match]]] = defaultdict(list)
    for match in matches:
        key = match.instruction.mnemonic, *match.results
        alike[key].append((_most_saved(match) - match.cycles, match))
    ranked = [sorted(same, key=lambda pair: -pair[0])[:_MOST_ALIKE] for same in alike.values()]
    found = [match for same in ranked for gain, match in same if gain > 0]
    if found or not ranked:
        return found
    return [max((same[0] for same in ranked), key=lambda pair: (len(pair[1].cone), pair[0]))[1]]


def _most_saved(match: Match) -> float:
    """The cycles of all that lies between its operands and its results."""
    seen: set[Operation] = set()
    ends, waiting = set(match.reads.values()), match.results
    while waiting and len(seen) < _MOST_COUNTED:
        maker = waiting.pop().maker
        if maker and maker not in seen:
            seen.add(maker)
            waiting += (value for value in maker.reads.values() if value not in ends)
    return sum(one.step.cycles for one in seen)


def _joined(outputs: dict[int, list[Match]]) -> list[Match]:
    """Each part alone, and with parts for the instruction's other outputs that agree with it."""
    found: list[Match] = []
    for parts in outputs.values():
        by_shared: dict[tuple[str, ...], defaultdict[object, list[Match]]] = {}
        together: list[Match] = []
        for earlier in found:
            shared = tuple(name for name in parts[0].reads if name in earlier.reads)
            if shared not in by_shared:
                by_shared[shared] = defaultdict(list)
                for part in parts:
                    by_shared[shared][*(part.reads[name] for name in shared),].append(part)
            alike = by_shared[shared][*(earlier.reads[name] for name in shared),]
            middle = bisect_left(alike, _position(earlier), key=_position)
            near = alike[max(middle - _MOST_PARTNERS, 0) : middle + _MOST_PARTNERS]
            together += filter(None, (_both(earlier, part) for part in near))
        found += (*parts, *together)
    return found


def _position(match: Match) -> int:
    return match.results[0].number


def _both(a: Match, b: Match) -> Match | None:
    if (
        (a.access and b.access and a.access is not b.access)
        or b.results[0] in a.results
        or any(a.immediates.get(name, one) != one for name, one in b.immediates.items())
    ):
        return None
    return Match(
        a.instruction,
        a.cycles,
        a.reads | b.reads,
        a.writes | b.writes,
        a.immediates | b.immediates,
        a.access or b.access,
        a.cone | b.cone,
        a.is_exact and b.is_exact,
    )


def _addressed(
    match: Match, increments: Callable[[Value], Sequence[tuple[Value | None, Address]]]
) -> Iterator[Match]:
    """With each way in which its memory operand can give the access's address."""
    memory = match.instruction.memory
    if memory is None:
        yield match
        return
    for form in addresses_of(match.access) if match.access else ():
        if memory.after and (form.index or form.offset):
            continue
        moved = increments(form.base) if memory.increments else []
        ways = moved if memory.after else [(None, form), *(one for one in moved if one[1] == form)]
        if memory.after and not memory.added:
            ways = [*ways, (None, Address(form.base, None, 0, memory.constant))]
        for value, step in ways:
            found = _displaced(match, memory, step)
            if found is None or value in match.results:
                continue
            writes = {memory.base: value} if value else {}
            found = replace(
                found,
                reads=found.reads | {memory.base: form.base},
                writes=found.writes | writes,
                cone=found.cone.union(writes.values()),
            )
            yield found


def _displaced(match: Match, memory: MemoryOperand, step: Address) -> Match | None:
    if memory.index:
        fits = step.offset == 0 and 1 << step.shift == memory.scale
        if (
            step.index is None
            or not fits
            or match.reads.get(memory.index, step.index) != step.index
        ):
            return None
        return replace(match, reads=match.reads | {memory.index: step.index})
    if step.index is not None:
        return None
    if memory.immediate is None:
        return match if step.offset == memory.constant else None
    number, rest = divmod(step.offset, memory.scale)
    ones = low_bits(memory.immediate_bits)
    lowest = ~(ones >> 1) if memory.immediate in match.instruction.signed else 0
    if rest or not lowest <= number <= lowest + ones:
        return None
    return replace(match, immediates=match.immediates | {memory.immediate: number})
