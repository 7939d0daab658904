"""The results of one sweep, as the report needs them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from opgain_analysis.axes import is_numeric, spread, varying
from opgain_analysis.integrity import checked, checked_further
from opgain_analysis.stats import summarise
from opgain_analysis.table_shape import TableShape
from opgain_analysis.tables import MEASURE, RATIOS, TOO_FAST, read_manifest, read_table
from opgain_analysis.wording import listed, settings

GEOMETRIC_MEAN = "geometric mean"


def without_too_fast(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~_is_too_fast(rows)]


def _is_too_fast(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["flags"].isin([cell for cell in rows["flags"].unique() if TOO_FAST in str(cell)])


@dataclass(frozen=True, eq=False)
class SweepResults:
    manifest: Mapping[str, Any]
    results: pd.DataFrame
    skipped: pd.DataFrame
    further: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The runs that narrow the break-evens. Nothing else rests on them."""

    @classmethod
    def read(cls, folder: Path, without: Collection[str] = ()) -> "SweepResults":
        """`without` are columns of `results.csv` to leave out."""
        manifest = read_manifest(folder)
        results = checked(read_table(folder, "results", without), manifest, folder / "results.csv")
        skipped = read_table(folder, "skipped") if manifest["skipped"] else pd.DataFrame()
        further, path = None, folder / "further.csv"
        if "further" in manifest and path.exists():
            further = checked_further(read_table(folder, "further"), manifest["further"], path)
        return cls.of(manifest, results, skipped, further)

    @classmethod
    def of(
        cls,
        manifest: Mapping[str, Any],
        results: pd.DataFrame,
        skipped: pd.DataFrame,
        further: pd.DataFrame | None = None,
    ) -> "SweepResults":
        seeded = results if "seed" in results else results.assign(seed=None)
        return cls(manifest, seeded, skipped, pd.DataFrame() if further is None else further)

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

    @cached_property
    def too_fast(self) -> "pd.Series[bool]":
        """Of each finished run."""
        return _is_too_fast(self.finished)

    @property
    def buildable(self) -> pd.DataFrame:
        """The finished runs that may win a verdict. It may be a copy, so it is not kept."""
        return self.finished[~self.too_fast]

    @cached_property
    def fpga_families(self) -> list[str]:
        """Those that `synthesis.fpga` names. With any, costs and the budget are in LUTs."""
        named = self.results.get("synthesis.fpga")
        return [] if named is None else list(named.dropna().unique())

    @cached_property
    def with_energy(self) -> pd.DataFrame:
        """The finished runs that measured it. In other sweeps, its columns are the user's."""
        rows = self.finished
        asked = rows[MEASURE].fillna(False).astype(bool) if MEASURE in rows else False
        return rows[(rows["cycles"] > 0) & asked]

    @property
    def has_energy(self) -> bool:
        return not self.with_energy.empty

    @property
    def seeds(self) -> int:
        return len(self.manifest["seeds"])

    @property
    def failed(self) -> int:
        return len(self.results) - len(self.finished)

    @property
    def derived(self) -> list[str]:
        """The columns of the experiment's `[columns]`."""
        return [name for name in self.manifest.get("derived", ()) if name in self.results]

    @cached_property
    def fixed_settings(self) -> dict[str, Any]:
        """What the experiment holds at one value: its parameters, and keys unlike the machine's.

        A folder that does not record the machine's own values gives every key that was set.
        """
        grids = self.manifest["experiment"].get("definition", ())
        machines = self.manifest.get("defaults", {}).values()
        fixed = {}
        for name in dict.fromkeys(name for grid in grids for name in grid):
            if name in ("workload", "machine", "seed") or name not in self.results:
                continue
            values = self.results[name].dropna().unique()
            if len(values) != 1 or self._is_set_for_some_variants(name):
                continue
            is_own = machines and all(machine.get(name) == values[0] for machine in machines)
            if not (is_own and "." in name):
                fixed[name] = values[0]
        return fixed

    def _is_set_for_some_variants(self, name: str) -> bool:
        """Whether it is a design's own key that other runs of the same `accel` leave unset."""
        if "accel" not in self.results or not name.startswith(("coprocessor.", "extension.")):
            return False
        is_set = self.results[name].notna()
        return bool(is_set.groupby(self.results["accel"]).nunique().gt(1).any())

    @cached_property
    def setting(self) -> str:
        """`of sort on my-core, with bus.latency = 40`: what a reader must know of all runs."""
        return self.setting_with({})

    def setting_with(self, held: Mapping[str, Any]) -> str:
        """Of those runs that have the `held` values too."""
        values = {**self.fixed_settings, **held}
        workloads, machines = (
            [values.pop(name)] if name in values else list(self.results[name].unique())
            for name in ("workload", "machine")
        )
        subject = [f"of {workloads[0]}"] if len(workloads) == 1 else []
        if workloads == [GEOMETRIC_MEAN]:
            subject = ["of all workloads, as a geometric mean,"]
        keys = listed(settings(values))
        return " ".join([*subject, f"on {listed(machines)}"]) + f", with {keys}" * bool(keys)

    @cached_property
    def baseline_name(self) -> str:
        baseline = self.manifest["baseline"]
        if self.duration != "cycles" and len(self._baseline_clocks) == 1:
            baseline = {**baseline, "core.mhz": self._baseline_clocks[0]}
        if name := self.name_of(baseline):
            rest = listed(
                settings({k: v for k, v in baseline.items() if k not in self.names[name]})
            )
            return name + f" with {rest}" * bool(rest)
        is_software = self.accel_names.get("none") == "software" or "design" not in self.results
        if baseline.get("accel") == "none" and is_software:
            rest = listed(settings({key: baseline[key] for key in baseline if key != "accel"}))
            return "software" + f" with {rest}" * bool(rest)
        return listed(settings(baseline))

    @property
    def names(self) -> Mapping[str, Mapping[str, Any]]:
        """The experiment's names for its designs, each with the values that mark it."""
        names: Mapping[str, Mapping[str, Any]] = self.manifest.get("names", {})
        return names

    @cached_property
    def shapes(self) -> dict[str, TableShape]:
        """The experiment's wishes, by the name of their table."""
        stored = self.manifest.get("shapes", {})
        return {name: TableShape(**shape) for name, shape in stored.items()}

    def name_of(self, values: Mapping[str, Any]) -> str | None:
        """The narrowest name that fits a design with these values, and with the fixed ones."""
        given = {**self.fixed_settings, **values}.items()
        fitting = [name for name, marks in self.names.items() if marks.items() <= given]
        return max(fitting, key=lambda name: len(self.names[name]), default=None)

    @cached_property
    def _baseline_clocks(self) -> list[float]:
        return list(self.speedups.loc[self.speedups["is_baseline"], "core.mhz"].unique())

    def usual(self, axis: str) -> Any:
        """The machine's own value or the parameter's default, or else the sweep's first."""
        defaults: Mapping[str, Any] = next(iter(self.manifest.get("defaults", {}).values()), {})
        return defaults[axis] if axis in defaults else self._first_values[axis]

    @cached_property
    def _first_values(self) -> dict[str, Any]:
        return {axis: self.results[axis].dropna().tolist()[0] for axis in self.axes}

    @cached_property
    def accel_names(self) -> dict[str, str]:
        """`FIR` for `fir`, and `software` for `none`."""
        if not {"accel", "design"} <= set(self.finished.columns):
            return {}
        pairs = self.finished[["accel", "design"]].dropna().drop_duplicates()
        stems = pairs["design"].str.replace(r" \(.*", "", regex=True).groupby(pairs["accel"])
        names = stems.first()[stems.nunique() == 1]
        usual = {str(accel): name for accel, name in names[~names.duplicated(keep=False)].items()}
        own = {str(accel): self.name_of({"accel": accel}) for accel in pairs["accel"].unique()}
        return usual | {accel: name for accel, name in own.items() if name}

    @cached_property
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
        return self.mean_over_workloads(self.speedups)

    def mean_over_workloads(self, rows: pd.DataFrame) -> pd.DataFrame:
        workloads = self.speedups["workload"].nunique()
        if workloads < 2 or rows.empty or "workload" in self.manifest["baseline"]:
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

    def with_means(self, rows: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
        """These columns of the runs beside their axes, and then the geometric means' rows."""
        both = [self.narrowed(one, columns) for one in (rows, self.across_workloads)]
        return pd.concat(both, ignore_index=True)

    def narrowed(self, rows: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
        """With what tells the runs apart. Each further column would slow every step on them."""
        kept = {"run", "workload", "seed", "flagged", "is_baseline", *self.axes, *columns}
        return rows[[name for name in rows.columns if name in kept]]

    def speedups_to_plot(self, columns: Iterable[str] = ()) -> pd.DataFrame:
        """With the geometric means. The baseline is left out where that leaves no gap."""
        rows = self.with_means(self.speedups, ["speedup", *columns])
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
        mean = summarise(rows, by, value, "geometric" if value in RATIOS else "arithmetic")
        flagged = rows.groupby(by, sort=False, dropna=False)["flagged"].any().to_numpy()
        return mean.reset_index().assign(flagged=flagged), axes

    @cached_property
    def independent_axes(self) -> list[str]:
        return varying(self.finished, self.axes)
