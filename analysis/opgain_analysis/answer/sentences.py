"""The answer in words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import BreakEven
from opgain_analysis.answer.doubts import doubt_of, is_exact
from opgain_analysis.answer.entry import Setting
from opgain_analysis.answer.estimates import caveat, could_swap
from opgain_analysis.answer.pareto import (
    Offer,
    Ranking,
    doubt_of_fronts,
    doubt_of_leaders,
    doubt_of_order,
    is_ahead,
    leaders,
)
from opgain_analysis.answer.units import FPGA, LUTS
from opgain_analysis.axes import describe
from opgain_analysis.content import Finding
from opgain_analysis.sweep import GEOMETRIC_MEAN, SweepResults
from opgain_analysis.wording import counted, exact, interval, listed, rounded, settings, some

_MOST_NAMED = 4


def where(setting: Setting) -> str:
    """`For sort with bus.latency = 10, `, to open a sentence. Empty if there is but one setting."""
    rest = {axis: value for axis, value in setting.items() if axis != "workload"}
    keys = listed(settings(rest))
    workload = setting.get("workload")
    if workload is None:
        return f"With {keys}, " if keys else ""
    subject = "In the mean over the workloads" if workload == GEOMETRIC_MEAN else f"For {workload}"
    return f"{subject}{f' with {keys}' if keys else ''}, "


def opened(setting: Setting, clause: str) -> str:
    """`clause` must begin with a word, since a design's name keeps its case."""
    opening = where(setting)
    return opening + clause if opening else clause[0].upper() + clause[1:]


def marked(offer: Offer) -> str:
    return offer.name + " (flagged)" * offer.flagged


def _gain(offer: Offer) -> str:
    return f"{marked(offer)} at {rounded(offer.gain)}×"


def offered(offer: Offer) -> str:
    """`FIR at 42.2× for 52,000 gates`."""
    if offer.gates is None:
        return f"{_gain(offer)}, of unknown cost"
    cost = f"{offer.gates:,.0f} {offer.entry.unit.word}"
    is_hardware = offer.gates or any(offer.entry.resources.values())
    return f"{_gain(offer)} for {cost}" if is_hardware else marked(offer)


def unsure_settings(count: int) -> str:
    """To follow a count of settings."""
    return f" In {count:,} of them, the lead is within the error of the figures." * bool(count)


def _tally(
    answer: Answer,
    choose: Callable[[Ranking], Sequence[Offer]],
    role: str,
    doubt: Callable[[Ranking], str],
) -> str:
    """How the choice falls in the sweep's other settings."""
    compared = [one for one in answer.measured_rankings if len(one.offers) > 1]
    if len(compared) < 2:
        return ""

    def name(offers: Sequence[Offer]) -> str:
        tied = [answer.contest.family_name(offer.entry) for offer in offers]
        return f"a tie of {some(tied, 2)}" if len(tied) > 1 else "".join(tied) or "no design"

    names = Counter(name(choose(ranking)) for ranking in compared)
    doubts = unsure_settings(sum(bool(doubt(one)) for one in compared))
    places = "settings" + " with two designs or more" * (
        len(compared) < len(answer.measured_rankings)
    )
    if len(names) == 1:
        every = "both" if len(compared) == 2 else f"all {len(compared):,}"
        return f" In {every} {places}, {role} is {next(iter(names))}.{doubts}"
    shares = some([f"{name} in {count:,}" for name, count in names.most_common()], 4, "others")
    return f" Over the {len(compared):,} {places}, {role} is {shares}.{doubts}"


def tally_of_leaders(answer: Answer) -> str:
    role = f"the {answer.goal.best}"
    return _tally(answer, lambda one: leaders(one.offers), role, doubt_of_leaders)


def absent(answer: Answer, ranking: Ranking) -> str:
    """The designs of the sweep that a choice in this setting could not consider."""
    contest = answer.contest
    present = {
        offer.entry.at(contest.design_axes) for offer in (*ranking.offers, *ranking.too_fast)
    }
    others = (entry for entry in contest.entries if entry.at(contest.design_axes) not in present)
    names = list(dict.fromkeys(map(contest.family_name, others)))
    is_mean = ranking.setting.get("workload") == GEOMETRIC_MEAN
    lack = "a result for every workload" if is_mean else "a result there"
    return f" That leaves out {some(names)}, for want of {lack}." if names else ""


def left_out(ranking: Ranking) -> str:
    """To follow a verdict on this ranking. Empty if all its designs could be built."""
    names = [offer.name for offer in ranking.too_fast]
    return f" That leaves out {some(names)}, flagged too-fast." if names else ""


def too_fast(sweep: SweepResults) -> Iterator[Finding]:
    axes = sweep.axes or ["workload"]
    points = sweep.finished.loc[sweep.too_fast, axes].drop_duplicates().astype(object)
    if not points.empty:
        named = [describe(point, axes) for _, point in points.head(_MOST_NAMED).iterrows()]
        named += [f"and {len(points) - len(named):,} more"] * (len(points) > len(named))
        yield Finding(
            f"The findings leave out {counted(len(points), 'point')} flagged too-fast, whose clock "
            f"or latency is more than the design can meet: {'; '.join(named)}.",
        )


def _fastest(answer: Answer, ranking: Ranking) -> Finding:
    best = leaders(ranking.offers)
    ahead = rounded(best[0].gain)
    if len(ranking.offers) == 1:
        text = f"the only design that could be built is {marked(best[0])}."
    elif len(best) == len(ranking.offers):
        text = f"the designs {some(list(map(marked, best)))} are equally fast."
    else:
        verb = "design is" if len(best) == 1 else "designs are"
        text = f"the fastest {verb} {some(list(map(marked, best)))}"
        text += f", with a speed-up of {ahead}× over {answer.baseline_name(ranking)}"
        text += f"; next is {_gain(leaders(o for o in ranking.offers if o not in best)[0])}."
    text += doubt_of_leaders(ranking)
    others = tally_of_leaders(answer)
    return Finding(opened(ranking.setting, text) + absent(answer, ranking) + others)


def within_budget(ranking: Ranking, budget: float, subject: str = "") -> str:
    """A few sentences, without their first capital."""
    limit = f"within a budget of {budget:,.0f} {ranking.unit.word}"
    best = ranking.within(budget)
    if not best:
        text = f"no design of known cost is {limit}."
    else:
        chosen = listed(map(offered, best), "or")
        text = f"{limit}, the {ranking.goal.best} design{subject} is {chosen}."
    affordable = [offer for offer in ranking.priced if offer.price.gates <= budget]
    text += caveat(ranking.doubts_within(budget))
    text += doubt_of_order(best, affordable)
    better = [one for one in ranking.offers if not best or is_ahead(one, best[0])]
    if dearer := [offer for offer in ranking.priced if offer in better]:
        kind = f"{ranking.goal.better} " * bool(best)
        text += f" The cheapest {kind}one is {offered(dearer[0])}."
        if close := [one for one in dearer if could_swap(one.price, dearer[0].price)]:
            text += (
                f" Within an estimate's error, {some([one.name for one in close])} may cost less."
            )
    if unknown := [_gain(offer) for offer in better if offer.gates is None]:
        text += f" With no known cost, {some(unknown)} could not be considered."
    return text


def budget_finding(answer: Answer, ranking: Ranking, budget: float) -> Finding:
    text = opened(ranking.setting, within_budget(ranking, budget))

    def doubt(one: Ranking) -> str:
        affordable = (offer for offer in one.priced if offer.price.gates <= budget)
        return doubt_of_order(one.within(budget), affordable)

    others = _tally(answer, lambda one: one.within(budget), "the best within the budget", doubt)
    return Finding(text + absent(answer, ranking) + others)


def _about_luts(answer: Answer, ranking: Ranking) -> Finding:
    family = ranking.setting.get(FPGA) or listed(answer.sweep.fpga_families)
    text = f"Costs are LUTs of {family}, and flip-flops are not charged."
    rebuilt = [
        f"{offer.name} could take {counted(int(own['luts'] or 0), 'LUT')} with "
        f"{counted(int(own['dsps'] or 0), 'DSP')} and "
        f"{counted(int(own['block_rams'] or 0), 'block RAM')}"
        for offer in ranking.priced
        if (own := offer.entry.resources)["dsps"] or own["block_rams"]
    ]
    if rebuilt:
        text += f" Each design is charged as if built of LUTs alone, though {some(rebuilt)}."
    text += " Clocks and latencies are not the FPGA's, unless the experiment sets them so."
    return Finding(text)


def _front(ranking: Ranking) -> Iterator[Finding]:
    unknown = [offer.name for offer in ranking.offers if offer.gates is None]
    if any(offer.gates for offer in ranking.priced):
        text = f"the Pareto front holds {some(list(map(offered, ranking.front)), 6)}."
        if beaten := [offer.name for offer in ranking.priced if offer not in ranking.front]:
            text += f" Off it, since another is as cheap and as fast: {some(beaten)}."
        text += doubt_of_fronts(ranking)
        yield Finding(opened(ranking.setting, text))
    if unknown and ranking.priced:
        yield Finding(
            f"The cost of {some(unknown)} is unknown, so the Pareto front leaves "
            f"{'it' if len(unknown) == 1 else 'them'} out; {ranking.unit.mend}."
        )
    elif unknown:
        yield Finding("These results hold no costs, so there is no Pareto front.")


def break_even_clause(one: BreakEven) -> str:
    crossing, axis, goal = one.crossing, one.race.axis, one.race.goal
    place = (
        f"at {axis} = {crossing.span}" if crossing.is_point else f"where {axis} is {crossing.place}"
    )
    details = []
    if crossing.ties:
        details += ["measured"]
    elif crossing.is_point:
        details += [f"measured between {exact(crossing.below)} and {exact(crossing.above)}"]
    elif crossing.is_measured:
        details += ["measured at both; no legal value lies between"]
    if crossing.is_measured and crossing.interval and (spread := interval(*crossing.interval)):
        details += [f"95% interval {spread}"]
    details += one.doubts()
    count = sum((one.design, one.rival) == (o.design, o.rival) for o in one.race.break_evens)
    just, again = ("just ", f" (they change places {count} times)") if count > 1 else ("", "")
    return (
        f"{one.design.name} breaks even with {one.rival.name}{goal.qualifier} {place} "
        f"({'; '.join(details)}): {one.better_below.name} is {goal.better} "
        f"{just}below that, and {one.better_above.name} {just}above{again}"
    )


def _elsewhere(answer: Answer, one: BreakEven) -> str:
    """How far this break-even moves in the other settings."""
    races = answer.races_by_axis[one.race.axis]
    pair = (one.better_below.name, one.better_above.name)
    found = [
        other
        for race in races
        for other in race.break_evens
        if (other.better_below.name, other.better_above.name) == pair
    ]
    if len(races) < 2:
        return ""
    crossed = len({other.race for other in found})
    if crossed == 1:
        return f" They change places so in no other of the {len(races):,} settings."
    ends = [end for other in found for end in other.crossing.ends]
    low, high = (exact(pick(ends)) for pick in (min, max))
    count = f"{'all' if crossed == len(races) else f'{crossed:,} of the'} {len(races):,}"
    count = "both" if crossed == len(races) == 2 else count
    place = f"at {low}" if low == high else f"between {low} and {high}"
    return f" They do so in {count} settings, {place}."


def break_evens(answer: Answer) -> Iterator[Finding]:
    for first, *others in answer.told.values():
        opening = where(first.race.setting)
        text = f"{opening}{break_even_clause(first)}.{_elsewhere(answer, first)}"
        yield Finding(text)
        yield from (Finding(f"{opening}{break_even_clause(one)}.") for one in others)
    for axis, races in answer.races_by_axis.items():
        if axis not in answer.told:
            ends = f"from {exact(races[0].values[0])} to {exact(races[0].values[-1])}"
            sweep = answer.sweep
            limits = ["finished"] * bool(sweep.failed)
            limits += ["could be built"] * bool(sweep.too_fast.any())
            among = f", among the runs that {listed(limits)}" * bool(limits)
            unsure = () if all(map(is_exact, answer.contest.entries)) else races
            calls = (c for race in unsure for pair in race.pairs() for c in race.close_calls(*pair))
            yield Finding(
                f"No two designs change places{answer.goal.qualifier} along {axis} {ends}{among}."
                + doubt_of(calls)
            )


def _split(answer: Answer) -> Iterator[Finding]:
    ranking = answer.most_usual(answer.measured_rankings)
    offers = sorted(ranking.offers if ranking else (), key=lambda offer: -offer.gain)
    found = [(one.name, answer.splits[one.entry]) for one in offers if one.entry in answer.splits]
    shares = [
        "{} spends {:.0%} of its cycles on the host's work, {:.0%} on transfers and {:.0%} "
        "waiting for the device".format(name, *(part / split.cycles for part in split.parts))
        for name, split in found
        if split.transfer
    ]
    if ranking and shares:
        rest = f" tables/split.csv has {counted(len(shares) - 3, 'more device')}."
        yield Finding(f"{where(ranking.setting)}{'; '.join(shares[:3])}.{rest * (len(shares) > 3)}")


def findings(answer: Answer) -> Iterator[Finding]:
    """The sentence that answers the question comes first."""
    ranking = answer.main_ranking
    if ranking and answer.budget is not None:
        yield budget_finding(answer, ranking, answer.budget)
    elif answer.budget is not None:
        yield Finding("No run has a speed-up, so none is chosen for the budget.")
    has_rivals = ranking is not None and len(ranking.offers) > 1
    if ranking and (has_rivals or (ranking.offers and ranking.too_fast)):
        yield _fastest(answer, ranking)
    yield from too_fast(answer.sweep)
    yield from break_evens(answer)
    if ranking and has_rivals:
        yield from _front(ranking)
    if ranking and ranking.unit is LUTS:
        yield _about_luts(answer, ranking)
    yield from _split(answer)
