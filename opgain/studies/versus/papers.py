"""Our areas and clocks beside those that the papers measured on FPGAs.

A slice is no number of gates, so only the growth from a paper's smallest design is compared.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd
from opgain_analysis.content import Finding, Table

from opgain.studies.base import Item, Results, Where, select
from opgain.studies.hybrid.designs import SYNTHESIS

EXPERIMENT = "versus-ecc-papers"


class Built(NamedTuple):
    name: str
    where: Where
    area: float
    mhz: float | None
    """None where the paper gives the board's clock, and not the design's limit."""


def _malus(curve: str, slices: Mapping[int, int]) -> list[Built]:
    return [
        Built(
            f"units {n}",
            {"accel": "malu", "curve": curve, "coprocessor.malu.units": n},
            area,
            100.0,
        )
        for n, area in slices.items()
    ]


def _hybrids(family: str) -> list[Built]:
    return [
        Built(
            f"digit {size.digit}",
            {"curve": f"{family}-163", "coprocessor.hybrid.digit": size.digit},
            built.slices,
            built.mhz,
        )
        for size, built in SYNTHESIS.items()
        if (size.family, size.m) == (family, 163)
    ]


# Ernst's section 5.2 gives percent of an AT94K40, and the others' Tables 3 give slices.
_SERIES = {
    "Ernst, 113 bits": [
        Built("the 32-bit CKM", {"accel": "ckm"}, 53, None),
        Built("the FFCP", {"accel": "ffcp"}, 96, None),
    ],
    "Sakiyama, genus 2": _malus("genus2-83", {1: 2446, 2: 4749, 3: 6586}),
    "Sakiyama, B-163": _malus("B-163", {1: 4749, 2: 8450}),
    "Hybrid-double, Edwards": _hybrids("edwards"),
    "Hybrid-double, Hessian": _hybrids("hessian"),
}


def _rows(series: str, built: list[Built], runs: pd.DataFrame) -> pd.DataFrame:
    ours = pd.DataFrame(select(runs, one.where).iloc[0] for one in built).reset_index(drop=True)
    areas, clocks = (
        pd.Series(values, dtype=float)
        for values in ([one.area for one in built], [one.mhz for one in built])
    )
    mhz = 1000 / ours["nanoseconds"]
    return pd.DataFrame(
        {
            "Paper": series,
            "Design": [one.name for one in built],
            "Its area": areas.astype(int),
            "Our gates": ours["gates"].round().astype(int),
            "Synthesised (%)": (100 * ours["synthesised_share"]).round().astype(int),
            "Its growth": (areas / areas[0]).round(2),
            "Our growth": (ours["gates"] / ours["gates"][0]).round(2),
            "Its MHz": clocks,
            "Our MHz": mhz.round(),
            "Its change of clock": (clocks / clocks[0]).round(2),
            "Our change of clock": (mhz / mhz[0]).round(2),
        }
    )


def _trend(rows: pd.DataFrame) -> str:
    first, last = rows.iloc[0], rows.iloc[-1]
    text = (
        f"{first['Paper']}, from {first['Design']} to {last['Design']}: area × "
        f"{last['Our growth']:.2f} against the paper's {last['Its growth']:.2f}"
    )
    if pd.notna(last["Its MHz"]):
        ours, theirs = last["Our change of clock"], last["Its change of clock"]
        text += f", and clock × {ours:.2f} against {theirs:.2f}"
    return text + "."


def against_the_papers(results: Results) -> Iterator[Item]:
    tables = [_rows(series, built, results[EXPERIMENT]) for series, built in _SERIES.items()]
    yield Finding(f"Trends beside the papers' FPGA results. {' '.join(map(_trend, tables))}")
    yield Table(
        EXPERIMENT,
        "Area and clock beside the papers' own",
        "The papers' areas are FPGA slices, and Ernst's are percent of his FPGA, so only growth "
        "from the first row of each series compares. Their clocks are of whole processors with "
        "their wires, and ours of the synthesised parts without. Ernst gives only his board's "
        "clock, Sakiyama gives 100.0 MHz for every size, and the HECC paper built no hardware. No "
        "constant was fitted to these tables.",
        pd.concat(tables, ignore_index=True),
    )
