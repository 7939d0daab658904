"""What RISC-V's ratified extensions gain on SHA-256 and AES, and for how many gates.

Its programs lie beside the extensions, in `extensions/zknh/` and `extensions/zkne/`.
"""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Table
from opgain_analysis.wording import listed

from opgain.devices.ibex import core_with
from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, MissingError, Results, Study

_ALGORITHMS = {"crypto-sha256": "SHA-256", "crypto-aes": "AES-128"}
_CORES = {True: "with Zba and Zbb", False: "without Zba and Zbb"}
_PER_BYTE, _SPEEDUP, _SHARE = "Cycles per byte", "Speed-up", "Percent of the core"


def _rows(results: Results) -> pd.DataFrame:
    runs = pd.concat(results[name].assign(Algorithm=title) for name, title in _ALGORITHMS.items())
    runs = runs[runs["speedup"].notna() & runs["gates"].notna()].reset_index()
    if runs["gates"].eq(0).all():
        raise MissingError("no extension has both a speed-up and a cost")
    # Ibex's record is of that core alone, in the default cells.
    is_ibex = runs["machine"].eq("ibex") & ("synthesis.liberty" not in results.question.settings)
    core = runs["core.bitmanip"].map(lambda has: core_with(has).gates).where(is_ibex)
    return pd.DataFrame(
        {
            "Algorithm": runs["Algorithm"],
            "Core": runs["machine"] + " " + runs["core.bitmanip"].map(_CORES),
            "Design": runs["design"],
            _PER_BYTE: runs["cycles_per_byte"],
            _SPEEDUP: runs["speedup"],
            "Gates": runs["gates"].round().astype(int),
            _SHARE: 100 * runs["gates"] / core,
        }
    )


def _gains(rows: pd.DataFrame) -> Iterator[str]:
    for _, row in rows.sort_values(_SPEEDUP, ascending=False).iterrows():
        share = f", {row[_SHARE]:.1f}% of the core" if pd.notna(row[_SHARE]) else ""
        yield (
            f"{row['Design']} takes {row[_PER_BYTE]:.1f} "
            f"({row[_SPEEDUP]:.2f}× for {row['Gates']:,} gates{share})"
        )


def gains_and_gates(results: Results) -> Iterator[Item]:
    rows = _rows(results)
    for (algorithm, core), group in rows.groupby(["Algorithm", "Core"], sort=False):
        software, extended = group[group["Gates"] == 0], group[group["Gates"] > 0]
        if not (software.empty or extended.empty):
            best = extended.iloc[int(extended[_SPEEDUP].argmax())]
            yield Finding(
                f"On {core}, {algorithm} takes {software[_PER_BYTE].iloc[0]:.1f} cycles a byte in "
                f"software; {listed(_gains(extended), 'and')}.",
                brief=f"On {core}, {best['Design']} makes {algorithm} {best[_SPEEDUP]:.2f} times "
                f"as fast, for {best['Gates']:,} gates.",
            )
    for name, algorithm in _ALGORITHMS.items():
        yield Figure(
            name,
            f"{algorithm} with the standard extensions",
            "Cycles per byte of a message of 1 KiB, without any block of padding or key schedule. "
            "A design has a bar for each core that it ran on.",
            rows[rows["Algorithm"] == algorithm],
            Bars(x="Design", y=_PER_BYTE, colour="Core"),
        )
    yield Table(
        "crypto-gates",
        "Each extension's gain and gates",
        "A speed-up is over software on the same core. Gates are the NAND2 equivalents of the "
        "whole extension, so Zknh's include SHA-512, less the instructions that the core has "
        "anyway. They leave out the core's decoder and its choice among the units' results.",
        rows.round({_PER_BYTE: 1, _SPEEDUP: 2, _SHARE: 1}),
    )


STUDY = Study(
    "crypto",
    "SHA-256 and AES with RISC-V's standard extensions",
    "What Zknh, Zkne and Zbkb gain on a small core, and what they cost. In software, SHA-256 is "
    "unrolled and uses Zbb's rotations where the core has them, and AES looks up four tables of "
    "1 KiB.",
    tuple(_ALGORITHMS),
    (
        gains_and_gates,
        at_a_glance("crypto-sha256"),
    ),
    concerns=lambda question: set(question.params) <= {"opt", "seed"},
)
