"""Refuses a table that is no longer what its sweep wrote.

A spreadsheet may have saved it again, with its rows in another order and fewer digits. That passes.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from opgain_analysis.axes import is_numeric
from opgain_analysis.cells import cells_of
from opgain_analysis.checksum import agrees, checksum
from opgain_analysis.errors import ReportError
from opgain_analysis.tables import MEASURE
from opgain_analysis.wording import counted, exact

_MEASURES = ("run", "cycles", "instructions", "ipc", "microseconds", "speedup", "baseline_run")
_NEEDED = (*_MEASURES, "workload", "machine", "core.mhz", "status", "verified", "flags")
_TOLERANCE = 1e-6
_ENERGY = ("nanojoules", "milliwatts", "energy_delay", "energy_gain")
_ENERGY_TOLERANCE = 1e-3  # the shortest runs have few digits of nanojoules


def _present(results: pd.DataFrame, names: Iterable[str]) -> Iterator[str]:
    respelt = {str(heading).strip().lower(): heading for heading in results}
    for name in (name for name in names if name not in results):
        if heading := respelt.get(name.lower()):
            yield f"has the heading {heading!r} in place of '{name}'"
        else:
            yield f"has no column '{name}' in its first row"


def _numbers(results: pd.DataFrame, manifest: Mapping[str, Any]) -> Iterator[str]:
    counts = ["run", "cycles", "instructions", "baseline_run", *manifest.get("counters", ())]
    for name in (*_MEASURES, "core.mhz", "gates", "lut_cost", *counts):
        if name not in results or results[name].isna().all():
            continue
        cells = results[name].dropna()
        numbers = pd.to_numeric(cells, errors="coerce")
        if not is_numeric(cells):
            odd = [*cells[numbers.isna()], cells.iloc[0]][0]
            yield f"has text among the numbers of column '{name}' ({str(odd)[:40]!r})"
        elif name in counts and (broken := numbers[numbers % 1 != 0]).size:
            yield (
                f"has {broken.iloc[0]} in column '{name}', which holds whole numbers; a "
                "spreadsheet may have put a point between the thousands"
            )


def _rows(results: pd.DataFrame, manifest: Mapping[str, Any]) -> Iterator[str]:
    runs = results["run"]
    if (doubled := runs[runs.duplicated()]).size:
        yield f"has run {exact(doubled.iloc[0])} more than once"
    if sorted(runs) != list(range(1, manifest["runs"] + 1)):
        yield (
            f"has {counted(len(runs), 'row')}, which are not the runs 1 to {manifest['runs']:,} "
            "of its manifest; it was cut off, or rows were removed or added"
        )
    failed = int(results["status"].ne("ok").sum())
    if failed != manifest["failed"] or results["status"].isna().any():
        yield f"has {counted(failed, 'failed run')}, and its manifest {manifest['failed']:,}"


def _figures(results: pd.DataFrame, manifest: Mapping[str, Any]) -> Iterator[str]:
    """A row's figures follow from each other, which protects folders without checksums too."""
    rows = results.loc[results["status"] == "ok", [*_MEASURES, "core.mhz"]].astype(float)
    baselines = rows["baseline_run"].map(rows.set_index("run")["microseconds"])
    timed = rows["cycles"] != 0
    for name, expected, origin in (
        ("microseconds", rows["cycles"] / rows["core.mhz"], "cycles and core.mhz"),
        ("ipc", rows["instructions"] / rows["cycles"], "instructions and cycles"),
        ("speedup", baselines / rows["microseconds"], "baseline's time"),
    ):
        same = np.isclose(rows[name], expected, _TOLERANCE, 1e-9, equal_nan=name == "speedup")
        wrong = rows[~same & timed & ((baselines != 0) | (name != "speedup"))]
        if not wrong.empty:
            yield (
                f"was changed: the {name} of run {exact(wrong['run'].iloc[0])} does not follow "
                f"from its {origin}"
            )


def _energies(results: pd.DataFrame, manifest: Mapping[str, Any]) -> Iterator[str]:
    if MEASURE not in results or not results[MEASURE].any():
        return
    yield from _present(results, _ENERGY)
    rows = results[[*_ENERGY, "run", "baseline_run", "microseconds"]]
    rows = rows.apply(pd.to_numeric, errors="coerce").astype(float)
    energy, time = rows["nanojoules"], rows["microseconds"]
    baselines = rows["baseline_run"].map(rows.set_index("run")["nanojoules"])
    for name, expected in (
        ("milliwatts", energy / time),
        ("energy_delay", energy * time),
        ("energy_gain", baselines / energy),
    ):
        same = np.isclose(rows[name], expected, _ENERGY_TOLERANCE, equal_nan=True)
        if not (wrong := rows[~same & (energy * time * baselines.fillna(1) > 0)]).empty:
            run = exact(wrong["run"].iloc[0])
            yield f"was changed: the {name} of run {run} does not follow from its nanojoules"


def _checksums(results: pd.DataFrame, manifest: Mapping[str, Any]) -> Iterator[str]:
    ordered = results.sort_values("run")
    for name, recorded in manifest.get("checksums", {}).items():
        if not agrees(checksum(cells_of(ordered[name])), recorded, len(ordered)):
            yield f"was changed: its column '{name}' does not match the manifest's checksum"


def checked(results: pd.DataFrame, manifest: Mapping[str, Any], path: Path) -> pd.DataFrame:
    """The rows in the order of their runs."""
    needed = (*_NEEDED, *manifest["axes"], *manifest.get("checksums", ()))
    checks = (
        check(results, manifest) for check in (_numbers, _rows, _figures, _energies, _checksums)
    )
    return _passed(results, chain(_present(results, needed), *checks), path)


def checked_further(
    further: pd.DataFrame, described: Mapping[str, Any], path: Path
) -> pd.DataFrame:
    """`described` is the manifest's part on them, which has a checksum for every column."""
    checks = (check(further, described) for check in (_numbers, _rows, _checksums))
    return _passed(further, chain(_present(further, described["columns"]), *checks), path)


def _passed(runs: pd.DataFrame, faults: Iterable[str], path: Path) -> pd.DataFrame:
    for fault in faults:
        raise ReportError(f"{path} {fault}. Run the sweep again; stored runs are not repeated.")
    return runs.sort_values("run", ignore_index=True)


def check_claims(claims: pd.DataFrame, manifest: Mapping[str, Any], path: Path) -> None:
    figures = ["measured", "low", "high"]
    is_whole = {"id", "published", "verdict", "note", *figures} <= set(claims.columns)
    is_whole = is_whole and sorted(claims["id"].fillna("")) == sorted(manifest.get("claims", ()))
    if is_whole:
        measured, low, high = (pd.to_numeric(claims[name], errors="coerce") for name in figures)
        inside = measured.between(low - abs(low) * _TOLERANCE, high + abs(high) * _TOLERANCE)
        is_whole = bool((inside | claims["verdict"].ne("agrees")).all())
        is_whole &= bool((~measured.between(low, high) | claims["verdict"].eq("agrees")).all())
    if not is_whole:
        raise ReportError(f"{path} does not match its manifest; run `opgain reproduce` again.")
