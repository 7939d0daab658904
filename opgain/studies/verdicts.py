"""The verdicts that several studies ask of a sweep's answer. Each says what could overturn it."""

from dataclasses import dataclass
from itertools import cycle

import pandas as pd
from opgain_analysis.answer.break_even import Curve, Race
from opgain_analysis.answer.crossings import Crossing
from opgain_analysis.answer.estimates import Price, caveat, could_swap
from opgain_analysis.answer.pareto import Offer, Ranking, is_ahead, leaders
from opgain_analysis.wording import listed

NO_SIZE = "at no size that finished"


def of_kind(ranking: Ranking, kind: str) -> list[Offer]:
    """Cheapest first, and those of unknown cost last."""
    unknown = (offer for offer in ranking.offers if offer.gates is None)
    return [offer for offer in (*ranking.priced, *unknown) if offer.entry.kind == kind]


def better_devices(ranking: Ranking) -> list[Offer]:
    """Those that are faster than every instruction, in the order of `of_kind`."""
    best = leaders(of_kind(ranking, "instruction"))[:1]
    return [one for one in of_kind(ranking, "device") if all(is_ahead(one, b) for b in best)]


def doubt_of_cheapest(offers: list[Offer]) -> str:
    """To follow a sentence that calls the first of these the cheapest."""
    first, *others = (offer for offer in offers if offer.gates is not None)
    close = [one for one in others if could_swap(one.price, first.price)]
    return caveat(one.name for one in [first] * bool(close) + close if one.price.estimated)


def doubt_of_least_product(runs: pd.DataFrame, times: "pd.Series[float]") -> str:
    """To follow a sentence that names the design with the least gates times time."""
    rows = runs.assign(time=times, product=runs["gates"] * times).sort_values("product")
    best, *others = (run for _, run in rows.iterrows())
    most = Price.of(best).high * best["time"]
    close = [run for run in others if Price.of(run).low * run["time"] < most]
    return caveat(run["design"] for run in [best] * bool(close) + close if Price.of(run).estimated)


@dataclass(frozen=True)
class Duel:
    """One design against a rival, along a race's axis."""

    crossings: tuple[Crossing, ...]
    leads_first: bool
    """Whether the design is the faster below the first crossing, or anywhere if there is none."""
    last_lead: float | None
    """The highest measured value at which it is the faster."""


def duel(race: Race, design: Curve, rival: Curve) -> Duel | None:
    """None if the two have no runs in common that finished and could be built."""
    leads = race.leads(design, rival)
    if not leads:
        return None
    found = (one.crossing for one in race.break_evens if {one.design, one.rival} == {design, rival})
    return Duel(
        tuple(found),
        next((lead.mean > 0 for lead in leads if lead.mean), False),
        max((lead.value for lead in leads if lead.mean > 0), default=None),
    )


def sizes_of_lead(race: Race, design: Curve, rival: Curve) -> str:
    """`from 48 bytes`: where a design beats its rival, along an axis of bytes."""
    found = duel(race, design, rival)
    if found is None:
        return NO_SIZE
    if not found.crossings:
        return "at every size" if found.leads_first else "at no size"
    sides = cycle(("up to", "from") if found.leads_first else ("from", "up to"))
    return listed(map(_bound, sides, found.crossings))


def _bound(side: str, crossing: Crossing) -> str:
    """With the last or first size at which the design was measured to lead."""
    if not crossing.is_measured:
        return f"{side} somewhere {crossing.place} bytes"
    size = crossing.below if side == "up to" else crossing.above
    return f"{side} {'about ' * crossing.is_point}{size:,.0f} bytes"
