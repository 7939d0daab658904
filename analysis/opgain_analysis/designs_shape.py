"""The table of designs, as `[table.designs]` asks for it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from opgain_analysis.axes import is_numeric
from opgain_analysis.cells import columns_of, taken
from opgain_analysis.content import DESIGNS, Table
from opgain_analysis.glance.choice import glance
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.marks import GUESSED
from opgain_analysis.glance.rows import Row, mean_of
from opgain_analysis.glance.table import designs_table
from opgain_analysis.shaping import NO_ROWS, arranged, chosen, telling, title_of
from opgain_analysis.table_shape import TableShape


def _settings(main: Glance, wish: TableShape) -> Iterator[Glance]:
    """Each that `rows` or `across` asks for. In all else, they are the setting of the findings."""
    lists = {axis: values for axis, values in wish.rows.items() if axis in main.setting}
    if wish.across in main.setting and wish.across not in lists:
        lists[str(wish.across)] = main.answer.sweep.finished[wish.across].dropna().unique().tolist()
    for values in product(*lists.values()):
        asked = dict(zip(lists, values, strict=True))
        usual = {axis: value for axis, value in main.setting.items() if value is not None}
        for prefer in (usual | asked, asked):
            found = glance(main.answer, prefer) if asked else main
            if all(found.setting.get(axis) in (value, None) for axis, value in asked.items()):
                yield found
                break


def _data(one: Glance, wish: TableShape) -> pd.DataFrame:
    """With the setting, and the columns of `results.csv` that the wish names."""
    sweep, data = one.answer.sweep, one.data.copy()
    for name in dict.fromkeys([*one.setting, *wish.named_columns]):
        if name in one.setting:
            data[name] = one.setting[name]
        elif name not in data:
            cells = list(_cells(sweep.finished, name, one.rows))
            data[name] = pd.Series(cells, dtype=object).convert_dtypes()
    return data


def _cells(finished: pd.DataFrame, column: str, rows: Iterable[Row]) -> Iterator[Any]:
    runs = columns_of(finished, ["run", "workload", column])
    places = {run: place for place, run in enumerate(runs["run"])}
    has_mean = column in finished and is_numeric(finished[column])
    for row in rows:
        own = taken(runs, [places[run] for run in row.runs])
        if len(set(own[column])) == 1:
            yield own[column][0]
        else:
            yield mean_of(own, column) if has_mean else None


def shaped_designs(main: Glance) -> Table:
    """`tables/designs.csv` has every design of the settings that are shown."""
    answer, table = main.answer, designs_table(main)
    wish = answer.sweep.shapes.get(DESIGNS, TableShape())
    found = list(_settings(main, wish))
    whole = pd.concat([_data(one, wish) for one in found or [main]], ignore_index=True)
    data = chosen(whole, wish.rows)
    if data.empty or not found:
        return replace(table, caption=NO_ROWS, shown=data[["design"]].iloc[:0], as_asked=True)
    varied = [axis for axis in main.setting if whole[axis].nunique() > 1]
    usual = [name for name in main.data.columns if name not in (GUESSED, "note")]
    if wish.across:
        usual = ["design", "speedup" if data["speedup"].notna().any() else answer.sweep.duration]
    columns = list(wish.columns or dict.fromkeys([*usual, *wish.units]))
    keys = telling(data, columns, wish.across, answer)
    shown, headings = arranged(data, columns, keys, wish, answer.sweep.derived)
    shared = {axis: value for axis, value in found[0].setting.items() if axis not in varied}
    caption = designs_table(replace(found[0], setting=shared)).caption
    if "speedup" not in columns:
        caption = caption.replace(f" Speed-up is over {found[0].baseline_name}.", "")
    is_own = wish.columns or wish.across
    return replace(
        table,
        title=wish.title or (title_of(columns, keys, wish) if is_own else table.title),
        caption=caption if wish.caption is None else wish.caption,
        data=whole.drop(columns=[axis for axis in shared if axis not in main.data]),
        notes=tuple(dict.fromkeys(note for one in found for note in designs_table(one).notes)),
        shown=shown,
        headings=headings,
        as_asked=bool(wish.named_columns or wish.headings),
    )
