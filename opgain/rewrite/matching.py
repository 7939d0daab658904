"""Finds where an instruction behaves as a part of a block does."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from opgain.rewrite.values import Access, Value

if TYPE_CHECKING:
    from opgain._simulator import Question

_STORED = 2  # among an instruction's outputs
_LOADED = 4  # among a formula's inputs
_MOST_AT_HAND = 4
_MOST_PARTNERS = 8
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
        self._inputs = max((len(sources) for _, _, sources, _ in self._outputs), default=0)
        memories = (one.memory for one in repertoire.instructions.values())
        self._accesses = {(one.stores, one.bytes) for one in memories if one}
        self._known: dict[object, list[_Hit]] = {}

    def cuts(self, block: Block) -> Iterator[Cut]:
        for cut in cuts_of(block, self._inputs, bool(self._accesses)):
            access = cut.access
            if cut.roots[0].demanded and (
                access is None or (access.stores, access.bytes) in self._accesses
            ):
                yield cut

    def matches(self, block: Block) -> list[Match]:
        parts: defaultdict[str, defaultdict[int, list[Match]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for cut in self.cuts(block):
            for which, part in self._parts(block, cut):
                parts[part.instruction.mnemonic][which].append(part)
        convexity = Convexity(block)
        return [
            match
            for outputs in parts.values()
            for joined in _joined(outputs)
            for match in _addressed(joined)
            if convexity.allows(match.results, match.reads.values(), match.access)
        ]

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
        return [(h.output, tuple(h.sources), tuple(h.immediates), h.is_exact) for h in hits]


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


def _addressed(match: Match) -> Iterator[Match]:
    """With each way in which its memory operand can give the access's address."""
    memory = match.instruction.memory
    if memory is None:
        yield match
        return
    for form in addresses_of(match.access) if match.access else ():
        if memory.after and (form.index or form.offset):
            continue
        moved = increments_of(form.base) if memory.increments else []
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
