"""Tables 2 to 7: the cycles of the group operations and of a whole multiplication."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Table

from opgain.studies.base import Item, Measurement, Results
from opgain.studies.device_runs import DeviceRun, between, deviation
from opgain.studies.hecc import paper
from opgain.studies.hecc.designs import designs, heading, in_words, is_calibrated, is_the_papers_kp
from opgain.studies.hecc.paper import Size

_CALIBRATED = "calibrated: the cycle of register access in every operation was fitted to Table 7."
_ORDER = (
    "The paper prints neither its statement order nor its register timing, and an "
    "as-soon-as-possible schedule depends on both."
)


def _compared(
    name: str, measured: Mapping[Size, float], published: Mapping[Size, float | None]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **heading(size),
            name: value,
            "Paper": published.get(size),
            "Deviation (%)": deviation(value, published.get(size)),
        }
        for size, value in measured.items()
    )


def _spans(results: Results, span: str, figure: str = "cycles") -> dict[Size, float]:
    return {size: run.per_span(span, figure) for size, run in designs(results).items()}


def _claims(results: Results, figure: str, measured: Mapping[Size, float]) -> Iterator[Measurement]:
    note = _CALIBRATED if is_calibrated(results) else ""
    for size, value in measured.items():
        if paper.claimed(figure, size) is not None:
            yield Measurement(paper.claim(figure, size), value, note, _ORDER)


def _against_claims(figure: str, measured: Mapping[Size, float]) -> pd.DataFrame:
    return _compared("Cycles", measured, {size: paper.claimed(figure, size) for size in measured})


def addition(results: Results) -> Iterator[Item]:
    cycles = _spans(results, "add_after_double")
    table = _against_claims("add", cycles)
    yield Table(
        "hecc-table2",
        "Table 2: a group addition",
        "Device cycles from its first start to its last write, as the device executed it.",
        table,
    )
    yield from _claims(results, "add", cycles)
    yield Finding(
        f"An addition takes {min(cycles.values()):,.0f} to {max(cycles.values()):,.0f} cycles, "
        f"{between(table['Deviation (%)'].dropna())} from the paper's Table 2."
    )


def doubling(results: Results) -> Iterator[Item]:
    cycles = _spans(results, "double_after_double")
    after = {
        "doubling": _against_claims("double", cycles),
        "addition": _compared(
            "Cycles", _spans(results, "double_after_add"), paper.DOUBLE_AFTER_ADD
        ),
    }
    table = pd.concat(rows.assign(After=name) for name, rows in after.items())
    yield Table(
        "hecc-table3",
        "Table 3: a group doubling",
        "Device cycles. A doubling that starts in the gaps of an addition counts from that start.",
        table[["After", *after["doubling"].columns]].reset_index(drop=True),
    )
    yield from _claims(results, "double", cycles)
    spread = {name: between(rows["Deviation (%)"].dropna()) for name, rows in after.items()}
    yield Finding(
        f"A doubling after a doubling is {spread['doubling']} from Table 3, and after an addition "
        f"{spread['addition']}."
    )


def overlap(results: Results) -> Iterator[Item]:
    cycles = _spans(results, "double_after_add", "overlap")
    table = _compared("Overlap", cycles, paper.OVERLAP)
    yield Table(
        "hecc-table4",
        "Table 4: overlap of a doubling with the addition before it",
        "Device cycles from the doubling's first start to the addition's last write.",
        table,
    )
    yield Finding(
        f"A doubling overlaps the addition before it by {min(cycles.values()):,.0f} to "
        f"{max(cycles.values()):,.0f} cycles, {between(table['Deviation (%)'].dropna())} from "
        "Table 4. Any overlap depends on a statement order that the paper does not print."
    )


def _use(
    runs: Mapping[Size, DeviceRun], span: str, published: Mapping[Size, Sequence[float]]
) -> pd.DataFrame:
    rows = []
    for size, run in runs.items():
        row = heading(size)
        for number in range(1, size[1] + 1):
            share = run.per_span(span, f"multiplier{number}") / run.per_span(span, "cycles")
            row[f"Unit {number} (%)"] = round(100 * share, 1)
            row[f"Paper {number} (%)"] = published[size][number - 1] if size in published else None
        rows.append(row)
    return pd.DataFrame(rows)


def utilisation(results: Results) -> Iterator[Item]:
    runs = designs(results)
    caption = "Each multiplier's working cycles, without register access, as a share of the span."
    tables = (
        (5, "an addition", "add_after_double", paper.USE_IN_ADDITION),
        (6, "a doubling after a doubling", "double_after_double", paper.USE_IN_DOUBLING),
    )
    for number, what, span, published in tables:
        title = f"Table {number}: use of the multipliers in {what}"
        yield Table(f"hecc-table{number}", title, caption, _use(runs, span, published))
    gains = [
        100 * (1 - run.counter("busy") / runs[digit, 3].counter("busy"))
        for (digit, count), run in runs.items()
        if count == 4 and (digit, 3) in runs
    ]
    if gains:
        yield Finding(f"A fourth multiplier saves at most {max(gains):.1f}% of a multiplication.")


def multiplication(results: Results) -> Iterator[Item]:
    runs = designs(results)
    cycles = {size: float(run.counter("busy")) for size, run in runs.items()}
    comparable = {size: cycles[size] for size, run in runs.items() if is_the_papers_kp(run)}
    table = _compared("Cycles", cycles, {size: paper.claimed("kp", size) for size in comparable})
    yield Figure(
        "hecc-kp",
        "A scalar multiplication on each design",
        "Device cycles; the marks are the paper's Table 7.",
        table,
        Bars(x="Digit size", y="Cycles", colour="Multipliers", published="Paper"),
    )
    table = table.copy()
    table["Sum of the spans"] = [_sum_of_spans(run) for run in runs.values()]
    table["Core cycles with the driver"] = [int(run.row["cycles"]) for run in runs.values()]
    yield Table(
        "hecc-table7",
        "Table 7: a scalar multiplication",
        "Device cycles. Where group operations overlap, their spans add up to more than the whole.",
        table,
    )
    yield from _claims(results, "kp", comparable)
    fastest = min(cycles, key=lambda size: cycles[size])
    inverting = runs[fastest].counter("unit.inverter1") / cycles[fastest]
    agreement = (
        f" The designs are {between(table['Deviation (%)'].dropna())} from the paper's Table 7, "
        f"with {'one' if is_calibrated(results) else 'no'} calibrated constant."
        if comparable
        else ""
    )
    yield Finding(
        f"The fastest genus-2 coprocessor, with {in_words(fastest)}, takes {cycles[fastest]:,.0f} "
        f"cycles for a scalar multiplication, and its inverter works in {inverting:.0%} of them."
        f"{agreement}",
        headline=True,
    )


def _sum_of_spans(run: DeviceRun) -> int:
    spans = ("double_first", "double_after_double", "double_after_add", "add_after_double")
    return sum(run.counter(f"span.{span}.cycles") for span in spans)
