"""Chooses the setting that opens a report, and gathers a row for each design in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.entry import Setting
from opgain_analysis.answer.pareto import Offer, Ranking
from opgain_analysis.axes import brief, is_numeric
from opgain_analysis.cells import Columns, columns_of, taken
from opgain_analysis.content import DESIGNS
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.rows import Row, row_of, runs_of
from opgain_analysis.sweep import GEOMETRIC_MEAN, SweepResults
from opgain_analysis.table_shape import TableShape
from opgain_analysis.wording import counted, is_empty

_NOT_EVERY_WORKLOAD = "no result for some workloads"


def glance(answer: Answer, prefer: Mapping[str, Any] | None = None) -> Glance:
    """In the most usual of the settings that have the values of `prefer`, if any has them.

    Unless given, those are the first that the experiment names for the table's rows.
    """
    if prefer is None:
        asked = answer.sweep.shapes.get(DESIGNS, TableShape()).rows
        prefer = {axis: asked[axis][0] for axis in answer.contest.shared_axes if axis in asked}
    preferred = [one for one in answer.rankings if prefer and _agrees(one.setting, prefer)]
    means = [one for one in preferred if one.setting.get("workload") == GEOMETRIC_MEAN]
    ranking = answer.most_usual(means or preferred) or answer.main_ranking
    if ranking and (len(ranking.offers) > 1 or answer.contest.design_axes):
        return of_ranking(answer, ranking)
    return _of_points(answer, prefer)


def _agrees(setting: Setting, wanted: Mapping[str, Any]) -> bool:
    return all(setting.get(axis) in (value, None) for axis, value in wanted.items())


def _in_setting(runs: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    """With the runs to which an axis does not apply."""
    is_there = pd.Series(True, runs.index)
    for axis, value in setting.items():
        if value is not None and (axis, value) != ("workload", GEOMETRIC_MEAN):
            is_there &= runs[axis].isna() | runs[axis].isin([value])
    return runs[is_there]


def _grouped(runs: pd.DataFrame, axes: Sequence[str]) -> dict[tuple[Any, ...], list[int]]:
    """The places of the runs that have each combination, with None for an empty cell."""
    groups: dict[tuple[Any, ...], list[int]] = {}
    columns = columns_of(runs, axes).values()
    for place in range(len(runs)):
        groups.setdefault(tuple([cells[place] for cells in columns]), []).append(place)
    return groups


def _failed(sweep: SweepResults) -> pd.DataFrame:
    return sweep.results[sweep.results["status"] != "ok"]


def _with_failures(row: Row, count: int) -> Row:
    return replace(row, notes=(*row.notes, f"{counted(count, 'run')} failed")) if count else row


def _name(runs: Columns, place: int, axes: Sequence[str]) -> str:
    """For a design that no ranking names, from one of its runs."""
    design, accel = runs["design"][place], runs["accel"][place]
    if isinstance(design, str):  # it has the design's own keys
        axes = [one for one in axes if not _is_own_key(one)]
    else:
        design = "software" if is_empty(accel) or accel == "none" else str(accel)
    rest = {axis: cell for axis in axes if (cell := runs[axis][place]) is not None}
    rest.pop("accel", None)
    if not rest:
        return design
    words = brief(rest)
    return words if design == "software" and "accel" not in axes else f"{design} ({words})"


def _is_own_key(axis: str) -> bool:
    return axis.startswith(("coprocessor.", "extension.")) and axis.count(".") > 1


def _runs_of(answer: Answer, ranking: Ranking, offer: Offer) -> Columns:
    numbers, axes = offer.entry.runs, answer.contest.design_axes
    if ranking.setting.get("workload") == GEOMETRIC_MEAN:
        numbers = [
            run
            for one in answer.measured_rankings
            if one.setting | {"workload": GEOMETRIC_MEAN} == ranking.setting
            for other in (*one.offers, *one.too_fast)
            if other.entry.at(axes) == offer.entry.at(axes)
            for run in other.entry.runs
        ]
    finished = answer.sweep.finished
    return runs_of(answer.sweep, finished[finished["run"].isin(numbers)])


def _ranked_rows(answer: Answer, ranking: Ranking) -> Iterator[tuple[Offer, Row]]:
    """Their order in time and in energy is that of the rankings, which pair the seeds."""
    rankings = answer.in_energy.rankings if answer.sweep.has_energy else ()
    thrift = {o.name: o for one in rankings if one.setting == ranking.setting for o in one.offers}
    for offer in sorted((*ranking.offers, *ranking.too_fast), key=lambda one: one.entry.runs[0]):
        row = row_of(answer.sweep, offer.name, _runs_of(answer, ranking, offer))
        row = replace(row, figures=row.figures | {"speedup": offer.gain})
        row = replace(row, time=None if offer.too_fast else offer.score)
        if thrift:
            row = replace(row, energy=thrift[offer.name].score if offer.name in thrift else None)
        yield offer, row


def of_ranking(answer: Answer, ranking: Ranking) -> Glance:
    """Designs that have no result in this setting get a row that says why."""
    contest, axes = answer.contest, answer.contest.design_axes
    failed = _in_setting(_failed(answer.sweep), ranking.setting)
    failures = _grouped(failed, axes)

    def take_failures(values: Setting) -> int:
        own = [one for one in failures if _agrees(values, dict(zip(axes, one, strict=True)))]
        exact = [one for one in own if one == tuple(values[axis] for axis in axes)]
        return sum(len(failures.pop(one)) for one in exact or own * bool(contest.own_clocks))

    rows = {
        offer.entry.at(axes): _with_failures(row, take_failures(offer.entry.values))
        for offer, row in _ranked_rows(answer, ranking)
    }
    is_mean = ranking.setting.get("workload") == GEOMETRIC_MEAN
    lack = _NOT_EVERY_WORKLOAD if is_mean else "no result in this setting"
    for entry in contest.entries:
        if entry.at(axes) not in rows:
            row = Row(contest.family_name(entry), notes=(lack,))
            rows[entry.at(axes)] = _with_failures(row, take_failures(entry.values))
    runs = runs_of(answer.sweep, failed) if failures else {}
    lost = [_with_failures(Row(_name(runs, own[0], axes)), len(own)) for own in failures.values()]
    return Glance(answer, ranking.setting, (*rows.values(), *lost), ranking)


def _row_axes(answer: Answer) -> list[str]:
    """Where one design is all there is, the machines are compared, or else the parameters."""
    sweep = answer.sweep
    named = {*answer.contest.design_axes, *(sweep.manifest["baseline"] or ())}
    choices = (
        [axis for axis in sweep.axes if axis in named],
        [axis for axis in sweep.axes if axis == "machine" or "." in axis],
        [axis for axis in sweep.axes if axis != "workload"],
    )
    return next(filter(None, choices), sweep.axes)


def _usual_setting(
    answer: Answer, axes: Sequence[str], row_axes: Sequence[str], prefer: Mapping[str, Any]
) -> Setting:
    sweep = answer.sweep
    runs = sweep.results if sweep.finished.empty else sweep.finished
    cells = runs[list(axes)].drop_duplicates().astype(object).to_numpy().tolist()
    found = [
        {axis: None if is_empty(cell) else cell for axis, cell in zip(axes, row, strict=True)}
        for row in cells
    ]

    def order(setting: Setting) -> tuple[bool, int, float]:
        gaps = sum(value is None for value in setting.values())
        return not _agrees(setting, prefer), gaps, answer.contest.distance(setting)

    found = sorted(found, key=order) or [{}]
    compared = (one for one in found if len(_grouped(_in_setting(runs, one), row_axes)) > 1)
    return next(compared, found[0])


def _of_points(answer: Answer, prefer: Mapping[str, Any]) -> Glance:
    """For a sweep that has no baseline, or only one design."""
    sweep, axes = answer.sweep, _row_axes(answer)
    setting = _usual_setting(answer, [a for a in sweep.axes if a not in axes], axes, prefer)
    workloads = 1
    if "workload" in setting and "workload" not in prefer:
        mean = setting | {"workload": GEOMETRIC_MEAN}
        count = sweep.results["workload"].nunique()
        there = _in_setting(sweep.finished, mean)
        names, groups = there["workload"].tolist(), _grouped(there, axes).values()
        if sum(len({names[place] for place in own}) == count for own in groups) > 1:
            setting, workloads = mean, count
    rows, there = [], _in_setting(sweep.results, setting)
    runs = runs_of(sweep, there)
    for own in _grouped(there, axes).values():
        finished = [place for place in own if runs["status"][place] == "ok"]
        name = _name(runs, (finished or own)[0], axes)
        if len({runs["workload"][place] for place in finished}) == workloads:
            row = row_of(sweep, name, taken(runs, finished))
        else:
            row = Row(name, notes=(_NOT_EVERY_WORKLOAD,) * bool(finished))
        rows.append(_with_failures(row, len(own) - len(finished)))
    sizes = [
        axis
        for axis in axes
        if axis == "workload" or ("." not in axis and is_numeric(sweep.results[axis]))
    ]
    is_contest = set(sizes) <= set(sweep.manifest["baseline"] or ())
    return Glance(answer, setting, tuple(rows), is_contest=is_contest)
