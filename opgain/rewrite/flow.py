"""Follows a function's branches: what is known of each place, and which of its bits are needed."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from opgain.rewrite.actions import FLAGS
from opgain.rewrite.effects import Effect
from opgain.rewrite.expressions import FULL, low_bits
from opgain.rewrite.facts import BIT, UNKNOWN, Fact, common, demands, fact_of
from opgain.rewrite.steps import Function, Step

Facts = dict[int, Fact]
Needs = dict[int, int]
"""For each live place, the bits that are demanded. They may be none."""

_LONGEST_RUN = 1000  # the work on a block grows faster than its length
_MOST_CHANGES = 3  # a counter would otherwise lose its known bits one pass at a time


@dataclass(frozen=True)
class Run:
    """Steps that follow each other with no label or barrier between them."""

    steps: Sequence[Step]
    facts: Facts
    """Before the first."""
    needs: Needs
    """After the last."""


@dataclass(eq=False)
class _Node:
    steps: list[Step]
    successors: list[int] = field(default_factory=list)
    predecessors: list[int] = field(default_factory=list)
    facts: Facts | None = None
    needs: Needs = field(default_factory=dict)
    """Both are those before its first step."""


def learn(facts: Facts, effect: Effect) -> None:
    """Moves them on to after a step."""
    found = [(place, fact_of(one, facts)) for place, one in effect.writes.items()]
    for place, fact in found:
        if fact == UNKNOWN:
            facts.pop(place, None)
        else:
            facts[place] = fact


def need(needs: Needs, step: Step) -> None:
    """Moves them back to before a step."""
    effect = step.effect
    after = [(place, needs.pop(place)) for place in effect.writes if place in needs]
    everything = FULL if step.is_barrier else 0
    for place in effect.reads:
        needs[place] = needs.get(place, 0) | everything
    uses = []
    for place, bits in after:
        if place in effect.keeps:
            needs[place] = needs.get(place, 0) | bits
        uses.append((effect.writes[place], bits))
    for address, size, stored in effect.transfers:
        uses.append((address, FULL))
        if stored is not None:
            uses.append((stored, low_bits(8 * size)))
    if effect.guard is not None:
        uses.append((effect.guard, FULL))
    for expression, bits in uses:
        for place, wanted in demands(expression, bits):
            needs[place] = needs.get(place, 0) | wanted


class Flow:
    def __init__(self, function: Function) -> None:
        self._nodes = _nodes_of(function.steps)
        self._changes: Counter[tuple[int, int]] = Counter()
        self._settle(range(len(self._nodes)), self._pass_back, -1)
        self._has_facts = False

    def live_at_entry(self) -> set[int]:
        return set(self._nodes[0].needs)

    def live_across_calls(self) -> set[int]:
        """Places that the function expects a call to leave alone."""
        found: set[int] = set()
        for node in self._nodes:
            if any(step.is_barrier and step.effect.keeps for step in node.steps):
                needs = self._needs_after(node)
                for step in reversed(node.steps):
                    if step.is_barrier:
                        found |= step.effect.keeps & needs.keys()
                    need(needs, step)
        return found

    def runs(self) -> Iterator[Run]:
        """Those that control can reach."""
        if not self._has_facts:
            entries = [at for at, node in enumerate(self._nodes) if node.steps[0].is_entry]
            for at in entries:
                self._nodes[at].facts = dict.fromkeys(FLAGS, BIT)
            self._settle(entries, self._pass_on, 1)
            self._has_facts = True
        for node in self._nodes:
            if node.facts is None:
                continue
            groups = list(_groups(node.steps))
            needs, after = self._needs_after(node), []
            for group in reversed(groups):
                after.append(dict(needs))
                for step in reversed(group):
                    need(needs, step)
            facts = dict(node.facts)
            for group in groups:
                needed = after.pop()
                if not group[0].is_barrier:
                    yield Run(group, dict(facts), needed)
                for step in group if after else ():
                    learn(facts, step.effect)

    @staticmethod
    def _settle(first: Sequence[int], visit: Callable[[int], Sequence[int]], order: int) -> None:
        waiting = set(first)
        heap = sorted(order * at for at in waiting)
        while heap:
            at = order * heapq.heappop(heap)
            waiting.remove(at)
            for other in visit(at):
                if other not in waiting:
                    waiting.add(other)
                    heapq.heappush(heap, order * other)

    def _needs_after(self, node: _Node) -> Needs:
        needs: Needs = {}
        for at in node.successors:
            more = self._nodes[at].needs
            needs |= {p: bits | needs.get(p, 0) for p, bits in more.items()} if needs else more
        return needs

    def _pass_back(self, at: int) -> Sequence[int]:
        node = self._nodes[at]
        needs = self._needs_after(node)
        for step in reversed(node.steps):
            need(needs, step)
        if needs == node.needs:
            return ()
        node.needs = needs
        return node.predecessors

    def _pass_on(self, at: int) -> Sequence[int]:
        node = self._nodes[at]
        facts = dict(node.facts or {})
        for step in node.steps:
            learn(facts, step.effect)
        return [other for other in node.successors if self._meet(other, facts)]

    def _meet(self, at: int, arriving: Mapping[int, Fact]) -> bool:
        node = self._nodes[at]
        if node.facts is None:
            node.facts = dict(arriving)
            return True
        changed = False
        for place, old in list(node.facts.items()):
            new = common(old, arriving.get(place, BIT if place in FLAGS else UNKNOWN))
            if new == old:
                continue
            changed = True
            self._changes[at, place] += 1
            if new == UNKNOWN or self._changes[at, place] > _MOST_CHANGES:
                del node.facts[place]
            else:
                node.facts[place] = new
        return changed


def _groups(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Barriers, and the runs between them. A very long one is taken in parts."""
    for _, same in groupby(steps, lambda step: step.is_barrier):
        group: list[Step] = []
        for step in same:
            if len(group) >= _LONGEST_RUN and not step.in_prefix:
                yield group
                group = []
            group.append(step)
        yield group


def _nodes_of(steps: Sequence[Step]) -> list[_Node]:
    targets = {target for step in steps for target in step.jumps_to}
    nodes: list[_Node] = []
    ended = True
    for step in steps:
        if ended or step.starts_block or step.is_entry or step in targets:
            nodes.append(_Node([]))
        nodes[-1].steps.append(step)
        ended = bool(step.jumps_to) or not step.falls_through
    number = {node.steps[0]: at for at, node in enumerate(nodes)}
    for at, node in enumerate(nodes):
        last = node.steps[-1]
        following = [at + 1] if last.falls_through and at + 1 < len(nodes) else []
        node.successors = list(dict.fromkeys(following + [number[one] for one in last.jumps_to]))
        for other in node.successors:
            nodes[other].predecessors.append(at)
    return nodes
