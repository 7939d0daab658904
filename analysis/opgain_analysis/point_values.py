"""Any column of `results.csv`, as a mean over the seeds, for the rows of any table of points."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.axes import is_numeric
from opgain_analysis.stats import summarise
from opgain_analysis.tables import RATIOS
from opgain_analysis.wording import is_empty


def _means(answer: Answer, columns: Sequence[str]) -> pd.DataFrame:
    sweep = answer.sweep
    axes = sweep.axes or ["workload"]
    rows = sweep.with_means(sweep.finished, columns)
    table = rows.groupby(axes, sort=False, dropna=False)["flagged"].any().reset_index()
    for name in dict.fromkeys(columns):
        if name in table:
            continue
        if name not in rows:
            table[name] = None
        elif is_numeric(rows[name]):
            mean = summarise(rows, axes, name, "geometric" if name in RATIOS else "arithmetic")
            table[name] = mean["mean"].to_numpy()
        else:
            table[name] = rows.groupby(axes, sort=False, dropna=False)[name].first().to_numpy()
    return table


def of_points(answer: Answer) -> pd.DataFrame:
    """A row for each point, and for each geometric mean over workloads."""
    table = _means(answer, ["design", answer.sweep.duration, "speedup", "gates_source"])
    if own := [axis for axis in answer.contest.design_axes if axis in table]:  # for those means
        names = table.groupby(own, sort=False, dropna=False)["design"].transform("first")
        table["design"] = table["design"].fillna(names)
    return table


def with_columns(data: pd.DataFrame, columns: Iterable[str], answer: Answer) -> pd.DataFrame:
    columns = list(columns)
    columns += ["gates_source"] * ("gates" in columns)
    missing = [name for name in dict.fromkeys(columns) if name not in data]
    if not missing:
        return data
    axes = [*answer.contest.design_axes, *answer.contest.shared_axes]
    means = _means(answer, missing).astype(object)
    points = means.where(means.notna(), None).to_dict("records")
    by_place = {tuple(point[axis] for axis in axes): point for point in points}
    found = []
    for row in data.reindex(columns=axes).astype(object).itertuples(index=False):
        place = tuple(None if is_empty(cell) else cell for cell in row)
        near = (
            [by_place[place]]
            if place in by_place
            else _near(points, dict(zip(axes, place, strict=True)))
        )
        found.append([_common(point[name] for point in near) for name in missing])
    added = pd.DataFrame(found, index=data.index, columns=missing, dtype=object)
    return data.join(added.convert_dtypes())


def _near(points: list[dict[Any, Any]], place: Mapping[str, Any]) -> list[dict[Any, Any]]:
    """A design that ran at one value of an axis may stand in a table at its other values too."""
    for axis, value in place.items():
        equal = [point for point in points if point[axis] == value]
        if equal or (value is not None and len({point[axis] for point in points}) > 1):
            points = equal
    return points


def _common(values: Iterable[Any]) -> Any:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
