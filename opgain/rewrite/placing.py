"""From a block's matches to its new instructions, in order and with their registers."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from opgain.rewrite.cover import Cover, choose
from opgain.rewrite.graph import Block
from opgain.rewrite.matching import Match
from opgain.rewrite.registers import Assigned, Copy, assign
from opgain.rewrite.schedule import DoesNotFitError, schedule, tasks_of
from opgain.rewrite.values import Operation

_LEAST_GAIN = 0.01
_MAYBE_A_COPY = 0.3
_MOST_RETRIES = 6


@dataclass(frozen=True)
class Plan:
    block: Block
    items: Sequence[Assigned | Copy]
    cycles: float

    @property
    def matches(self) -> list[Match]:
        made = (item.task.what for item in self.items if isinstance(item, Assigned))
        return [one for one in made if isinstance(one, Match)]


@dataclass(frozen=True)
class Placer:
    block: Block
    usable: Collection[int]
    """The registers that may hold values, where they are free."""
    copy_cycles: float

    def cover(self, matches: Sequence[Match]) -> Cover:
        return choose(self.block, {match: self._cost(match) for match in matches})

    def plan(self, matches: Sequence[Match]) -> Plan | None:
        """None unless it is cheaper than the block as it stands."""
        cover = self.cover(matches)
        best = self.fit(cover)
        # A match that needs copies may cost more than it saves.
        for match in list(_blamed(best))[:_MOST_RETRIES] if best else ():
            assert best is not None
            before = dict(cover.makers)
            cover.drop(match, -float("inf"))
            other = self.fit(cover)
            if other is not None and other.cycles <= best.cycles:
                best = other
            else:
                cover.assign((one, old) for one, old in before.items() if cover.makers[one] != old)
        limit = Cover(self.block, {}).cycles - _LEAST_GAIN
        return best if best and best.cycles < limit else None

    def fit(self, cover: Cover) -> Plan | None:
        """Drops matches from the cover until the rest fit into the registers."""
        while cover.chosen():
            plans: list[Plan] = []
            suspects: list[Match] = []
            for early, packs in ((False, False), (False, True), (True, True)):
                try:
                    plans.append(self._laid_out(cover, early, packs))
                except DoesNotFitError as error:
                    suspects = suspects or error.suspects
                if plans and not any(isinstance(item, Copy) for item in plans[-1].items):
                    break
            if plans:
                return min(plans, key=lambda plan: plan.cycles)
            if not suspects:
                return None
            least = max(suspects, key=lambda match: cover.drop(match, float("inf")))
            cover.drop(least, -float("inf"))
        return None

    def _laid_out(self, cover: Cover, early: bool, packs: bool) -> Plan:
        block = self.block
        tasks = tasks_of(block, cover, early)
        spare = sum(
            place not in block.entry
            or not (block.entry[place].is_kept or cover.is_used(block.entry[place]))
            for place in self.usable
        )
        items = assign(block, schedule(tasks, spare), self.usable, packs)
        return Plan(block, items, sum(map(self._cycles, items)))

    def _cycles(self, item: Assigned | Copy) -> float:
        if isinstance(item, Copy):
            return self.copy_cycles
        what = item.task.what
        return what.step.cycles if isinstance(what, Operation) else what.cycles

    def _cost(self, match: Match) -> float:
        """With the copies that it may need, where a result overwrites an operand."""
        copies = 0.0
        inside = {value.maker for value in match.cone}
        inside.add(match.access.operation if match.access else None)
        for name in match.written:
            value = match.reads.get(name)
            if value is not None and (value.is_kept or value is self.block.zero):
                copies += 1
            elif value is not None and not inside.issuperset(value.users):
                copies += _MAYBE_A_COPY
        return match.cycles + copies * self.copy_cycles


def _blamed(plan: Plan) -> Iterator[Match]:
    blamed = (item.blame.what for item in plan.items if isinstance(item, Copy))
    yield from (one for one in dict.fromkeys(blamed) if isinstance(one, Match))
