"""Runs experiments on the built-in simulator and on gem5, and sets their results side by side."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from opgain.backends.gem5.backend import reads_key
from opgain.base.progress import progress_bar
from opgain.experiment import Experiment
from opgain.model.columns import CHANCE
from opgain.model.results import OK
from opgain.runner.measure import SweepRunner
from opgain.runner.plan import describe

POINT = ["experiment", "point"]
"""The columns that name a point."""
_SIDES = ("builtin", "gem5")
_FIGURES = ("cycles", "instructions", "total_instructions", "speedup", "host_seconds")
_REFUSED = "gem5 cannot model this machine"
_MUST_MATCH = {
    "program": "the programs differ",
    "answer": "the answers differ",
    "instructions": "the instruction counts differ",
    "total_instructions": "the instruction counts differ",
}


@dataclass(frozen=True, eq=False)
class Agreement:
    """Errors are the built-in simulator's, in percent of gem5's figure."""

    builtin: pd.DataFrame = field(repr=False)
    """A row for each run: its point, machine keys, hashes of program and answer, and figures."""
    gem5: pd.DataFrame = field(repr=False)
    is_recorded: bool = False
    """Whether gem5's runs are the shipped ones, whose host times are another computer's."""
    outdated: Sequence[str] = ()
    """What has changed since the shipped ones were measured."""

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each point. Its `status` is `ok`, or says why it cannot be compared."""
        pairs = self.builtin.merge(self.gem5, "left", POINT, suffixes=("_builtin", "_gem5"))
        table = pairs[POINT].assign(
            workload=pairs["workload_builtin"],
            order=pairs["core.order_builtin"],
            status=pairs.apply(self._status, axis=1),
            chance=self.builtin["chance"].to_numpy(bool),
        )
        is_ok = table["status"] == OK
        for figure in ("instructions", "cycles", "speedup", "host_seconds"):
            for side in _SIDES:
                table[f"{side}_{figure}"] = pairs[f"{figure}_{side}"]
        for figure in ("cycles", "speedup"):
            ours, theirs = (table[f"{side}_{figure}"].astype(float) for side in _SIDES)
            table[f"{figure}_error"] = (100 * (ours / theirs - 1)).where(is_ok & (theirs > 0))
        return table

    @property
    def failures(self) -> list[str]:
        """The points that failed, or on which the back ends contradict each other."""
        rows = self.points[~self.points["status"].isin([OK, _REFUSED])]
        stale = [f"{name} has changed since gem5 was measured." for name in self.outdated]
        return [*stale, *(rows["point"] + ": " + rows["status"])]

    @property
    def refused(self) -> int:
        return int((self.points["status"] == _REFUSED).sum())

    @property
    def speed_ratio(self) -> float | None:
        """gem5's processor time over the built-in simulator's."""
        rows = self.points[self.points["status"] == OK]
        ours = rows["builtin_host_seconds"].sum()
        return None if self.is_recorded or not ours else rows["gem5_host_seconds"].sum() / ours

    def _status(self, pair: "pd.Series[str]") -> str:
        if pd.isna(pair["status_gem5"]):
            return "no measurement is recorded" if self.is_recorded else _REFUSED
        for side in _SIDES:
            if pair[f"status_{side}"] != OK:
                return f"on {side}: {pair[f'status_{side}']}"
        for column, fault in _MUST_MATCH.items():
            if pair[f"{column}_builtin"] != pair[f"{column}_gem5"]:
                return fault
        for key in self.gem5.columns.union(self.builtin.columns):
            if "." not in key or not reads_key(key):
                continue
            if key in pair:  # only one side has it
                differs = pd.notna(pair[key])
            else:
                differs = len({str(pair[f"{key}_{side}"]) for side in _SIDES}) > 1
            if differs:
                return f"the machines differ in {key}"
        return OK


def compare_backends(
    experiments: Iterable[Experiment], *, jobs: int | None = None, progress: bool = False
) -> Agreement:
    """The machine `gem5` stands in for `xscale`, and for no machine at all."""
    chosen = [_on_shared_machine(experiment) for experiment in experiments]
    gem5 = measure(chosen, "gem5", jobs, progress)
    unread = [key for key in gem5.columns if "." in key and not reads_key(key)]
    gem5 = gem5.drop(columns=[*unread, "chance"], errors="ignore")  # a flag of our own model
    return Agreement(measure(chosen, "builtin", jobs, progress), gem5)


def _on_shared_machine(experiment: Experiment) -> Experiment:
    def shared(machine: object) -> str:
        return "gem5" if str(machine).lower() == "xscale" else str(machine)

    grids = tuple(
        {**grid, "machine": tuple(dict.fromkeys(map(shared, grid.get("machine", ("gem5",)))))}
        for grid in experiment.grids
    )
    baseline = {
        name: shared(value) if name == "machine" else value
        for name, value in experiment.baseline.items()
    }
    return replace(experiment, grids=grids, baseline=baseline)


def measure(
    experiments: Sequence[Experiment], backend: str, jobs: int | None, progress: bool
) -> pd.DataFrame:
    rows = [row for one in experiments for row in _measure_one(one, backend, jobs, progress)]
    return pd.DataFrame(rows).convert_dtypes().round({"host_seconds": 6})


def _measure_one(
    experiment: Experiment, backend: str, jobs: int | None, progress: bool
) -> list[dict[str, object]]:
    measurement = SweepRunner(experiment, backend, jobs)
    axes = ["workload", *(name for name in experiment.columns if experiment.sweeps(name))]
    rows: dict[Hashable, dict[str, object]] = {}
    times: dict[Hashable, float] = {}
    label = f"{experiment.name} on {backend}"
    with progress_bar(label, progress) as show, closing(measurement.runs()) as runs:
        for _, point, run, stdout in runs:
            values = {**run.params, **run.machine}
            values |= {"workload": run.workload, "machine": run.machine_name}
            rows[point.identity] = row = {
                "experiment": experiment.name,
                "point": describe({name: values.get(name) for name in axes}),
                "workload": run.workload,
                "status": run.status,
                "chance": CHANCE in run.flags,
                **dict.fromkeys(_FIGURES),
                "program": run.program,
                "answer": hashlib.sha256(stdout).hexdigest()[:16],
                **run.machine,
            }
            if run.status == OK:
                row |= {name: getattr(run, name) for name in _FIGURES if name != "speedup"}
                times[point.identity] = run.microseconds
            show(len(rows), experiment.size - measurement.dropped)

    for identity, slot in measurement.slots.items():
        baselines = [times[other] for other in slot.baselines if other in times]
        if baselines and identity not in slot.baselines and times.get(identity):
            rows[identity]["speedup"] = baselines[0] / times[identity]
    return [rows[identity] for identity in measurement.slots]
