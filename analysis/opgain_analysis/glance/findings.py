"""The few short findings of a sweep. The longer sentences behind them are the report's details."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import BreakEven
from opgain_analysis.answer.entry import Setting
from opgain_analysis.answer.pareto import doubt_of_fronts, doubt_of_leaders, leaders
from opgain_analysis.answer.sentences import marked, opened, where
from opgain_analysis.content import LONGEST_FINDING, MOST_FINDINGS, Finding
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.rows import ENERGY, Row
from opgain_analysis.wording import joules, listed, rounded, unsure


def _named(rows: Sequence[Row]) -> str:
    """A tie of many is for the table to list."""
    names = [row.name + " (flagged)" * bool(row.notes) for row in rows]
    return listed(names, "or") if len(rows) <= 2 else f"a tie of {len(rows)} designs"


def _in(setting: Setting, clause: str) -> str:
    """With its setting, unless that is too long to say outside the table's caption."""
    text = opened(setting, clause)
    return text if len(text) <= LONGEST_FINDING or not setting else f"In this setting, {clause}"


def _speed(glance: Glance, row: Row) -> str:
    if "speedup" in row.figures:
        return "" if row.is_baseline else f", with a speed-up of {rounded(row.figures['speedup'])}×"
    duration = glance.answer.sweep.duration
    return f", at {rounded(row.figures[duration])} {'cycles' if duration == 'cycles' else 'µs'}"


def _budget(glance: Glance) -> Iterator[str]:
    budget, verdict = glance.answer.budget, glance.within_budget
    if budget is None:
        return
    limit = f"within a budget of {budget:,.0f} {glance.answer.contest.unit.word}"
    if glance.ranking is None:
        yield "No two designs have a speed-up, so none is chosen for the budget."
        return
    if verdict.rows:
        best = verdict.rows
        text = f"{limit}, the fastest design is {_named(best)}{_speed(glance, best[0])}"
    else:
        text = f"no design of known cost is {limit}"
    yield _in(glance.setting, f"{text}{unsure(verdict.doubt)}.")


def _fastest(glance: Glance) -> Iterator[str]:
    best, rivals = glance.fastest.rows, [row for row in glance.rows if row.time]
    if best and len(best) == len(rivals):
        text = f"the {len(best)} designs are equally fast"
    elif best:
        any_cost = " at any cost" * (glance.answer.budget is not None)
        text = f"the fastest design{any_cost} is {_named(best)}{_speed(glance, best[0])}"
    elif len(rivals) == 1:
        text = f"only {_named(rivals)} has a result that counts{_speed(glance, rivals[0])}"
    elif rivals:
        duration = glance.answer.sweep.duration
        low, high = (rounded(end(row.figures[duration] for row in rivals)) for end in (min, max))
        text = f"a run takes from {low} to {high} {'cycles' if duration == 'cycles' else 'µs'}"
    else:
        text = "no design has a result that counts"
    is_first = glance.answer.budget is None
    yield _in(glance.setting if is_first else {}, f"{text}{unsure(glance.fastest.doubt)}.")


def _thriftiest(glance: Glance) -> Iterator[str]:
    if best := glance.thriftiest.rows:
        energy, doubt = joules(best[0].figures[ENERGY]), unsure(glance.thriftiest.doubt)
        yield f"The thriftiest design is {_named(best)}, at {energy}{doubt}."


def _elsewhere(glance: Glance) -> Iterator[str]:
    """Whether the table's winner wins in the sweep's other settings too."""
    answer, axes = glance.answer, glance.answer.contest.design_axes
    compared = [one for one in answer.measured_rankings if len(one.offers) > 1]
    if len(compared) < 2 or not (glance.ranking and glance.ranking.offers):
        return
    wins = Counter(offer.entry.at(axes) for one in compared for offer in leaders(one.offers))
    best = leaders(glance.ranking.offers)[0].entry
    won, doubts = wins[best.at(axes)], sum(bool(doubt_of_leaders(one)) for one in compared)
    share = f"{won:,} of the {len(compared):,}"
    if won == len(compared):
        share = "both" if won == 2 else f"all {won:,}"
    ties = any(len(leaders(one.offers)) > 1 for one in compared)
    yield (
        f"{answer.contest.family_name(best)} is the fastest{', or ties,' * ties} in {share} "
        f"settings{f'; {doubts:,} of all the leads are unsure' * bool(doubts)}."
    )


def _break_even(one: BreakEven, shown: Setting) -> str:
    """It names only those values of its setting that are not the table's."""
    crossing, axis, goal = one.crossing, one.race.axis, one.race.goal
    place = (
        f"at {axis} = {crossing.span}" if crossing.is_point else f"where {axis} is {crossing.place}"
    )
    count = sum((one.design, one.rival) == (o.design, o.rival) for o in one.race.break_evens)
    side = f"{'just ' * (count > 1)}{'below' if one.better_below is one.design else 'above'}"
    # That it is not measured more closely goes without saying, since its bracket is given.
    doubts = len(one.doubts()) - (not crossing.is_measured)
    setting = {key: value for key, value in one.race.setting.items() if shown.get(key) != value}
    return (
        f"{where(setting)}{one.design.name} breaks even with {one.rival.name}{goal.qualifier} "
        f"{place}, and is {goal.better} {side} that{unsure(doubts)}."
    )


def _break_evens(answer: Answer, shown: Setting) -> Iterator[str]:
    return (_break_even(first, shown) for first, *_ in answer.told.values())


def _cheapest(glance: Glance) -> Iterator[str]:
    ranking = glance.ranking
    gainers = [one for one in ranking.front if one.gates and one.gain > 1] if ranking else []
    if ranking and gainers and gainers[0] not in leaders(ranking.offers):
        offer = gainers[0]
        about = "about " * (offer.entry.gates_source != "synthesis")
        known = " of known cost" * (len(ranking.priced) < len(ranking.offers))
        yield (
            f"The cheapest design{known} that gains is {marked(offer)}: "
            f"{rounded(offer.gain)}× for {about}{offer.gates:,.0f} {ranking.unit.word}"
            f"{unsure(doubt_of_fronts(ranking))}."
        )


def short_findings(glance: Glance) -> list[Finding]:
    """The most wanted first."""
    answer = glance.answer
    in_time = _break_evens(answer, glance.setting)
    texts = chain(
        _budget(glance),
        _fastest(glance),
        _thriftiest(glance),
        _elsewhere(glance),
        islice(in_time, 1),
        *(islice(_break_evens(one, glance.setting), 1) for one in answer.in_every_goal[1:]),
        in_time,
        _cheapest(glance),
    )
    return [Finding(text, headline=True) for text in islice(texts, MOST_FINDINGS)]
