"""All that a sweep's designs give, computed once, with the cases that a report singles out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from opgain_analysis.answer.break_even import BreakEven, Race, all_races, break_even_table
from opgain_analysis.answer.contest import Contest
from opgain_analysis.answer.entry import Entry, anchor_of
from opgain_analysis.answer.goals import ENERGY, TIME, Goal
from opgain_analysis.answer.pareto import Ranking, pareto_table, rankings
from opgain_analysis.answer.shares import shares_table
from opgain_analysis.answer.split import Split, split_table, splits
from opgain_analysis.memory import give_back
from opgain_analysis.sweep import GEOMETRIC_MEAN, SweepResults

_MOST_TOLD = 3


class Answer:
    def __init__(self, sweep: SweepResults, goal: Goal = TIME) -> None:
        self.sweep, self.goal = sweep, goal
        give_back(len(sweep.results), collects=False)
        self.contest = Contest(sweep, goal)
        give_back(len(sweep.results), collects=False)
        self.budget: float | None = sweep.manifest.get("budget")

    @cached_property
    def in_energy(self) -> "Answer":
        """The same designs by their energy. Only those whose total is known take part."""
        return Answer(self.sweep, ENERGY)

    @property
    def in_every_goal(self) -> list["Answer"]:
        return [self, self.in_energy] if self.sweep.has_energy else [self]

    @cached_property
    def races(self) -> list[Race]:
        return all_races(self.contest)

    @cached_property
    def rankings(self) -> list[Ranking]:
        return rankings(self.contest)

    @cached_property
    def splits(self) -> dict[Entry, Split]:
        return splits(self.contest)

    def table(self, name: str) -> pd.DataFrame:
        """One of ANSWER_TABLES."""
        if name == "energy":
            return shares_table(self.sweep)
        if name.startswith(ENERGY.prefix):
            return self.in_energy.table(name.removeprefix(ENERGY.prefix))
        if name == "break-even":
            return break_even_table(self.races, self.sweep.axes, self.goal)
        if name == "pareto":
            return pareto_table(
                self.rankings, self.sweep.axes, self.budget, self.contest.unit, self.goal
            )
        return split_table(self.contest, self.splits.items())

    @cached_property
    def measured_rankings(self) -> list[Ranking]:
        """Without the means over workloads."""
        return [one for one in self.rankings if one.setting.get("workload") != GEOMETRIC_MEAN]

    @cached_property
    def main_ranking(self) -> Ranking | None:
        """The mean over workloads if there is one, as near the machine's own values as can be."""
        means = [one for one in self.rankings if one.setting.get("workload") == GEOMETRIC_MEAN]
        return self.most_usual([one for one in means if len(one.offers) > 1] or self.rankings)

    def most_usual(self, candidates: Sequence[Ranking]) -> Ranking | None:
        return min(
            candidates,
            key=lambda one: (len(one.offers) < 2, self.contest.distance(one.setting)),
            default=None,
        )

    def baseline_name(self, ranking: Ranking) -> str:
        """Where the baseline ran at several clocks, that of the one which the ranking uses."""
        entries = [offer.entry for offer in (*ranking.offers, *ranking.too_fast)]
        anchor = anchor_of(entries)
        if anchor and sum(entry.is_baseline for entry in entries) > 1:
            return anchor.name
        return self.sweep.baseline_name

    @cached_property
    def races_by_axis(self) -> dict[str, list[Race]]:
        """Of the axes along which two designs could be compared."""
        grouped = defaultdict(list)
        for race in self.races:
            if any(race.compares(*pair) for pair in race.pairs()):
                grouped[race.axis].append(race)
        return dict(grouped)

    def dullness(self, one: BreakEven) -> tuple[tuple[bool, bool], float]:
        """Sorts the break-evens that a reader wants first to the front."""
        return _dullness(one), self.contest.distance(one.race.setting)

    @cached_property
    def told(self) -> dict[str, list[BreakEven]]:
        """By axis, the few break-evens of one setting that get a sentence and a figure."""
        told = {}
        for axis, races in self.races_by_axis.items():
            if found := [one for race in races for one in race.break_evens]:
                first = min(found, key=self.dullness)
                told[axis] = sorted(first.race.break_evens, key=_dullness)[:_MOST_TOLD]
        return dict(sorted(told.items(), key=lambda item: _dullness(item[1][0])))


def _dullness(one: BreakEven) -> tuple[bool, bool]:
    """First come changes of the best design, then those between designs of different kinds."""
    leaders, crossing = one.race.leaders, one.crossing
    # At the user's own values, since only these two designs ran at the further ones.
    below = max((value for value in leaders if value <= crossing.below), default=None)
    above = min((value for value in leaders if value >= crossing.above), default=None)
    ends = (value is not None and leaders[value] for value in (below, above))
    takes_lead = all(curve in (one.design, one.rival) for curve in ends)
    return not takes_lead, one.design.rank == one.rival.rank
