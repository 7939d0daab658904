"""A block as a graph: its steps are operations, which read and write values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from opgain.rewrite.actions import FLAGS
from opgain.rewrite.conditions import without_flags
from opgain.rewrite.expressions import Expression, low_bits, parts_of
from opgain.rewrite.facts import UNKNOWN, Fact, exactly, fact_of
from opgain.rewrite.flow import Flow, Run, need
from opgain.rewrite.steps import Function, Step
from opgain.rewrite.tables import table_of
from opgain.rewrite.values import Access, Operation, Value


@dataclass(eq=False)
class Block:
    function: Function
    steps: Sequence[Step]
    operations: list[Operation] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    """Each comes after those that it is made from."""
    entry: dict[int, Value] = field(default_factory=dict)
    exit: dict[int, Value] = field(default_factory=dict)
    """Both have the places that are live there."""
    demanded: dict[int, int] = field(default_factory=dict)
    """At the exit. Known bits count, since a later block may come to rely on them."""
    tables: dict[int, bytes] = field(default_factory=dict)
    """The read-only data that its values' tables come from, by pretend address."""
    zero: Value | None = None
    """What the register holds that is always zero."""

    def is_register(self, value: Value) -> bool:
        return value.place in self.function.listing.dialect.names


def blocks_of(function: Function, flow: Flow | None = None) -> list[Block]:
    return [block_of(function, run) for run in (flow or Flow(function)).runs()]


def block_of(function: Function, run: Run) -> Block:
    block = Block(function, run.steps)
    needs, live_after = dict(run.needs), []
    for step in reversed(run.steps):
        live_after.append({place for place in step.effect.writes if place in needs})
        need(needs, step)
    for place in sorted(needs):
        block.entry[place] = _add(block, place, run.facts.get(place, UNKNOWN))
    zero = function.listing.dialect.zero
    block.zero = None if zero is None else _add(block, zero, exactly(0))
    current = dict(block.entry)
    saved: dict[int, Value] = {}
    for step in run.steps:
        operation = _operation(block, step, current, live_after.pop())
        # Until the unwinder is told where a register was saved, it looks in the register.
        saved |= operation.reads if step.saves else {}
        if step.unwinds:
            operation.holds = [one for place, one in saved.items() if current[place] is one]
            saved = {}
        current |= operation.writes
    for place, bits in run.needs.items():
        value = block.exit[place] = current[place]
        block.demanded[place] = value.demanded = bits | value.fact.bits
        value.is_kept = True
    for operation in reversed(block.operations):
        for place, bits in _demands(operation):
            if place in operation.reads:
                operation.reads[place].demanded |= bits
    return block


def _add(block: Block, place: int | None, fact: Fact, maker: Operation | None = None) -> Value:
    block.values.append(Value(len(block.values), place, fact, maker))
    return block.values[-1]


def _operation(block: Block, step: Step, current: Mapping[int, Value], live: set[int]) -> Operation:
    effect = step.effect
    reads = {place: current[place] for place in sorted(effect.reads | effect.keeps & live)}
    operation = Operation(len(block.operations), step, reads)
    block.operations.append(operation)
    for value in reads.values():
        value.users.append(operation)
    facts = {place: value.fact for place, value in reads.items()}
    transfer = effect.transfers[0] if len(effect.transfers) == 1 else None
    if step.is_pinned or effect.guard is not None:
        transfer = None
    # What lies at a fixed address is a device, even if the program forgets to say volatile.
    is_fixed = transfer is not None and fact_of(transfer.address, facts).constant is not None
    if transfer and step.is_aligned and not (step.relocated or is_fixed):
        operation.access = Access(
            operation, transfer.address, transfer.bytes, bool(transfer.stored)
        )
    is_opaque = step.is_pinned or step.relocated
    tests_flags = not reads.keys().isdisjoint(FLAGS)
    for place, term in effect.writes.items():
        value = operation.writes[place] = _add(block, place, fact_of(term, facts), operation)
        kinds = _survey(term)[1]
        if place not in live:
            continue
        if not (is_opaque or kinds):
            _define(value, *(without_flags(step, place, reads) if tests_flags else (term, reads)))
        elif transfer and kinds == {"loaded"}:
            value.loaded = term if operation.access else None
            found = table_of(transfer, term, reads, block.function.listing.image)
            if found is not None:
                _define(value, found.term, {0: found.index})
                block.tables[found.address] = max(
                    found.content, block.tables.get(found.address, b""), key=len
                )
                value.fact = fact_of(found.term, {})
                operation.reads_table = True
    if operation.access and transfer and transfer.stored:
        stored = operation.access.stored = _add(block, None, UNKNOWN, operation)
        stored.demanded, stored.is_kept = low_bits(8 * transfer.bytes), True
        _define(stored, transfer.stored, reads)
    return operation


def _define(value: Value, term: Expression, operands: Mapping[int, Value]) -> None:
    value.term, value.operands = term, operands
    used = (operands[place] for place in _survey(term)[0])
    value.inputs = tuple(one for one in used if one.fact.constant is None)


@lru_cache(1 << 14)
def _survey(term: Expression) -> tuple[tuple[int, ...], frozenset[str]]:
    """The operands that it uses, and its kinds of part that are no function of those."""
    parts = list(parts_of(term))
    operands = tuple(dict.fromkeys(part[1] for part in parts if part[0] == "in"))
    return operands, frozenset({part[0] for part in parts} & {"loaded", "address", "unknown"})


def _demands(operation: Operation) -> Iterator[tuple[int, int]]:
    needs = {place: value.demanded for place, value in operation.writes.items() if value.demanded}
    need(needs, operation.step)
    yield from needs.items()
