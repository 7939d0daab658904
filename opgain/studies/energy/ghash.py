"""The energy of GHASH, by the size of the message."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import pandas as pd
from opgain_analysis.answer import energy_exhibits, energy_sentences
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import Curve, Race
from opgain_analysis.answer.doubts import close_calls, doubt_of
from opgain_analysis.content import Figure, Finding, Lines, Table
from opgain_analysis.wording import counted, exact, listed, unsure

from opgain.studies.base import Item, MissingError, Results
from opgain.studies.energy.measured import answer_of, as_part_of, drift
from opgain.studies.recorded_energy import GHASH
from opgain.studies.verdicts import sizes_of_lead

_LATENCY = "bus.latency"
_BYTES, _PER_BYTE = "Message (bytes)", "Energy for a byte (nJ)"


def _races(answer: Answer) -> list[Race]:
    races = [race for race in answer.races if race.axis == "bytes"]
    if not races:
        raise MissingError(f"no two designs of {GHASH} have a total energy")
    return sorted(races, key=lambda race: race.setting[_LATENCY])


def _bus(race: Race) -> str:
    return f"a bus latency of {counted(int(race.setting[_LATENCY]), 'cycle')}"


def _doubt(race: Race, designs: dict[float, Curve], rivals: list[Curve]) -> str:
    """At each size, of the order between that size's design and the rivals."""
    calls = (
        call
        for size, design in designs.items()
        for rival in rivals
        if rival is not design and (one := design.at(size)) and (other := rival.at(size))
        for call in close_calls([one.score], [other.score])
    )
    return doubt_of(calls)


def _span(sizes: list[float]) -> str:
    first, last = (f"{size:,.0f}" for size in (sizes[0], sizes[-1]))
    return f"at {first} bytes" if first == last else f"from {first} to {last} bytes"


def _short(agreement: str) -> str:
    count, _, doubt = agreement.removesuffix(".").partition(". ")
    return f"For GHASH, {count}{unsure(doubt)}."


def thriftiest(results: Results) -> Iterator[Item]:
    answer = answer_of(results, GHASH)
    for race in _races(answer.in_energy):
        spans = groupby(race.leaders, race.leaders.__getitem__)
        yield Finding(
            f"For GHASH with {_bus(race)}, the thriftiest design is "
            f"{listed(f'{curve.name} {_span(list(sizes))}' for curve, sizes in spans)}."
            + _doubt(race, race.leaders, list(race.curves)),
        )
    for text in energy_sentences.agreement(answer):
        yield Finding(f"For GHASH, {text}", brief=_short(text))
    yield from drift(results, GHASH)


def _duels(race: Race) -> Iterator[tuple[Curve, Curve]]:
    """Each device against the best instruction at the largest size, and against the one before."""
    kinds = {
        kind: [curve for curve in race.curves if curve.first.kind == kind]
        for kind in ("instruction", "device")
    }
    largest = {
        curve: one.amount for curve in kinds["instruction"] if (one := curve.at(race.values[-1]))
    }
    best = sorted(largest, key=largest.__getitem__)[:1]
    for place, device in enumerate(kinds["device"]):
        yield from ((device, rival) for rival in (*best, *kinds["device"][:place][-1:]))


def break_evens(results: Results) -> Iterator[Item]:
    answer = answer_of(results, GHASH)
    in_time = {race.setting[_LATENCY]: race for race in _races(answer)}
    rows = []
    for race in _races(answer.in_energy):
        timed = in_time[race.setting[_LATENCY]]
        twins = {curve.name: curve for curve in timed.curves}
        for design, rival in _duels(race):
            thriftier = sizes_of_lead(race, design, rival)
            faster = sizes_of_lead(timed, twins[design.name], twins[rival.name])
            doubt = _doubt(race, dict.fromkeys(race.values, design), [rival])
            rows.append(
                {
                    "Bus latency": exact(race.setting[_LATENCY]),
                    "Design": design.name,
                    "Rival": rival.name,
                    "Faster": faster,
                    "Thriftier": thriftier + ", but not surely" * bool(doubt),
                }
            )
            if thriftier != faster and rival.first.kind == "instruction":
                yield Finding(
                    f"With {_bus(race)}, {design.name} takes less energy than {rival.name} "
                    f"{thriftier}, and is faster {faster}.{doubt}",
                )
    title = "Break-even message size in GHASH, in time and in energy"
    caption = "The sizes at which the design beats its rival, or ties with it."
    yield as_part_of(GHASH, answer, Table("break-even", title, caption, pd.DataFrame(rows)))


def by_size(results: Results) -> Iterator[Item]:
    answer = answer_of(results, GHASH)
    points = [
        (race.setting[_LATENCY], curve.name, size, entry.amount / size)
        for race in _races(answer.in_energy)
        for curve in race.curves
        for size in race.values
        if (entry := curve.at(size))
    ]
    figure = Figure(
        "size",
        "The energy of GHASH by message size",
        "Of core, design and memory together. Both scales are logarithmic.",
        pd.DataFrame(points, columns=[_LATENCY, "Design", _BYTES, _PER_BYTE]),
        Lines(x=_BYTES, y=_PER_BYTE, colour="Design", column=_LATENCY, log_x=True, log_y=True),
    )
    shown: tuple[Figure | Table, ...] = (
        figure,
        *energy_exhibits.shares_figure(answer.in_energy),
        replace(energy_exhibits.shares_table(answer), name="points"),
    )
    yield from (as_part_of(GHASH, answer, exhibit) for exhibit in shown)


PARTS = (thriftiest, break_evens, by_size)
