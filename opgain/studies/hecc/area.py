"""Table 8: area times time, and the registers that the schedules need."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Finding, Table
from opgain_analysis.wording import unsure

from opgain.curves.designs.hecc.microcode import hecc_firmware
from opgain.studies.base import Item, Measurement, Results
from opgain.studies.claims import published
from opgain.studies.device_runs import curve_of
from opgain.studies.hecc.designs import Designs, designs
from opgain.studies.tables import beside_paper, column
from opgain.studies.verdicts import doubt_of_least_product

_FITTED = "hecc.fitted.fixed-gates"


def _paper_products(runs: Designs, fitted: bool = True) -> "pd.Series[float]":
    """Gates as the paper's Table 1 counts them, times cycles, relative to the least."""
    field = curve_of(next(iter(runs.points.values()))).field
    m: int = field.m
    inverter, adder, squarer = 2 * (6 * m + (m - 1).bit_length()), m, m + field.middle[0] + 1
    fixed: float = published(_FITTED) if fitted else inverter + adder + squarer
    products = (fixed + 2 * m * runs.key("digit") * runs.key("multipliers")) * runs.counter("busy")
    return products / products.min()


def area_time(results: Results) -> Iterator[Item]:
    runs, buildable = designs(results), Designs(results["hecc-designs"])
    fitted, printed = _paper_products(runs), _paper_products(runs, fitted=False)
    whole = column(buildable.rows, "gates") * buildable.microseconds
    whole /= whole.min()
    yield Table(
        "hecc-table8",
        "Table 8: area times time",
        "Relative to the best design. The paper counts the gates of the field units alone, and "
        "cycles. The last two columns count the whole device, with registers, ports, microcode and "
        "interface, and its time at its own clock.",
        runs.table(
            beside_paper("Product", fitted, "hecc.area-time." + runs.ids)
            | {
                "With Table 1 as printed": printed,
                "Whole device (NAND2)": runs.rows["gates"],
                "Product for the whole device": whole,
            }
        ),
    )
    best = str(fitted.idxmin())
    cause = "The best designs are within a few percent of each other, as the schedules' errors are."
    note = (
        f"calibrated: the {published(_FITTED):,.0f} gates beside the multipliers were fitted to "
        f"Table 8{', and the cycle of register access to Table 7' * runs.is_calibrated}."
    )
    for key in ("digit", "multipliers"):
        yield Measurement(f"hecc.optimum.{key}", runs.key(key)[best], note, cause)
    doubt = doubt_of_least_product(buildable.rows, buildable.microseconds)
    yield Finding(
        f"Counting field units alone, as the paper does, the best area-time product has "
        f"{runs.in_words(best)}; with its Table 1 as printed, {runs.in_words(printed.idxmin())}. "
        f"Counting the whole device it has {runs.in_words(whole.idxmin())}, and the former's "
        f"product is {whole[best]:.2f} times that." + doubt,
        brief=f"Counting the whole device, the best area-time product has "
        f"{runs.in_words(whole.idxmin())}{unsure(doubt)}.",
    )


def registers(results: Results) -> Iterator[Item]:
    runs = designs(results)
    code = [hecc_firmware(curve_of(run).field, run).microcode for run in runs.points.values()]
    table = runs.table(
        {"Live": [one.most_live for one in code], "Allocated": [one.register_count for one in code]}
    )
    yield Table(
        "hecc-registers",
        "Registers",
        "In the microcode that each run executed, over every sequence of group operations and with "
        "the base divisor's four. One fixed allocation must suit all sequences, so it can need "
        "more registers than are ever live.",
        table,
    )
    live, best = table["Live"], str(_paper_products(runs).idxmin())
    cause = "The paper does not print its statement order, on which the values' lives depend."
    note = f"The allocation uses {table['Allocated'][best]}."
    yield Measurement("hecc.registers", live[best], note, cause)
    yield Finding(
        f"The designs have {live.min()} to {live.max()} live registers, and the one with the best "
        f"area-time product has {live[best]}. The paper has "
        f"{published('hecc.live-registers.fewest'):g} to {published('hecc.live-registers.most'):g}"
        f", and {published('hecc.registers'):g}."
    )
