"""The axes of a sweep as a plot needs them: which vary, and which only make sense together."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd

from opgain_analysis.cells import columns_of, records
from opgain_analysis.wording import exact, is_empty, label, listed

_FULL_ENOUGH = 0.8
"""The share of two axes' combinations that must exist for them to be drawn as a grid."""
_MOST_NAMED_VALUES = 4
_CORE_KEY = re.compile(r"(core|bus|memory|branch|coprocessor|[id]cache|l2)\.\w+")
"""Keys whose last word alone, such as `latency`, would not say of what."""
_MOST_CODES = 1 << 62

Point: TypeAlias = "pd.Series[Any] | Mapping[str, Any]"
_Codes = npt.NDArray[np.intp]


def is_numeric(values: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def is_geometric(values: "pd.Series[Any]") -> bool:
    """Whether the values are spaced more evenly on a logarithmic scale."""
    scale = np.sort(values.unique().astype(float))
    if len(scale) < 3 or scale[0] < 0:
        return False
    if scale[0] == 0:  # which gets a place of its own
        scale = scale[1:]
        if len(scale) == 2 or scale[-1] < 8 * scale[0]:
            return bool(scale[-1] >= 8 * scale[0])
    plain, logarithmic = np.diff(scale), np.diff(np.log(scale))
    return bool(logarithmic.min() / logarithmic.max() > plain.min() / plain.max())


def _codes(rows: pd.DataFrame, axes: Iterable[str]) -> dict[str, _Codes]:
    """For each axis, a small number for each row's value. An empty cell has 0."""
    return {axis: rows[axis].factorize()[0] + 1 for axis in axes}


def _points(codes: Mapping[str, _Codes], axes: Sequence[str]) -> _Codes:
    """Likewise for the combinations of these axes, counted from 0 in the order of the rows."""
    points, size = np.zeros_like(codes[axes[0]]), 1
    for axis in axes:
        values = int(codes[axis].max(initial=0)) + 1
        if size * values > _MOST_CODES:
            points, size = pd.factorize(points)[0], len(points)
        points, size = points * values + codes[axis], size * values
    return pd.factorize(points)[0]


def _count(codes: Mapping[str, _Codes], axes: Sequence[str]) -> int:
    return int(_points(codes, axes).max(initial=-1)) + 1


def count_points(rows: pd.DataFrame, axes: Sequence[str]) -> int:
    return _count(_codes(rows, axes), axes) if axes else len(rows)


def varying(rows: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    """The axes that tell rows apart, without those that follow from the others."""
    codes = _codes(rows, axes)
    kept = [axis for axis in axes if _count(codes, [axis]) > 1]
    empty = {axis: codes[axis] == 0 for axis in kept}
    # Last to first, since an axis such as a device's key depends on an earlier one.
    for axis in reversed(kept.copy()):
        # An empty cell says nothing to a reader, and a plot may repeat its row at each value.
        others = [one for one in kept if one != axis and not (empty[one] & ~empty[axis]).any()]
        if others and _count(codes, others) == _count(codes, [*others, axis]):
            kept.remove(axis)
    return kept


def describe(row: Point, axes: Sequence[str]) -> str:
    """A point as its settings: `accel = fir, core.width = 2`."""
    return ", ".join(f"{axis} = {exact(row[axis])}" for axis in axes if not is_empty(row[axis]))


def spread(rows: pd.DataFrame, axis: str, which: "pd.Series[bool]") -> pd.DataFrame:
    """Repeats the chosen rows, to which an axis does not apply, at each of its values."""
    values = rows[axis].dropna().unique()
    if not which.any() or len(values) == 0:
        return rows
    copies = [rows[which].assign(**{axis: value}) for value in values]
    return pd.concat([rows[~which], *copies]).sort_index(kind="stable").reset_index(drop=True)


def tangled(rows: pd.DataFrame, axes: Sequence[str]) -> list[list[str]]:
    """Groups of axes of which few combinations exist, such as a device and its own keys."""
    codes = _codes(rows, axes)
    sizes = {axis: _count(codes, [axis]) for axis in axes if codes[axis].any()}
    scales = [a for a in sizes if is_numeric(rows[a]) and codes[a].max() > _MOST_NAMED_VALUES]
    groups = {axis: {axis} for axis in sizes if axis not in scales}
    for first, second in combinations(list(groups), 2):
        if _count(codes, [first, second]) < _FULL_ENOUGH * sizes[first] * sizes[second]:
            both = groups[first] | groups[second]
            groups.update(dict.fromkeys(both, both))
    ordered = (tuple(axis for axis in axes if axis in group) for group in groups.values())
    return [list(group) for group in dict.fromkeys(ordered) if len(group) > 1]


def uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def brief(point: Point) -> str:
    """`fir, lanes 2, no memory`."""
    given = {str(axis): value for axis, value in point.items() if not is_empty(value)}
    endings = [axis.rpartition(".")[2] for axis in given]
    words = []
    for (axis, value), ending in zip(given.items(), endings, strict=True):
        name = (ending if endings.count(ending) == 1 else axis).replace("_", " ")
        unit = ""
        if _CORE_KEY.fullmatch(axis):
            name, _, unit = uncapitalised(label(axis)).removesuffix(")").partition(" (")
        if isinstance(value, bool | np.bool_):
            words.append(name if value else f"no {name}")
        else:
            words.append(
                value if isinstance(value, str) else f"{name} {exact(value)} {unit}".strip()
            )
    return ", ".join(words) or exact(None)


def join(rows: pd.DataFrame, axes: Sequence[str]) -> tuple[pd.DataFrame, str]:
    """Makes one category of several axes, and returns the name of its column."""
    numbers = _points(_codes(rows, axes), axes)
    points = list(records(columns_of(rows[~pd.Index(numbers).duplicated()], axes)))
    names = list(map(brief, points))
    if len(set(names)) < len(names):
        names = [describe(point, axes) for point in points]
    first, *rest = map(label, axes)
    column = (
        listed([first, *map(uncapitalised, rest)])
        if len(axes) <= 3
        else f"{first} and its settings"
    )
    return rows.assign(**{column: np.array(names, dtype=object)[numbers]}), column
