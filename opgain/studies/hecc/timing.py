"""Tables 2 to 7: the cycles of the group operations and of a whole multiplication."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Table

from opgain.studies.base import Item, Measurement, Results
from opgain.studies.hecc.designs import Designs, designs
from opgain.studies.tables import DEVIATION, beside_paper, between, claims_among, paper

_CALIBRATED = "calibrated: the cycle of register access in every operation was fitted to Table 7."
_ORDER = (
    "The paper prints neither its statement order nor its register timing, and an "
    "as-soon-as-possible schedule depends on both."
)
_SPANS = ("double_first", "double_after_double", "double_after_add", "add_after_double")


def _compared(runs: Designs, span: str, figure: str, what: str = "cycles") -> pd.DataFrame:
    ids = f"hecc.{figure}." + runs.ids
    return runs.table(beside_paper(what.title(), runs.per_span(span, what), ids))


def _claims(runs: Designs, ids: "pd.Series[str]", table: pd.DataFrame) -> Iterator[Measurement]:
    return claims_among(ids, table["Cycles"], _CALIBRATED * runs.is_calibrated, _ORDER)


def _range(cycles: "pd.Series[float]") -> str:
    return f"{cycles.min():,.0f} to {cycles.max():,.0f} cycles"


def addition(results: Results) -> Iterator[Item]:
    runs = designs(results)
    table = _compared(runs, "add_after_double", "add")
    yield Table(
        "hecc-table2",
        "Table 2: a group addition",
        "Device cycles from its first start to its last write, as the device executed it.",
        table,
    )
    yield from _claims(runs, "hecc.add." + runs.ids, table)
    yield Finding(
        f"An addition takes {_range(table['Cycles'])}, {between(table[DEVIATION])} from the "
        "paper's Table 2."
    )


def doubling(results: Results) -> Iterator[Item]:
    runs = designs(results)
    again = _compared(runs, "double_after_double", "double")
    after_addition = _compared(runs, "double_after_add", "double-after-add")
    yield Table(
        "hecc-table3",
        "Table 3: a group doubling",
        "Device cycles. A doubling that starts in the gaps of an addition counts from that start.",
        pd.concat({"doubling": again, "addition": after_addition}, names=["After"]).reset_index(0),
    )
    yield from _claims(runs, "hecc.double." + runs.ids, again)
    yield Finding(
        f"A doubling after a doubling is {between(again[DEVIATION])} from Table 3, and after an "
        f"addition {between(after_addition[DEVIATION])}."
    )


def overlap(results: Results) -> Iterator[Item]:
    table = _compared(designs(results), "double_after_add", "overlap", "overlap")
    yield Table(
        "hecc-table4",
        "Table 4: overlap of a doubling with the addition before it",
        "Device cycles from the doubling's first start to the addition's last write.",
        table,
    )
    yield Finding(
        f"A doubling overlaps the addition before it by {_range(table['Overlap'])}, "
        f"{between(table[DEVIATION])} from Table 4. Any overlap depends on a statement order that "
        "the paper does not print."
    )


def utilisation(results: Results) -> Iterator[Item]:
    runs = designs(results)
    count, busy = runs.key("multipliers"), runs.counter("busy")
    for number, what, kind in (
        (5, "an addition", "add"),
        (6, "a doubling after a doubling", "double"),
    ):
        span, columns = f"{kind}_after_double", {}
        for unit in range(1, count.max() + 1):
            share = runs.per_span(span, f"multiplier{unit}") / runs.per_span(span)
            columns[f"Unit {unit} (%)"] = (100 * share).round(1).where(count >= unit)
            columns[f"Paper {unit} (%)"] = paper(f"hecc.use-in-{kind}.unit{unit}." + runs.ids)
        yield Table(
            f"hecc-table{number}",
            f"Table {number}: use of the multipliers in {what}",
            "Each multiplier's working cycles, without register access, as a share of the span.",
            runs.table(columns),
        )
    with_three = runs.ids[count == 4].str.replace("mul4", "mul3").map(busy)
    if with_three.notna().any():
        saved = 100 * (1 - busy / with_three).max()
        yield Finding(f"A fourth multiplier saves at most {saved:.1f}% of a multiplication.")


def multiplication(results: Results) -> Iterator[Item]:
    runs = designs(results)
    further = {
        "Sum of the spans": sum(runs.counter(f"span.{span}.cycles") for span in _SPANS),
        "Core cycles with the driver": runs.rows["cycles"],
    }
    table = runs.table(beside_paper("Cycles", runs.counter("busy"), runs.kp_ids) | further)
    yield Figure(
        "hecc-kp",
        "A scalar multiplication on each design",
        "Device cycles; the marks are the paper's Table 7.",
        table,
        Bars(x="Digit size", y="Cycles", colour="Multipliers", published="Paper"),
    )
    yield Table(
        "hecc-table7",
        "Table 7: a scalar multiplication",
        "Device cycles. Where group operations overlap, their spans add up to more than the whole.",
        table,
    )
    yield from _claims(runs, runs.kp_ids, table)
    if table["Paper"].notna().any():
        yield Finding(
            f"The genus-2 coprocessors' cycles are {between(table[DEVIATION])} from the paper's "
            f"Table 7, with {'one' if runs.is_calibrated else 'no'} calibrated constant.",
            headline=True,
        )


def fastest(results: Results) -> Iterator[Item]:
    runs = Designs(results["hecc-designs"])
    best = str(runs.microseconds.idxmin())
    cycles = runs.counter("busy")[best]
    yield Finding(
        f"The fastest genus-2 coprocessor, with {runs.in_words(best)}, takes {cycles:,} cycles "
        f"({runs.microseconds[best]:,.0f} µs) for a scalar multiplication, and its inverter works "
        f"in {runs.counter('unit.inverter1')[best] / cycles:.0%} of them.",
        brief=f"The fastest genus-2 coprocessor has {runs.in_words(best)}, and takes "
        f"{cycles:,} cycles without its driver.",
    )
