"""The answer's figures and tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import MOST_DESIGNS, BreakEven, Curve, Race, is_clock
from opgain_analysis.answer.crossings import Crossing
from opgain_analysis.answer.entry import Entry, Setting, gains
from opgain_analysis.answer.goals import TIME
from opgain_analysis.answer.pareto import Offer, Ranking
from opgain_analysis.answer.sentences import where
from opgain_analysis.answer.split import PARTS
from opgain_analysis.answer.units import LUTS
from opgain_analysis.axes import is_geometric
from opgain_analysis.content import Figure, Lines, Scatter, Stack, Table
from opgain_analysis.layout import MOST_COLOURS
from opgain_analysis.stacks import scale_remark
from opgain_analysis.wording import exact, label, listed, some

_MOST_PANELS = 4
MOST_BARS = 24
_WIDE_RANGE = 30
_SOURCES = {
    "declared": "declared",
    "estimate": "estimated from the design's structure",
    "synthesis": "from synthesis",
    "mixed": "of mixed origin",
}


def _shown_for(setting: Setting) -> str:
    opening = where(setting).removesuffix(", ")
    return f" {opening}." if opening else ""


def seed_means(answer: Answer) -> str:
    return f" Means of {answer.sweep.seeds} seeds." if answer.sweep.seeds > 1 else ""


def _is_wide(values: "pd.Series[float]") -> bool:
    return bool(values.max() > _WIDE_RANGE * values[values > 0].min())


def _distinct(told: Sequence[BreakEven]) -> list[Crossing]:
    """Of crossings that would be drawn on top of each other, the first."""
    kept: list[Crossing] = []
    for crossing in (one.crossing for one in told):
        if not any(np.allclose(crossing.ends, other.ends, rtol=0.03) for other in kept):
            kept.append(crossing)
    return kept


def _gains(race: Race, value: float) -> dict[Curve, tuple[Entry, float]]:
    """At a further point, there are gains only if the baseline's amount is known there."""
    entries = {curve: entry for curve in race.curves if (entry := curve.at(value))}
    if value not in race.values and not (race.reference and race.reference.at(value)):
        return {}
    found = gains(list(entries.values()))
    return {curve: (entry, found[entry]) for curve, entry in entries.items() if entry in found}


def _break_even_figure(answer: Answer, told: Sequence[BreakEven]) -> Iterator[Figure]:
    race, goal, amount = told[0].race, answer.goal, answer.contest.column
    named = [curve for one in told for curve in (one.design, one.rival)]
    chosen = list(dict.fromkeys([*named, *race.curves]))[:MOST_COLOURS]
    rows = [
        (race.curves.index(curve), curve.name, value, gain, entry.amount, entry.flagged)
        for value in race.values_of(*named)
        for curve, (entry, gain) in _gains(race, value).items()
        if curve in chosen
    ]
    if not rows:
        return
    columns = ["design", race.axis, goal.gain_column, amount, "flagged"]
    data = pd.DataFrame([row[1:] for row in sorted(rows)], columns=columns)
    data["further"] = ~data[race.axis].isin(race.values)
    left_out, marked = len(race.curves) - len(chosen), _distinct(told)
    yield Figure(
        f"{goal.prefix}break-even-{race.axis}",
        f"{goal.title('break-even')} in {race.axis}",
        f"{goal.gain_title} over {answer.sweep.baseline_name}. Dotted lines mark the break-evens "
        "that the findings name, or enclose them."
        + " The lines also pass through the further points that were run to find them."
        * bool(data["further"].any())
        + f" Between measured points, {goal.noun} is interpolated linearly"
        f"{' in the period of the clock' * is_clock(race.axis)}."
        + _shown_for(race.setting)
        + f" {left_out} further designs are not drawn." * bool(left_out)
        + seed_means(answer),
        data,
        Lines(
            x=race.axis,
            y=answer.goal.gain_column,
            colour="design",
            log_x=is_geometric(data.loc[~data["further"], race.axis]),
            log_y=_is_wide(data[answer.goal.gain_column]),
            flag="flagged",
            time=amount,
            reciprocal=is_clock(race.axis),
            verticals=tuple(one.guess for one in marked if one.is_point),
            brackets=tuple(one.ends for one in marked if not one.is_point),
            unmarked="further",
        ),
        facts=f"Over {answer.sweep.baseline_name}.{_shown_for(race.setting)}{seed_means(answer)}",
    )


def panels(
    main: Ranking, candidates: Sequence[Ranking], most: int = _MOST_PANELS
) -> tuple[str | None, list[Ranking]]:
    """`main` and its neighbours, along the axis on which the front changes most."""

    def along(axis: str) -> list[Ranking]:
        return [
            one for one in candidates if one.setting | {axis: None} == main.setting | {axis: None}
        ]

    def variety(axis: str) -> tuple[int, int]:
        line = along(axis)
        return len({tuple(offer.name for offer in one.front) for one in line}), len(line)

    axis = max(main.setting, key=variety, default=None)
    line = along(axis) if axis else []
    if len(line) < 2 or most < 2:
        return None, [main]
    if len(line) > most:
        others = [one for one in line if one is not main]
        places = np.linspace(0, len(others) - 1, most - 1).round().astype(int)
        line = [one for one in line if one is main or others.index(one) in places]
    return axis, line


def stacked_panels(
    main: Ranking, candidates: Sequence[Ranking]
) -> tuple[str | None, list[Ranking]]:
    """As many as a paper's column holds, with a bar for each design."""
    return panels(main, candidates, min(_MOST_PANELS, MOST_BARS // max(1, len(main.offers))))


def panel_name(axis: str | None, ranking: Ranking) -> str:
    if axis is None:
        return ""
    value = exact(ranking.setting[axis])
    return value if axis == "workload" else f"{label(axis)}: {value}"


def held(axis: str | None, main: Ranking) -> str:
    return _shown_for({key: value for key, value in main.setting.items() if key != axis})


def settings_left_out(shown: Sequence[Ranking], every: Sequence[Ranking]) -> str:
    if len(shown) == len(every):
        return ""
    return f" The figure leaves out {len(every) - len(shown):,} of the {len(every):,} settings."


def cost_sources(rankings: Sequence[Ranking]) -> str:
    """`Costs are declared.`"""
    if any(ranking.unit is LUTS for ranking in rankings):
        return "Costs are the LUTs of each design when it is built with no DSP and no block RAM."
    sources = {offer.entry.gates_source for ranking in rankings for offer in ranking.priced}
    words = [text for source, text in _SOURCES.items() if source in sources]
    return f"Costs are {listed(words, 'or')}." if words else ""


def _is_idle(offer: Offer) -> bool:
    """Under its design's name, a mark at no cost would read as free hardware."""
    return offer.flagged and offer.gates == 0 and not offer.entry.is_baseline


def _pareto_figure(answer: Answer) -> Iterator[Figure]:
    main = answer.main_ranking
    if main is None or not any(offer.gates for offer in main.priced):
        return
    axis, shown = panels(main, [one for one in answer.rankings if one.priced])
    is_crowded, cost = len(main.priced) > MOST_COLOURS, main.unit.column
    # In one order, so that a design keeps its colour even if the first panel lacks it.
    places = {offer.name: place for place, offer in enumerate(main.offers)}
    marks = [(ranking, offer) for ranking in shown for offer in ranking.offers]
    marks.sort(key=lambda mark: places.get(mark[1].name, len(places)))
    data = pd.DataFrame(
        {
            cost: offer.gates,
            answer.goal.gain_column: offer.gain,
            "design": offer.name.partition(" (")[0] if is_crowded else offer.name,
            "name": offer.name * (offer in ranking.front),
            "on_front": offer in ranking.front,
            "panel": panel_name(axis, ranking),
        }
        for ranking, offer in marks
        if offer.gates is not None and not _is_idle(offer)
    )
    costs = data.loc[data[cost] > 0, cost]
    has_idle = any(_is_idle(offer) for ranking in shown for offer in ranking.offers)
    unknown = {offer.name: None for one in shown for offer in one.offers if offer.gates is None}
    too_fast = {offer.name: None for one in shown for offer in one.too_fast}
    yield Figure(
        f"{answer.goal.prefix}pareto",
        f"{answer.goal.gain_title} against cost",
        f"{answer.goal.gain_title} over {answer.baseline_name(main)}. The steps join the Pareto "
        f"front: the designs that nothing as cheap {answer.goal.beats}. "
        + cost_sources(shown)
        + f" Not drawn, for want of a cost: {some(list(unknown))}." * bool(unknown)
        + f" Not drawn, as too fast to be built: {some(list(too_fast))}." * bool(too_fast)
        + " Flagged runs that used no hardware are not drawn." * has_idle
        + held(axis, main)
        + settings_left_out(shown, answer.rankings)
        + seed_means(answer),
        data,
        Scatter(
            x=cost,
            y=answer.goal.gain_column,
            colour="design",
            label="name" if is_crowded or axis is None else None,
            front="on_front",
            limit=answer.budget,
            column="panel" if axis else None,
            log_x=_is_wide(costs),
            log_y=_is_wide(data[answer.goal.gain_column]),
        ),
    )


def _split_figure(answer: Answer) -> Iterator[Figure]:
    main = answer.most_usual(answer.measured_rankings)
    if main is None or not any(split.transfer for split in answer.splits.values()):
        return
    axis, shown = stacked_panels(main, answer.measured_rankings)
    duration = answer.sweep.duration
    rows = [
        (offer.name, part, time, panel_name(axis, ranking))
        for ranking in shown
        for offer in ranking.offers[:MOST_BARS]
        if offer.entry in answer.splits
        for part, time in zip(
            PARTS, answer.splits[offer.entry].shares(offer.entry.amount), strict=True
        )
    ]
    if not rows:
        return
    data = pd.DataFrame(rows, columns=["design", "part", duration, "panel"])
    chart = Stack(
        bar="design", value=duration, part="part", column="panel" if axis else None, share_x=False
    )
    yield Figure(
        "split",
        "Host work, transfer and device work",
        ("The core's cycles." if duration == "cycles" else "In time, since the clocks differ.")
        + " Device work is the time that the host waits for the device."
        + scale_remark(chart, data)
        + f" The first {MOST_BARS} designs are drawn." * (len(main.offers) > MOST_BARS)
        + held(axis, main)
        + settings_left_out(shown, answer.measured_rankings)
        + seed_means(answer),
        data,
        chart,
    )


def figures(answer: Answer) -> Iterator[Figure]:
    for told in answer.told.values():
        yield from _break_even_figure(answer, told)
    yield from _pareto_figure(answer)
    if answer.goal is TIME:
        yield from _split_figure(answer)


def tables(answer: Answer) -> Iterator[Table]:
    if not answer.contest.entries:
        return
    goal = answer.goal
    is_crowded = any(len(race.curves) > MOST_DESIGNS for race in answer.races)
    yield Table(
        f"{goal.prefix}break-even",
        goal.title("break-even points"),
        f"Every place where two designs change places{goal.qualifier}, between two measured "
        "values. It has a value of its own, interpolated between them, only if they are "
        f"neighbours or within 1%{', or too close for sampling to tell' * (goal is not TIME)}."
        + " Variants of one accelerator are not compared with each other."
        * is_crowded,
        answer.table("break-even"),
    )
    yield Table(
        f"{goal.prefix}pareto",
        f"{goal.gain_title} and cost of every design",
        f"{goal.gain_title} over {answer.sweep.baseline_name}, cheapest first in each setting. A "
        f"design of unknown cost is neither on the front nor off it.{seed_means(answer)}",
        answer.table("pareto"),
    )
    if goal is TIME and answer.splits:
        yield Table(
            "split",
            "Host, transfer and device cycles",
            f"Device cycles are those that the host waits for the device.{seed_means(answer)}",
            answer.table("split"),
        )
