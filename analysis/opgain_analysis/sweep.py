"""The results of one sweep, as the report needs them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from opgain_analysis.axes import is_numeric, spread, varying
from opgain_analysis.errors import ReportError
from opgain_analysis.stats import summarise
from opgain_analysis.tables import read_manifest, read_table

GEOMETRIC_MEAN = "geometric mean"

_MEASURES = ("run", "cycles", "instructions", "ipc", "microseconds", "speedup", "baseline_run")
_NEEDED = (*_MEASURES, "workload", "machine", "core.mhz", "status", "verified", "flags")


@dataclass(frozen=True, eq=False)
class SweepResults:
    manifest: Mapping[str, Any]
    results: pd.DataFrame
    skipped: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "SweepResults":
        manifest, results = read_manifest(folder), read_table(folder, "results")
        if lacking := [name for name in (*_NEEDED, *manifest["axes"]) if name not in results]:
            raise ReportError(
                f"{folder / 'results.csv'} has no column '{lacking[0]}'; run the sweep again."
            )
        if wordy := [name for name in _MEASURES if len(results) and not is_numeric(results[name])]:
            raise ReportError(
                f"{folder / 'results.csv'} has text among the numbers of column '{wordy[0]}'; "
                "run the sweep again."
            )
        skipped = read_table(folder, "skipped") if manifest["skipped"] else pd.DataFrame()
        return cls(manifest, results if "seed" in results else results.assign(seed=None), skipped)

    @cached_property
    def axes(self) -> list[str]:
        """The columns that the experiment varies, without the seed."""
        named = dict.fromkeys(["workload", *self.manifest["axes"]])
        present = [axis for axis in named if axis in self.results]
        return [axis for axis in present if self.results[axis].nunique(dropna=False) > 1]

    @cached_property
    def finished(self) -> pd.DataFrame:
        """The runs that have figures, with a column `flagged`."""
        rows = self.results[self.results["status"] == "ok"]
        return rows.assign(flagged=rows["flags"].fillna("") != "")

    @property
    def seeds(self) -> int:
        return len(self.manifest["seeds"])

    @property
    def duration(self) -> str:
        """The column that measures speed: cycles compare only on one clock."""
        return "microseconds" if self.results["core.mhz"].nunique() > 1 else "cycles"

    @property
    def contrast(self) -> str | None:
        """The axis along which speed-ups are taken."""
        return next(
            (axis for axis in [*self.manifest["baseline"], "accel"] if axis in self.axes), None
        )

    @cached_property
    def speedups(self) -> pd.DataFrame:
        """The runs that have a speed-up, with a column `is_baseline`."""
        rows = self.finished[self.finished["speedup"].notna()]
        return rows.assign(is_baseline=(rows["baseline_run"] == rows["run"]).astype(bool))

    @cached_property
    def across_workloads(self) -> pd.DataFrame:
        """For each seed of each design that every workload ran, their speed-ups' geometric mean."""
        rows = self.speedups
        workloads = rows["workload"].nunique()
        if workloads < 2 or "workload" in self.manifest["baseline"]:
            return rows.iloc[:0]
        others = [axis for axis in self.axes if axis != "workload"]
        for axis in [*others, "seed"]:
            lacks_it = rows[axis].isna().groupby(rows["workload"]).transform("all")
            rows = spread(rows, axis, lacks_it)
        by = [*others, "seed"]
        means = summarise(rows, by, "speedup", "geometric").reset_index()
        marks = rows.groupby(by, sort=False, dropna=False).agg(
            flagged=("flagged", "any"), is_baseline=("is_baseline", "all")
        )
        means = means.assign(**{name: marks[name].to_numpy() for name in marks.columns})
        whole = means[means["count"] == workloads]
        return whole.assign(workload=GEOMETRIC_MEAN, speedup=whole["mean"]).drop(
            columns=["mean", "low", "high", "count"]
        )

    def speedups_to_plot(self) -> pd.DataFrame:
        """With the geometric means. The baseline is left out where that leaves no gap."""
        rows = pd.concat([self.speedups, self.across_workloads], ignore_index=True)
        baseline = [axis for axis in self.manifest["baseline"] if axis in self.axes]
        if (
            len(baseline) == 1
            and not is_numeric(rows[baseline[0]])
            and not rows["is_baseline"].all()
        ):
            return rows[~rows["is_baseline"]]
        return rows

    def points(self, rows: pd.DataFrame, value: str) -> tuple[pd.DataFrame, list[str]]:
        """A row for each point, with the mean and interval of `value`; and the axes that vary."""
        axes = [axis for axis in self.axes if rows[axis].nunique(dropna=False) > 1]
        by = axes or ["workload"]
        mean = summarise(rows, by, value, "geometric" if value == "speedup" else "arithmetic")
        flagged = rows.groupby(by, sort=False, dropna=False)["flagged"].any().to_numpy()
        return mean.reset_index().assign(flagged=flagged), axes

    @cached_property
    def independent_axes(self) -> list[str]:
        return varying(self.finished, self.axes)
