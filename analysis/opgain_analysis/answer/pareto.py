"""Speed-up against cost: the Pareto front, and the fastest design within a budget."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import geometric_mean
from typing import Any

import pandas as pd

from opgain_analysis.answer.contest import Contest, Entry, Setting, common_name, with_axes
from opgain_analysis.sweep import GEOMETRIC_MEAN


@dataclass(frozen=True, eq=False)
class Offer:
    name: str
    speedup: float
    gates: float | None
    entry: Entry
    """For a mean over workloads, that of the dearest."""
    flagged: bool = False


@dataclass(frozen=True, eq=False)
class Ranking:
    """The designs in one setting."""

    setting: Setting
    offers: tuple[Offer, ...]

    @cached_property
    def priced(self) -> list[Offer]:
        """Cheapest first, and at one cost fastest first."""
        known = (offer for offer in self.offers if offer.gates is not None)
        return sorted(known, key=lambda offer: (offer.gates, -offer.speedup))

    @cached_property
    def front(self) -> list[Offer]:
        """Those that no other design betters in one respect while matching it in the other."""
        front: list[Offer] = []
        for _, equals in groupby(self.priced, key=lambda offer: offer.gates):
            best = fastest(equals)
            if not front or is_faster(best[0], front[-1]):
                front += best
        return front

    def within(self, budget: float) -> list[Offer]:
        """The fastest that it buys; of equally fast ones, the cheapest."""
        return fastest(offer for offer in self.front if (offer.gates or 0) <= budget)


def is_faster(one: Offer, other: Offer) -> bool:
    return one.speedup > other.speedup and not math.isclose(one.speedup, other.speedup)


def fastest(offers: Iterable[Offer]) -> list[Offer]:
    """Several if they tie."""
    offers = list(offers)
    best = max(offers, key=lambda offer: offer.speedup, default=None)
    return [offer for offer in offers if best and not is_faster(best, offer)]


def _across_workloads(contest: Contest, singles: Sequence[Ranking]) -> Iterator[Ranking]:
    """Of the designs that every workload ran. Each costs what its dearest workload needs."""
    workloads = {ranking.setting["workload"] for ranking in singles}
    others = [axis for axis in contest.shared_axes if axis != "workload"]
    places: dict[tuple[Any, ...], dict[Any, list[Offer]]] = defaultdict(lambda: defaultdict(list))
    for ranking in singles:
        for offer in ranking.offers:
            place = tuple(ranking.setting[axis] for axis in others)
            places[place][offer.entry.at(contest.design_axes)].append(offer)
    for place, designs in places.items():
        means = tuple(_mean(one) for one in designs.values() if len(one) == len(workloads) > 1)
        if means:
            yield Ranking(
                {"workload": GEOMETRIC_MEAN, **dict(zip(others, place, strict=True))}, means
            )


def _mean(offers: Sequence[Offer]) -> Offer:
    dearest = max(offers, key=lambda offer: math.inf if offer.gates is None else offer.gates)
    return Offer(
        common_name(offer.entry for offer in offers),
        geometric_mean(offer.speedup for offer in offers),
        dearest.gates,
        dearest.entry,
        any(offer.flagged for offer in offers),
    )


def rankings(contest: Contest) -> list[Ranking]:
    singles = [
        Ranking(
            setting,
            tuple(Offer(e.name, gain, e.gates, e, e.flagged) for e, gain in speedups.items()),
        )
        for setting, speedups in contest.ranked_settings()
    ]
    has_workloads = "workload" in contest.shared_axes
    return [*singles, *(_across_workloads(contest, singles) if has_workloads else ())]


def _rows(ranking: Ranking, budget: float | None) -> Iterator[tuple[dict[str, Any], Setting]]:
    front = set(ranking.front)
    best = [] if budget is None else ranking.within(budget)
    for offer in (*ranking.priced, *(one for one in ranking.offers if one.gates is None)):
        own: dict[str, Any] = {
            "design": offer.name,
            "gates": offer.gates,
            "speedup": offer.speedup,
            "design_kind": offer.entry.kind,
            "gates_source": offer.entry.gates_source,
            "flagged": offer.flagged,
        }
        if offer.gates is not None:
            own["on_front"] = offer in front
            own["within_budget"] = budget is not None and offer.gates <= budget
            own["best_within_budget"] = offer in best
        yield own, {**offer.entry.values, **ranking.setting}


def pareto_table(
    found: Sequence[Ranking], axes: Sequence[str], budget: float | None
) -> pd.DataFrame:
    of_budget = () if budget is None else ("within_budget", "best_within_budget")
    return with_axes(
        (row for ranking in found for row in _rows(ranking, budget)),
        ("design", "gates", "speedup", "on_front"),
        axes,
        ("design_kind", "gates_source", "flagged", *of_budget),
    )
