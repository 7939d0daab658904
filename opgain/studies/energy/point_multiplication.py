"""The energy of a point multiplication, design by design."""

from collections.abc import Iterator
from itertools import permutations

import pandas as pd
from opgain_analysis import energy_findings
from opgain_analysis.answer import energy_exhibits, energy_sentences, exhibits
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.doubts import Score, close_calls, doubt_of
from opgain_analysis.answer.energy_sentences import Winners
from opgain_analysis.answer.margins import Margin
from opgain_analysis.answer.pareto import doubt_of_leaders, doubt_of_order, is_ahead, leaders
from opgain_analysis.answer.shares import energy_points
from opgain_analysis.content import Figure, Finding, Scatter, Table
from opgain_analysis.glance.choice import glance
from opgain_analysis.wording import joules, label, listed, unsure

from opgain.studies import overview
from opgain.studies.answers import opening_table
from opgain.studies.base import Item, MissingError, Results
from opgain.studies.energy.measured import answer_of, as_part_of, drift
from opgain.studies.naming import factor, subject
from opgain.studies.recorded_energy import KP
from opgain.studies.verdicts import of_kind


def _rankings(answer: Answer) -> Winners:
    found = energy_sentences.winners(answer, answer.in_energy.rankings)
    if not found:
        raise MissingError(f"no two designs of {KP} have a total energy")
    return found[0]


def _points(answer: Answer) -> pd.DataFrame:
    """By design."""
    return energy_points(answer.sweep, answer.sweep.with_energy).set_index("design")


def thriftiest(results: Results) -> Iterator[Item]:
    answer = answer_of(results, KP)
    ranking = _rankings(answer).in_energy
    verdict = energy_sentences.thriftiest(answer, ranking)
    what, least = subject(answer.sweep.finished), leaders(ranking.offers)[0]
    machine = listed(answer.sweep.finished["machine"].unique())
    yield Finding(
        f"For {what}, {verdict}",
        brief=f"For {what} on {machine}, {least.name} takes the least energy, "
        f"{joules(least.entry.amount)}{unsure(doubt_of_leaders(ranking))}.",
        topic=overview.ENERGY,
    )
    if instructions := of_kind(ranking, "instruction"):
        best = leaders(instructions)[0]
        yield Finding(
            f"The thriftiest instruction is {best.name}, at {joules(best.entry.amount)}, a gain of "
            f"{factor(best.gain)}×.{doubt_of_order([best], instructions)}",
            brief=f"The thriftiest instruction is {best.name}, at {joules(best.entry.amount)}"
            f"{unsure(doubt_of_order([best], instructions))}.",
        )
        devices = of_kind(ranking, "device")
        ahead = [device for device in devices if is_ahead(device, best)]
        count = (
            f"Of the {len(devices)} coprocessors, {len(ahead)} take{'s' * (len(ahead) == 1)} less "
            f"energy than {best.name}"
        )
        doubt = doubt_of_order([best], devices)
        yield Finding(f"{count}.{doubt}", brief=f"{count}{unsure(doubt)}.")
    yield from energy_sentences.least_energy_delay(answer, ranking.setting)
    yield from drift(results, KP)


def against_speed(results: Results) -> Iterator[Item]:
    answer = answer_of(results, KP)
    both = _rankings(answer)
    speeds = {offer.name: offer.gain for offer in both.in_time.offers}
    offers = both.in_energy.offers
    costly = [
        (quick, slow)
        for quick, slow in permutations(offers, 2)
        if speeds[quick.name] > speeds[slow.name]
        and is_ahead(slow, quick)
        and not doubt_of_order([slow], [quick])
    ]
    if costly:
        quick, slow = max(costly, key=lambda pair: pair[1].gain / pair[0].gain)
        yield Finding(
            f"Faster is not always thriftier: {quick.name} is "
            f"{factor(speeds[quick.name] / speeds[slow.name])} times as fast as {slow.name}, and "
            f"takes {factor(slow.gain / quick.gain)} times the energy.",
            headline=True,
        )
    else:
        yield Finding("No design is faster than another and surely takes more energy.", True)
    figure = Figure(
        "speed",
        "Energy gain against speed-up",
        "Both over software, on logarithmic scales. A design on the line draws the same power as "
        "software, and one below it draws more.",
        pd.DataFrame(
            {"name": one.name, "design_kind": one.entry.kind}
            | {"speedup": speeds[one.name], "energy_gain": one.gain}
            for one in offers
        ),
        Scatter(
            x="speedup",
            y="energy_gain",
            colour="design_kind",
            label="name",
            diagonal=True,
            log_x=True,
            log_y=True,
        ),
    )
    yield as_part_of(KP, answer, figure)


def _without_memory(answer: Answer) -> Finding:
    """Its price is an assumption, where the other shares come from gates."""
    points = _points(answer)
    points["nanojoules"] -= points["memory_nanojoules"]
    ranked = points.loc[[offer.name for offer in _rankings(answer).in_energy.offers]]
    scores = [
        Score(str(name), point["nanojoules"], Margin.of(dict(point)))
        for name, point in ranked.sort_values("nanojoules").iterrows()
    ]
    return Finding(
        f"If memory took no energy, the thriftiest design would be {scores[0].name}."
        + doubt_of(close_calls(scores[:1], scores))
    )


def where_it_goes(results: Results) -> Iterator[Item]:
    answer = answer_of(results, KP)
    sweep, both = answer.sweep, _rankings(answer)
    runs = sweep.with_energy
    baselines = [offer for offer in both.in_energy.offers if offer.entry.is_baseline]
    for offer in dict.fromkeys([*baselines, both.thriftiest[0]]):
        shares = energy_findings.shares_of(runs[runs["run"].isin(offer.entry.runs)])
        yield Finding(f"Of the energy of {offer.name}, {shares}.")
    yield Finding(energy_findings.assumptions(sweep))
    yield from energy_findings.gaps(sweep)
    yield from energy_findings.prices(sweep)
    yield _without_memory(answer)
    yield from energy_sentences.front(both.in_energy)
    figures = (
        *energy_exhibits.shares_figure(answer.in_energy),
        *exhibits.figures(answer.in_energy),
    )
    yield from (as_part_of(KP, answer, figure) for figure in figures)


def designs(results: Results) -> Iterator[Item]:
    answer = answer_of(results, KP)
    both, points = _rankings(answer), _points(answer)
    speeds = {offer.name: offer.gain for offer in both.in_time.offers}
    rows = (
        {
            "Design": offer.name,
            "Gates": None if offer.gates is None else round(offer.gates),
            label("speedup"): speeds[offer.name],
            label("energy_gain"): offer.gain,
            "Energy (µJ)": offer.entry.amount / 1000,
            "95% interval (± %)": round(100 * offer.margin.sampled, 1),
            "Estimated (%)": round(100 * offer.margin.estimated, 1),
            label("milliwatts"): points["milliwatts"][offer.name],
            "Energy × time (µJ ms)": points["energy_delay"][offer.name] / 1e6,
            "Pareto front in energy": offer in both.in_energy.front,
        }
        for offer in sorted(both.in_energy.offers, key=lambda offer: -offer.gain)
    )
    title = f"Time and energy of {subject(answer.sweep.finished)}"
    caption = "The thriftiest design comes first. The interval is that of sampling."
    yield as_part_of(KP, answer, Table("designs", title, caption, pd.DataFrame(rows)))


def opening(results: Results) -> Iterator[Item]:
    yield opening_table(KP, glance(answer_of(results, KP)))


PARTS = (thriftiest, against_speed, where_it_goes, designs, opening)
