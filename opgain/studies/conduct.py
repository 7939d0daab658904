"""Carries out one study: its experiments, as the user's question changes them, then its parts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import pandas as pd
from opgain_analysis import problems
from opgain_analysis.answer.answer import Answer
from opgain_analysis.content import Chapter, Figure, Finding, Table, remarked
from opgain_analysis.sweep import SweepResults
from opgain_analysis.wording import exact, listed

from opgain.backends import get_backend
from opgain.base.errors import ImpossibleError, InputError
from opgain.base.paths import data_path
from opgain.base.wording import find_name, shown, suggest
from opgain.experiment import Experiment, load_experiment
from opgain.model.design_keys import FPGA
from opgain.plugins import load_plugins
from opgain.runner.sweep import Sweep
from opgain.studies import STUDIES
from opgain.studies.base import Item, Measurement, MissingError, Question, Results, Study
from opgain.studies.claims import judge

_ONLY_GATES = f"The studies count gates; for LUTs, set {FPGA.name} in a sweep of your own."


@dataclass(frozen=True, eq=False)
class Conducted:
    chapter: Chapter
    claims: pd.DataFrame
    sweeps: Mapping[str, Sweep]
    tables: Mapping[str, pd.DataFrame]
    """By experiment, every row of its results."""


def find_study(word: str) -> Study:
    name = find_name(word, STUDIES)
    if name is None:
        advice = suggest(word, STUDIES) or f" Choose from {listed(STUDIES)}."
        raise InputError(f"There is no study {shown(word)}.{advice}")
    study: Study = import_module(f"opgain.studies.{name.replace('-', '_')}").STUDY
    return study


def shipped_experiment(name: str, extensions: Iterable[str | Path] = ()) -> Experiment:
    return load_experiment(
        data_path("configs", "experiments", f"{name}.toml"), extensions=extensions
    )


def apply_question(name: str, question: Question, study: Study | None = None) -> Experiment:
    """The experiment with the question's values in place of those that it holds fixed."""
    params = dict(question.params)
    workload = params.pop("workload", None)
    own_machine = None if question.backend == "builtin" else get_backend(question.backend)
    if study and study.load:
        experiment = study.load(name, question)
    else:
        experiment = shipped_experiment(name, question.extensions)
    return experiment.override(
        workload=None if workload is None else str(workload),
        machine=question.machine or (own_machine.default_machine if own_machine else None),
        settings=question.settings,
        params=params,
        keep_axes=True,
        costs=question.costs,
    )


def _changes(question: Question, experiments: Mapping[str, Experiment]) -> list[str]:
    """What the user set, where at least one of these experiments follows it."""
    return [
        f"{key} = {exact(value)}"
        for key, value in {**question.params, **question.settings}.items()
        if not all(experiment.sweeps(key) for experiment in experiments.values())
    ]


def _setting(question: Question, machines: list[str], changes: list[str]) -> str:
    """The sentence that ends every caption."""
    text = f"Machine {listed(machines)}"
    if question.backend != "builtin":
        text += f", simulated by {question.backend}"
    return text + (f", with {listed(changes)} unless swept." if changes else ".")


def _sweep_warnings(
    question: Question, experiments: Mapping[str, Experiment], views: Mapping[str, SweepResults]
) -> Iterator[str]:
    for key in (*question.params, *question.settings):
        if swept := [name for name, experiment in experiments.items() if experiment.sweeps(key)]:
            yield f"Your {key} does not apply to {listed(swept)}, where it is an axis."
    for name, view in views.items():
        yield from (f"{name}: {warning}" for warning in problems.warnings(view))


def _results(
    question: Question, sweeps: Mapping[str, Sweep], views: Mapping[str, SweepResults]
) -> Results:
    runs = {name: view.finished.drop(columns="flagged").copy() for name, view in views.items()}

    def read_table(experiment: str, name: str) -> pd.DataFrame:
        rows = sweeps[experiment].table(name) if experiment in sweeps else pd.DataFrame()
        if rows.empty:
            raise MissingError(f"the experiment {experiment} has no {name}")
        manifest = sweeps[experiment].manifest
        keys = ["workload", "machine", *manifest["parameters"], *manifest["machine_keys"]]
        return rows.merge(runs[experiment][["run", *keys]], on="run")

    answers = {name: Answer(view) for name, view in views.items() if not view.finished.empty}
    added = load_plugins(question.extensions).added if question.extensions else ()
    own = {name for one in added for name in (one.name, *(entry.name for entry in one.suite))}
    return Results(runs, read_table, question, answers, own)


def _items(study: Study, results: Results, complete: bool, warnings: list[str]) -> Iterator[Item]:
    """Where runs are not those that the study expects, a part may lack any row or column."""
    lacking = (MissingError,) if complete else (MissingError, LookupError)
    for part in study.parts:
        try:
            yield from part(results)
        except lacking as error:
            reason = error if isinstance(error, MissingError) else f"no run gives {error}"
            warnings.append(f"Part of this study is left out, since {reason}.")


def _findings(items: Iterable[Item], setting: str) -> tuple[Finding, ...]:
    """The first finding's long form carries the setting, as the opening table's caption does."""
    found = [item for item in items if isinstance(item, Finding)]
    first = next((finding for finding in found if finding.short), None)
    return tuple(
        replace(one, text=f"{one.text} {setting}", brief=one.short)
        if setting and one is first
        else one
        for one in found
    )


def conduct(study: Study, question: Question, run: Callable[[Experiment], Sweep]) -> Conducted:
    experiments = {name: apply_question(name, question, study) for name in study.experiments}
    if any(FPGA.name in experiment.columns for experiment in experiments.values()):
        raise InputError(_ONLY_GATES)
    sweeps, warnings = {}, []
    for name, experiment in experiments.items():
        try:
            sweeps[name] = run(experiment)
        except ImpossibleError as error:
            warnings.append(f"{name}: {error}")
    views = {
        name: replace(sweep.for_analysis, manifest={**sweep.manifest, "budget": question.budget})
        for name, sweep in sweeps.items()
    }
    if any(view.fpga_families for view in views.values()):  # from a machine's file
        raise InputError(_ONLY_GATES)
    warnings += _sweep_warnings(question, experiments, views)
    machines = [machine for view in views.values() for machine in view.results["machine"].unique()]
    changes = _changes(question, experiments)
    setting = _setting(question, list(dict.fromkeys(machines)), changes) if machines else ""
    departs = bool(changes or question.machine or question.backend != "builtin")

    results = _results(question, sweeps, views)
    items = list(_items(study, results, not (departs or warnings), warnings))
    exhibits = [
        item
        if isinstance(item, Table) and item.opens and not departs  # it names its own machine
        else remarked(item, setting)
        for item in items
        if isinstance(item, Figure | Table) and not item.data.empty
    ]
    exhibits += [table for name, view in views.items() for table in problems.table(view, name)]
    findings = _findings(items, setting if departs else "")
    summary = f"{study.summary} {setting}" if departs else study.summary
    chapter = Chapter(
        study.name, study.title, summary, findings, tuple(exhibits), tuple(dict.fromkeys(warnings))
    )
    measurements = [item for item in items if isinstance(item, Measurement)]
    claims = judge(study.name, measurements, f"Not the study as shipped. {setting}" * departs)
    return Conducted(chapter, claims, sweeps, {name: view.results for name, view in views.items()})
