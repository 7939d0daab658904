"""Runs studies into one output folder, with one report and one table of claims."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
from opgain_analysis.chapters import write_chapters
from opgain_analysis.content import Chapter
from opgain_analysis.drawers import Drawers
from opgain_analysis.report import prepare_chapter, write_csv, write_report
from opgain_analysis.tables import MANIFEST

from opgain.base.errors import InputError, RunError
from opgain.devices.cost_table import load_cost_table
from opgain.execution.figures import StoredFigures
from opgain.experiment import Experiment
from opgain.plugins.loading import sharing_plugins
from opgain.runner.measure import worker_count
from opgain.runner.output.folder import claimed, report_tables
from opgain.runner.sweep import Sweep, run_sweep
from opgain.studies.base import Question, Study
from opgain.studies.claims import all_claims
from opgain.studies.conduct import Conducted, apply_question, conduct
from opgain.studies.overview import NAME as OVERVIEW
from opgain.studies.overview import with_opening
from opgain.studies.second_core import Task, from_both_ends

if TYPE_CHECKING:
    from distributed import Client

_OWNER = "reproduce"
_DRAWING_NICENESS = 8  # figures fill the gaps that the sweeps leave on the cores


@dataclass(frozen=True, eq=False)
class Reproduction:
    """What `reproduce` found. The output folder holds all of it, and more."""

    report: Path
    claims: pd.DataFrame = field(repr=False)
    """As `claims.csv`."""
    results: pd.DataFrame = field(repr=False)
    """As `results.csv`: every run, with the name of its `experiment`."""
    findings: Mapping[str, tuple[str, ...]] = field(repr=False)
    """By study, its short findings, at most five."""
    warnings: tuple[str, ...]
    failures: tuple[str, ...]
    simulated: int
    stored: int
    exit_status: int
    """1 if a run failed, 2 if a program could not be built, else 0. A claim may differ."""
    details: Mapping[str, tuple[str, ...]] = field(repr=False)
    """By study, its longer sentences, with every doubt."""
    openings: tuple[Chapter, ...] = field(repr=False)
    """What the terminal shows: the overview, or else each study."""


class _Counted(NamedTuple):
    """What the report needs of a sweep."""

    manifest: Mapping[str, Any]
    failures: tuple[str, ...]
    simulated: int
    stored: int
    exit_status: int


class _Done(NamedTuple):
    """A study without its sweeps' further tables, which take much room."""

    chapter: Chapter
    claims: pd.DataFrame
    sweeps: Mapping[str, _Counted]
    tables: Mapping[str, pd.DataFrame]

    @staticmethod
    def of(study: Conducted) -> "_Done":
        sweeps = {
            name: _Counted(one.manifest, one.failures, one.simulated, one.stored, one.exit_status)
            for name, one in study.sweeps.items()
        }
        return _Done(study.chapter, study.claims, sweeps, study.tables)


def _manifest(question: Question, done: Sequence[_Done], claims: pd.DataFrame) -> dict[str, Any]:
    parts = {name: sweep.manifest for one in done for name, sweep in one.sweeps.items()}
    first = next(iter(parts.values()))
    counts = ("runs", "failed", "skipped")

    def merged(key: str) -> dict[str, Any]:
        return {name: value for part in parts.values() for name, value in part[key].items()}

    return {
        **{key: first[key] for key in ("format", "opgain", "compiler", "backend")},
        "experiment": {"name": _OWNER},
        "studies": [one.chapter.name for one in done],
        "question": {
            "machine": question.machine,
            "settings": question.settings,
            "params": question.params,
            "budget": question.budget,
            "costs": question.costs,
            "extensions": list(question.extensions) or None,
        },
        "experiments": {name: {key: part[key] for key in counts} for name, part in parts.items()},
        "claims": {name: all_claims()[name].what for name in claims["id"]},
        **{key: merged(key) for key in ("columns", "programs", "plugins")},
        **{key: sum(part[key] for part in parts.values()) for key in counts},
    }


def _all_results(done: Sequence[_Done]) -> pd.DataFrame:
    tables = {name: table for one in done for name, table in one.tables.items()}
    rows = pd.concat(tables, names=["experiment", None]).copy()
    return rows.reset_index("experiment").reset_index(drop=True)


def _write(
    folder: Path,
    question: Question,
    done: Sequence[_Done],
    appendix: Sequence[Chapter],
    drawers: Drawers,
) -> Reproduction:
    sweeps = {name: sweep for one in done for name, sweep in one.sweeps.items()}
    if not sweeps:
        raise InputError(done[0].chapter.warnings[0])
    with_claims = [one.claims for one in done if not one.claims.empty] or [done[0].claims]
    claims, results = pd.concat(with_claims, ignore_index=True), _all_results(done)
    chapters = with_opening([*(one.chapter for one in done), *appendix])
    has_overview = chapters[0].name == OVERVIEW
    try:
        if (folder / MANIFEST).exists():
            # An old page or table beside new results would pass for a new one.
            for stale in [folder / "report.html", *report_tables(folder)]:
                stale.unlink(missing_ok=True)
        manifest = json.dumps(_manifest(question, done, claims), indent=1, default=str)
        (folder / MANIFEST).write_text(manifest + "\n")
        write_csv(claims, folder / "claims.csv")
        write_csv(results.convert_dtypes(), folder / "results.csv")
        write_chapters(folder, chapters)
        report = write_report(folder, None, drawers=drawers)
    except OSError as error:
        raise RunError(
            f"{folder}: cannot write the report ({error.strerror or error}); make room or choose "
            "another folder with -o, and run it again. Stored points are not repeated."
        ) from None
    return Reproduction(
        report,
        claims,
        results,
        {chapter.name: chapter.headlines for chapter in chapters[has_overview:]},
        tuple(f"{chapter.name}: {text}" for chapter in chapters for text in chapter.warnings),
        tuple(f"{name}: {text}" for name, sweep in sweeps.items() for text in sweep.failures),
        sum(sweep.simulated for sweep in sweeps.values()),
        sum(sweep.stored for sweep in sweeps.values()),
        max(sweep.exit_status for sweep in sweeps.values()),
        {chapter.name: chapter.details for chapter in chapters[has_overview:]},
        tuple(chapters[:1] if has_overview else chapters),
    )


def _checked(studies: Iterable[Study], question: Question) -> list[Study]:
    """Refuses a faulty question at once, and not after minutes of other studies."""
    chosen = [study.narrow(question) if study.narrow else study for study in studies]
    if question.budget is not None and all(study.name != "versus" for study in chosen):
        raise InputError("Only the study versus has a use for a budget; name it too.")
    if question.extensions and not any(study.load for study in chosen):
        raise InputError("Only the study versus takes designs of your own; name it too.")
    load_cost_table(question.costs)
    for study in chosen:
        for name in study.experiments:
            apply_question(name, question, study)
    return chosen


@sharing_plugins()
def run_studies(
    studies: Iterable[Study],
    question: Question,
    folder: Path,
    *,
    jobs: int | None = None,
    scheduler: "str | Client | None" = None,
    progress: bool = False,
    force: bool = False,
    appendix: Iterable[Callable[[], Chapter]] = (),
) -> Reproduction:
    """`appendix` makes the chapters that follow the studies."""
    chosen, backend = _checked(studies, question), question.backend

    def run(study: Study, is_shown: bool, experiment: Experiment) -> Sweep:
        return run_sweep(
            replace(experiment, profiles_lines=False),
            output=folder / "experiments" / experiment.name,
            backend=backend,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress and is_shown,
            report=False,
            force=force,
            break_evens=experiment.name in study.break_evens,
        )

    def carry_out(study: Study, is_shown: bool) -> _Done:
        return _Done.of(conduct(study, question, partial(run, study, is_shown)))

    tasks: list[Task[_Done | Chapter]] = [partial(carry_out, study) for study in chosen]
    tasks += [partial(_appended, make) for make in appendix]
    cores = worker_count(jobs) if scheduler is None else 1
    with (
        claimed(folder, _OWNER, backend, force),
        Drawers(_DRAWING_NICENESS, StoredFigures()) as drawers,
    ):
        done, appended = [], []
        try:
            with from_both_ends(tasks, cores) as results:
                for one in results:
                    if isinstance(one, Chapter):
                        appended.append(one)
                    else:
                        done.append(one)
                        prepare_chapter(folder, one.chapter, drawers)
        finally:
            with suppress(OSError):
                (folder / "experiments").rmdir()  # if no experiment could run
        return _write(folder, question, done, appended, drawers)


def _appended(make: Callable[[], Chapter], _is_shown: bool) -> Chapter:
    return make()
