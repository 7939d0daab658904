"""What must keep its order in a block, beyond a value's coming before its uses."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from opgain.rewrite.graph import Block
from opgain.rewrite.values import Access, Operation, Value

_Node = TypeVar("_Node")


def orders(
    block: Block, nodes: Sequence[tuple[_Node, Operation, bool]]
) -> Iterator[tuple[_Node, _Node]]:
    """Pairs of an earlier and a later node.

    Each node comes with its operation, in their order, and whether it makes only that one's access.
    """
    dialect = block.function.listing.dialect
    last: dict[str, _Node] = {}
    loads: list[_Node] = []
    spoilers: list[_Node] = []
    for node, operation, is_access in nodes:
        step, chains = operation.step, []
        transfers = () if operation.reads_table and not is_access else step.effect.transfers
        if step.is_pinned:
            chains.append("pinned")
        # Flags and the like cannot be kept anywhere else.
        special = {*operation.reads, *operation.writes} - dialect.names.keys()
        if special and not is_access and _only_spoils(operation, special):
            spoilers.append(node)
            if "flags" in last:
                yield last["flags"], node
        elif special and not is_access:
            chains.append("flags")
            yield from ((spoiler, node) for spoiler in spoilers)
            spoilers = []
        is_fence = step.volatile or (dialect.stack_pointer in operation.writes and not is_access)
        if is_fence or any(one.stored for one in transfers):
            chains.append("stores")
            yield from ((load, node) for load in loads)
            loads = []
        elif transfers:
            loads.append(node)
            if "stores" in last:
                yield last["stores"], node
        for chain in chains:
            if chain in last:
                yield last[chain], node
            last[chain] = node


def _only_spoils(operation: Operation, special: set[int]) -> bool:
    """Whether it sets flags that nothing reads. Such operations need no order among themselves."""
    written = (operation.writes.get(place) for place in special)
    is_unread = all(one and not (one.users or one.is_kept) for one in written)
    return is_unread and special.isdisjoint(operation.reads)


class Convexity:
    """Tells whether one instruction can stand where several operations do."""

    def __init__(self, block: Block) -> None:
        self._block = block

    @cached_property
    def _ancestors(self) -> tuple[list[int], list[int]]:
        """For each operation, as sets of numbers: all that it needs, and those by order alone."""
        operations = self._block.operations
        before: list[list[int]] = [[] for _ in operations]
        for earlier, later in orders(self._block, [(one.number, one, False) for one in operations]):
            before[later].append(earlier)
        needed, ordered = [0] * len(operations), [0] * len(operations)
        for at, operation in enumerate(operations):
            for earlier in before[at]:
                ordered[at] |= needed[earlier]
            needed[at] = 1 << at | ordered[at]
            for value in operation.reads.values():
                needed[at] |= needed[value.maker.number] if value.maker else 0
        return needed, ordered

    def allows(
        self, results: Sequence[Value], reads: Iterable[Value], access: Access | None
    ) -> bool:
        if len(results) == 1 and access is None:
            return True
        needed, ordered = self._ancestors
        makers = {value.maker.number for value in results if value.maker}
        own = sum(1 << number for number in makers)
        if access is not None:
            if ordered[access.operation.number] & own:
                return False
            own |= 1 << access.operation.number
        return not any(value.maker and needed[value.maker.number] & own for value in reads)
