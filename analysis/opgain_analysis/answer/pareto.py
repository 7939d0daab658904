"""Gain against cost: the Pareto front, and the best design within a budget."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from statistics import geometric_mean
from typing import Any, Self

import pandas as pd

from opgain_analysis.answer.contest import Contest, with_axes
from opgain_analysis.answer.doubts import Call, Score, close_calls, doubt_of, is_exact
from opgain_analysis.answer.entry import Entry, Setting, common_name
from opgain_analysis.answer.estimates import Price, caveat, could_cross, could_swap
from opgain_analysis.answer.goals import TIME, Goal
from opgain_analysis.answer.margins import EXACT, Margin
from opgain_analysis.answer.units import GATES, CostUnit
from opgain_analysis.sweep import GEOMETRIC_MEAN


@dataclass(frozen=True, eq=False)
class Offer:
    name: str
    gain: float
    """The baseline's time or energy, over its own."""
    gates: float | None
    """Its cost, in the unit of its entry."""
    entry: Entry
    """For a mean over workloads, that of the dearest."""
    flagged: bool = False
    too_fast: bool = False
    estimated_clock: bool = False
    margin: Margin = EXACT

    @property
    def price(self) -> Price:
        """Only for an offer whose `gates` are known."""
        assert self.entry.price is not None
        return self.entry.price

    @cached_property
    def score(self) -> Score:
        return Score(self.name, 1 / self.gain, self.margin, self.estimated_clock)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The designs in one setting."""

    setting: Setting
    offers: tuple[Offer, ...]
    too_fast: tuple[Offer, ...] = ()
    """Designs that could not be built, and so are not among the offers."""

    @classmethod
    def of(cls, setting: Setting, offers: Sequence[Offer]) -> Self:
        buildable = tuple(offer for offer in offers if not offer.too_fast)
        return cls(setting, buildable, tuple(offer for offer in offers if offer.too_fast))

    @property
    def unit(self) -> CostUnit:
        return next((offer.entry.unit for offer in (*self.offers, *self.too_fast)), GATES)

    @property
    def goal(self) -> Goal:
        return next((offer.entry.goal for offer in (*self.offers, *self.too_fast)), TIME)

    @cached_property
    def priced(self) -> list[Offer]:
        """Cheapest first, and at one cost best first."""
        known = (offer for offer in self.offers if offer.gates is not None)
        return sorted(known, key=lambda offer: (offer.gates, -offer.gain))

    @cached_property
    def front(self) -> list[Offer]:
        """Those that no other design betters in one respect while matching it in the other."""
        front: list[Offer] = []
        for _, equals in groupby(self.priced, key=lambda offer: offer.gates):
            best = leaders(equals)
            if not front or is_ahead(best[0], front[-1]):
                front += best
        return front

    def within(self, budget: float) -> list[Offer]:
        """The best that it buys; of equally good ones, the cheapest."""
        return leaders(offer for offer in self.front if (offer.gates or 0) <= budget)

    def doubts_within(self, budget: float) -> list[str]:
        """The designs whose estimated costs could change what the budget buys."""
        best = self.within(budget)
        rivals = [one for one in self.priced if not (best and is_ahead(best[0], one))]
        doubtful = [offer for offer in rivals if could_cross(offer.price, budget)]
        for chosen, other in product(best, rivals):
            if not is_ahead(other, chosen) and could_swap(chosen.price, other.price):
                doubtful += [chosen, other]
        return _estimated(doubtful)

    def doubts_of_front(self) -> list[str]:
        """The designs whose estimated costs could change which are on the front."""
        return _estimated(offer for pair in self._close_calls for offer in pair)

    @cached_property
    def calls_of_front(self) -> list[Call]:
        """Likewise for errors in time or energy: a design is on it if it beats all as cheap."""
        calls = []
        for offer in () if all(map(is_exact, self.priced)) else self.priced:
            cheaper = [one.score for one in self.priced if one.price.gates <= offer.price.gates]
            if all(one.bounds[1] >= offer.score.bounds[0] for one in cheaper):
                calls += close_calls([offer.score], cheaper)
        return calls

    @property
    def unsure(self) -> set[Offer]:
        """Those that an estimate's error could put on the front, or take off it."""
        return {worse for worse, _ in self._close_calls}

    @cached_property
    def _close_calls(self) -> list[tuple[Offer, Offer]]:
        """A design that nothing surely beats, and one as good that may or may not be cheaper."""
        prices = {offer: offer.price for offer in self.priced}
        if not any(price.estimated for price in prices.values()):
            return []
        calls = []
        for offer, price in prices.items():
            close = []
            for other, theirs in prices.items():
                if theirs.low > price.high or is_ahead(offer, other):
                    continue
                if could_swap(price, theirs):
                    close.append((offer, other))
                elif theirs.gates < price.gates or is_ahead(other, offer):
                    break
            else:
                calls += close
        return calls


def _estimated(offers: Iterable[Offer]) -> list[str]:
    return list(dict.fromkeys(offer.name for offer in offers if offer.price.estimated))


def doubt_of_order(winners: Iterable[Offer], rivals: Iterable[Offer]) -> str:
    """To follow a sentence that puts these designs ahead of their rivals."""
    winners, rivals = list(winners), list(rivals)
    if all(map(is_exact, winners + rivals)):
        return ""
    return doubt_of(close_calls((one.score for one in winners), (one.score for one in rivals)))


def doubt_of_leaders(ranking: Ranking) -> str:
    return doubt_of_order(leaders(ranking.offers), ranking.offers)


def doubt_of_fronts(*found: Ranking) -> str:
    """To follow a sentence that says which designs are on these Pareto fronts."""
    costs = (name for one in found for name in one.doubts_of_front())
    return caveat(costs) + doubt_of(call for one in found for call in one.calls_of_front)


def is_ahead(one: Offer, other: Offer) -> bool:
    return one.gain > other.gain and not math.isclose(one.gain, other.gain)


def leaders(offers: Iterable[Offer]) -> list[Offer]:
    """Several if they tie."""
    offers = list(offers)
    best = max(offers, key=lambda offer: offer.gain, default=None)
    return [offer for offer in offers if best and not is_ahead(best, offer)]


def _across_workloads(contest: Contest, singles: Sequence[Ranking]) -> Iterator[Ranking]:
    """Of the designs that every workload ran. Each costs what its dearest workload needs."""
    workloads = {ranking.setting["workload"] for ranking in singles}
    others = [axis for axis in contest.shared_axes if axis != "workload"]
    places: dict[tuple[Any, ...], dict[Any, list[Offer]]] = defaultdict(lambda: defaultdict(list))
    for ranking in singles:
        for offer in (*ranking.offers, *ranking.too_fast):
            place = tuple(ranking.setting[axis] for axis in others)
            places[place][offer.entry.at(contest.design_axes)].append(offer)
    for place, designs in places.items():
        means = tuple(_mean(one) for one in designs.values() if len(one) == len(workloads) > 1)
        if means:
            yield Ranking.of(
                {"workload": GEOMETRIC_MEAN, **dict(zip(others, place, strict=True))}, means
            )


def _mean(offers: Sequence[Offer]) -> Offer:
    dearest = max(offers, key=lambda offer: math.inf if offer.gates is None else offer.gates)
    return Offer(
        common_name(offer.entry for offer in offers),
        geometric_mean(offer.gain for offer in offers),
        dearest.gates,
        dearest.entry,
        any(offer.flagged for offer in offers),
        any(offer.too_fast for offer in offers),
        any(offer.estimated_clock for offer in offers),
        Margin.widest(offer.margin for offer in offers),
    )


def _offer(entry: Entry, gain: float) -> Offer:
    flags = entry.flagged, entry.too_fast, entry.estimated_clock
    return Offer(entry.name, gain, entry.gates, entry, *flags, entry.margin)


def rankings(contest: Contest) -> list[Ranking]:
    singles = [
        Ranking.of(setting, [_offer(entry, gain) for entry, gain in gains.items()])
        for setting, gains in contest.ranked_settings()
    ]
    has_workloads = "workload" in contest.shared_axes
    return [*singles, *(_across_workloads(contest, singles) if has_workloads else ())]


def _notes(ranking: Ranking, offer: Offer, is_unsure: bool, budget: float | None) -> Iterator[str]:
    if offer.too_fast:
        yield "left out as too-fast"
    elif offer.gates is not None:
        if is_unsure:
            yield "an estimate's error could change whether it is on the front"
        elif any(offer.score is one for one, _ in ranking.calls_of_front):
            yield f"an error in {ranking.goal.noun} could change whether it is on the front"
        if budget is not None and could_cross(offer.price, budget):
            yield "its estimate's error could change whether it is within the budget"


def _rows(ranking: Ranking, budget: float | None) -> Iterator[tuple[dict[str, Any], Setting]]:
    front, unsure = set(ranking.front), ranking.unsure
    best = [] if budget is None else ranking.within(budget)
    cost, gain = ranking.unit.column, ranking.goal.gain_column
    unknown = (offer for offer in ranking.offers if offer.gates is None)
    for offer in (*ranking.priced, *unknown, *ranking.too_fast):
        own: dict[str, Any] = {
            "design": offer.name,
            cost: offer.gates,
            **offer.entry.resources,
            gain: offer.gain,
            "design_kind": offer.entry.kind,
            "gates_source": offer.entry.gates_source,
            "flagged": offer.flagged,
            "note": "; ".join(_notes(ranking, offer, offer in unsure, budget)) or None,
        }
        if offer.gates is not None:
            own["on_front"] = offer in front
            own["within_budget"] = budget is not None and offer.gates <= budget
            own["best_within_budget"] = offer in best
        yield own, {**offer.entry.values, **ranking.setting}


def pareto_table(
    found: Sequence[Ranking],
    axes: Sequence[str],
    budget: float | None,
    unit: CostUnit = GATES,
    goal: Goal = TIME,
) -> pd.DataFrame:
    of_budget = () if budget is None else ("within_budget", "best_within_budget")
    return with_axes(
        (row for ranking in found for row in _rows(ranking, budget)),
        ("design", unit.column, goal.gain_column, "on_front"),
        axes,
        ("design_kind", *(unit.beside or ["gates_source"]), "flagged", *of_budget, "note"),
    )
