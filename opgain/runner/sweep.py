"""Runs a whole experiment, and writes its output folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgain_analysis.answer.legal_values import number
from opgain_analysis.errors import ReportError
from opgain_analysis.memory import MANY_RUNS, give_back
from opgain_analysis.tables import ANSWER_TABLES, columns_of, parse_table

from opgain.base.errors import InputError, RunError
from opgain.base.keys import Value
from opgain.base.paths import shelter_matplotlib
from opgain.base.progress import progress_bar
from opgain.base.wording import listed
from opgain.execution.figures import StoredFigures
from opgain.execution.process import end_idle_processes
from opgain.experiment import Experiment, load_experiment
from opgain.model.columns import EXTENSION_UNUSED, FLAGS
from opgain.model.results import OK
from opgain.runner.budget import parse_budget
from opgain.runner.further import FurtherRunner, Origin
from opgain.runner.measure import SweepRunner
from opgain.runner.output.baselines import lend_baselines
from opgain.runner.output.collapse import collapse
from opgain.runner.output.folder import claimed, remove_stale_figures, write_folder
from opgain.runner.output.rows import Row, compare_with_baselines, make_row
from opgain.runner.output.tables import TABLES, Tables
from opgain.runner.output.written import Written
from opgain.runner.plan import Choice, describe

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client
    from opgain_analysis.answer.answer import Answer
    from opgain_analysis.content import Chapter
    from opgain_analysis.sweep import SweepResults

_MOST_REMARKS = 6


@dataclass(frozen=True)
class Sweep:
    """A finished sweep."""

    manifest: Mapping[str, Any] = field(repr=False)
    simulated: int
    stored: int
    """How many runs came from the store. Points that were joined in one row count once."""
    failures: tuple[str, ...]
    """For each failed run: its number, its place on the axes, and why."""
    skipped: tuple[str, ...]
    """For each reason why points were impossible: how many, the values they share, and why."""
    warnings: tuple[str, ...]
    exit_status: int
    """1 if a run failed, 2 if a program could not be built, else 0."""
    _tables: Written = field(repr=False)
    _opening: "Chapter | None" = field(default=None, repr=False)
    """As the report found it."""

    def table(self, name: str = "results") -> "pd.DataFrame":
        """As in the output folder: `results`, `regions`, `profiles`, `operations`, `skipped`,
        `rewrites`, `designs`, `lines`, `mix`, `stacks`.

        Or, with rows only if there is a baseline, `further`, `break-even`, `pareto` or `split`.
        With `energy.measure`, there are `energy`, `energy-break-even` and `energy-pareto`.
        """
        if name == "designs":
            return self.opening.exhibits[0].data.copy()
        if name in ANSWER_TABLES:
            return self._answer.table(name)
        if name not in TABLES:
            names = listed([*TABLES, "designs", *ANSWER_TABLES])
            raise InputError(f"There is no table '{name}'; choose {names}.")
        return parse_table(partial(self._tables.open, name), columns_of(name, self.manifest))

    @property
    def findings(self) -> tuple[str, ...]:
        """The short sentences that open the report, at most five."""
        return self.opening.headlines

    @property
    def details(self) -> tuple[str, ...]:
        """The longer sentences behind them, with every doubt."""
        return self.opening.details

    @cached_property
    def opening(self) -> "Chapter":
        """The report's table of designs and its sentences, with no other table or figure."""
        from opgain_analysis.opening import opening_chapter

        return self._opening or opening_chapter(self._answer)

    @cached_property
    def for_analysis(self) -> "SweepResults":
        """What the report would read from the output folder."""
        from opgain_analysis.sweep import SweepResults

        tables = map(self.table, ("results", "skipped", "further"))
        return SweepResults.of(self.manifest, *tables)

    @cached_property
    def _answer(self) -> "Answer":
        return self._new_answer()

    def _new_answer(self) -> "Answer":
        from opgain_analysis.answer.answer import Answer
        from opgain_analysis.idle_columns import idle_columns
        from opgain_analysis.sweep import SweepResults

        manifest, source = self.manifest, partial(self._tables.open, "results")
        results = parse_table(source, manifest["columns"], without=idle_columns(manifest))
        return Answer(SweepResults.of(manifest, results, *map(self.table, ("skipped", "further"))))


def run_sweep(
    experiment: Experiment | str | Path,
    *,
    output: str | Path | None = None,
    backend: str = "builtin",
    jobs: int | None = None,
    scheduler: "str | Client | None" = None,
    progress: bool = False,
    report: bool = True,
    force: bool = False,
    where: Callable[[Mapping[str, Value]], bool] | None = None,
    costs: str | Path | None = None,
    budget: float | str | None = None,
    break_evens: bool = True,
    tables: bool = False,
) -> Sweep:
    """Runs the points that the store lacks. A failed point is a row, not an exception.

    With `output` it writes that folder, and with `report` the figures and report too; `force`
    allows a folder that holds other results. `jobs` is the number of worker processes, and
    `scheduler` the address or client of a Dask cluster to use instead. `where` is given each
    point's values as the experiment states them, and says whether to run it. `costs` is a
    table of cell costs and synthesis results for the column `gates`. With a `budget`, in NAND2
    equivalents or with `synthesis.fpga` in LUTs, the findings name the fastest design that costs
    no more. Without `break_evens`, no further points are run to narrow them. With `tables`, the
    folder gets the report's `tables/` even without the report.
    """
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    gates = parse_budget(budget)
    if gates is not None and not experiment.baseline:
        raise InputError(
            "A budget is weighed against speed-ups, so the experiment needs a line such as "
            'baseline = { accel = "none" }.'
        )
    measurement = SweepRunner(experiment.override(costs=costs), backend, jobs, scheduler, where)
    with ExitStack() as stack:
        if output is not None:
            stack.enter_context(claimed(Path(output), experiment.name, backend, force))
        sweep, origins = _measure(measurement, progress, gates, break_evens)
        measurement.forget()
        _make_room(sweep)
        if origins:
            sweep = _narrowed(sweep, FurtherRunner(measurement, origins, where, progress))
            del origins
            _make_room(sweep)
        if output is not None:
            write_folder(Path(output), sweep._tables, sweep.manifest)
            stack.callback(remove_stale_figures, Path(output))
            if (report or tables) and len(sweep.failures) < sweep.manifest["runs"]:
                sweep = replace(sweep, _opening=_write_report(Path(output), report))
    return sweep


def sweep(
    experiment: Experiment | str | Path,
    *,
    output: str | Path | None = None,
    backend: str = "builtin",
    jobs: int | None = None,
    scheduler: "str | Client | None" = None,
    progress: bool = False,
    report: bool = True,
    force: bool = False,
    where: Callable[[Mapping[str, Value]], bool] | None = None,
    costs: str | Path | None = None,
    budget: float | str | None = None,
    break_evens: bool = True,
) -> "pd.DataFrame":
    """The results table of `run_sweep`: a row for each run."""
    return run_sweep(
        experiment,
        output=output,
        backend=backend,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        report=report,
        force=force,
        where=where,
        costs=costs,
        budget=budget,
        break_evens=break_evens and output is not None,  # this table does not show them
    ).table()


def _measure(
    measurement: SweepRunner, progress: bool, budget: float | None, break_evens: bool
) -> tuple[Sweep, list[Origin]]:
    """With what it takes to narrow the break-evens, if it may have any and they are wanted."""
    experiment = measurement.experiment
    measurement.synthesise(progress)
    rows = []
    with (
        progress_bar(experiment.name, progress) as show,
        closing(measurement.runs(progress)) as runs,
    ):
        show(0, experiment.size)
        for slot, point, run, stdout in runs:
            rows.append(make_row(slot, point, run, stdout, experiment.plugins))
            show(len(rows), experiment.size - measurement.dropped)
        show(len(rows), len(rows))
    rows.sort(key=lambda row: row.slot.number)
    rows = collapse(rows, measurement.slots, experiment.plugins, list(measurement.planner.keys))
    stored = sum(row.from_store for row in rows)
    simulated = sum(bool(row.program) for row in rows) - stored
    if experiment.baseline:
        lend_baselines(rows, measurement.slots, list(measurement.planner.keys), experiment.baseline)
        compare_with_baselines(rows, measurement.slots)
    tables = Tables(measurement, rows)
    manifest = {**tables.manifest(), "budget": budget}
    failures = tuple(_failures(rows, tables, manifest))
    sweep = Sweep(
        manifest,
        simulated,
        stored,
        failures,
        tuple(_skipped(measurement)),
        tuple(_warnings(experiment, rows, tables)),
        InputError.exit_status if measurement.build_error else int(bool(failures)),
        tables.written(),
    )
    narrows = break_evens and experiment.baseline and _has_a_scale(tables, manifest["axes"])
    return sweep, list(map(Origin.of, rows)) if narrows else []


def _has_a_scale(tables: Tables, axes: Iterable[str]) -> bool:
    """Spares a sweep that cannot break even the time to load pandas."""
    return any(
        sum(number(value) is not None for value in set(tables.column(axis))) > 1 for axis in axes
    )


def _make_room(sweep: Sweep) -> None:
    if sweep.manifest["runs"] >= MANY_RUNS:
        end_idle_processes()
        give_back(sweep.manifest["runs"])


def _narrowed(sweep: Sweep, runner: FurtherRunner) -> Sweep:
    further = runner.narrow(sweep._new_answer())
    if not (further.runs or further.impossible):
        return sweep
    tables = sweep._tables.with_further(further)
    manifest = {**sweep.manifest, "tables": tables.names, "further": further.manifest()}
    return replace(sweep, manifest=manifest, _tables=tables)


def _failures(rows: list[Row], tables: Tables, manifest: Mapping[str, Any]) -> Iterator[str]:
    names = manifest["axes"] + ["seed"] * (len(manifest["seeds"]) > 1)
    columns = {name: tables.column(name) for name in names} if manifest["failed"] else {}
    for index, row in enumerate(rows):
        if row.status != OK:
            place = describe({name: values[index] for name, values in columns.items()})
            yield f"Run {row.slot.number}{f' ({place})' if place else ''}: {row.status}"


def _skipped(measurement: SweepRunner) -> Iterator[str]:
    experiment = measurement.experiment
    swept = [name for name in experiment.columns if experiment.sweeps(name)]
    by_reason: dict[str, list[Choice]] = {}
    for choice, reason in measurement.skipped:
        by_reason.setdefault(reason, []).append(choice)
    for reason, (first, *others) in by_reason.items():
        shared = {
            name: first.get(name)
            for name in swept
            if all(other.get(name) == first.get(name) for other in others)
        }
        count = f"{len(others) + 1} points" if others else "1 point"
        yield f"{count}{f' ({describe(shared)})' if shared else ''}: {reason}"


def _warnings(experiment: Experiment, rows: list[Row], tables: Tables) -> Iterator[str]:
    for name in experiment.columns:
        if rows and all(value is None for value in tables.column(name)):
            yield f"{name} applies to no point, so it changed nothing."
    for name in tables.empty_derived_columns():
        yield f"columns.{name} is empty in every row: it needs what no run has, or divides by zero."
    flags = Counter(flag for row in rows for flag in row.flags)
    for plugin in experiment.plugins.added if rows and not flags[EXTENSION_UNUSED] else ():
        if all(row.regions and plugin.name in row.idle for row in rows):  # unknown for a failed run
            yield f"No run used {plugin.name}, so no gain comes from it."
    remarks = Counter(one for row in rows if row.rewriting for one in row.rewriting.remarks())
    for remark, count in remarks.most_common(_MOST_REMARKS):
        yield f"rewrite, in {count} of {len(rows)} runs: {remark}."
    for flag, count in flags.items():
        yield f"{count} of {len(rows)} runs flagged {flag}: {FLAGS[flag]}."


def _write_report(folder: Path, whole: bool) -> "Chapter":
    shelter_matplotlib()
    from opgain_analysis.drawers import Drawers
    from opgain_analysis.report import write_sweep

    try:
        with Drawers(archive=StoredFigures()) as drawers:
            return write_sweep(folder, with_page=whole, drawers=drawers)
    except ReportError as error:
        raise InputError(f"{error} The tables are in {folder}.") from None
    except OSError as error:
        raise RunError(
            f"{folder}: the tables are written, but not the report ({error.strerror}); "
            "mend that and run `opgain report` on the folder."
        ) from None
