"""Cuts a sweep's tables to what a paper can print: as the experiment asks, or else by default.

The CSV file keeps every row and column.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.goals import ENERGY
from opgain_analysis.axes import uncapitalised
from opgain_analysis.content import Figure, Table, remarked
from opgain_analysis.energy_findings import assumptions
from opgain_analysis.glance.marks import GUESS, GUESSED
from opgain_analysis.point_values import of_points, with_columns
from opgain_analysis.side_by_side import Headings, side_by_side
from opgain_analysis.sweep import SweepResults
from opgain_analysis.table_shape import MULTIPLES, OWN_COLUMNS, TableShape, units_of
from opgain_analysis.wording import is_empty, label, listed

MOST_ROWS = 24
_REMARKS = ("design", "best", "note", "on_front", "best_within_budget", "flagged")
NO_ROWS = "No row has the values that were asked for."
_IN_ENERGY = re.compile("joules|watts|energy_")
_GUESSES = ("estimate", "mixed", "declared")
_SHORT_LABELS = {
    "gates": "Gates (GE)",
    "on_front": "On the Pareto front",
    "host_cycles": "Host cycles",
    "measured_below": "Between",
    "measured_above": "And",
    "axis": "Along",
    "value": "At",
}
_MEANINGS = {
    "on_front": "A design is on the front if nothing as cheap is better.",
    "device_cycles": "Device cycles are those that the host waits for the device.",
    "value": "The place is interpolated, and given only if the measured values are close.",
    "nanojoules": "The energy is empty if one of its shares is unknown.",
}


def shaped(exhibits: Sequence[Figure | Table], answer: Answer) -> Iterator[Figure | Table]:
    """The same exhibits, and then the experiment's own tables. Captions end with the setting."""
    wishes, setting = answer.sweep.shapes, _runs(answer.sweep, {})
    for one in exhibits:
        if isinstance(one, Table) and one.name in OWN_COLUMNS:
            data = of_points(answer) if one.name == "points" else one.data
            yield _shape(one, data, wishes.get(one.name, TableShape()), answer)
        else:
            yield remarked(one, setting)
    for name, wish in wishes.items():
        if name not in OWN_COLUMNS and not answer.sweep.finished.empty:
            data = with_columns(of_points(answer), wish.named_columns, answer)
            yield _shape(Table(name, "", "", data), data, wish, answer)


def _runs(sweep: SweepResults, held: Mapping[str, Any]) -> str:
    """Which runs an exhibit rests on."""
    opening = "From runs" if "machine" in sweep.axes and "machine" not in held else "Runs"
    return f"{opening} {sweep.setting_with(held)}; {sweep.manifest['backend']['name']} back end."


def _shape(table: Table, data: pd.DataFrame, wish: TableShape, answer: Answer) -> Table:
    sweep = answer.sweep
    answer = answer.in_energy if table.name.startswith(ENERGY.prefix) else answer
    if data.empty:
        lack = "No two designs change places." if "rival" in data else "No run has a place here."
        return replace(table, caption=f"{lack} {_runs(sweep, {})}", shown=data.iloc[:, :4])
    data = chosen(with_columns(data, ["design", *wish.named_columns], answer), wish.rows)
    if data.empty:
        return replace(table, caption=NO_ROWS, shown=data[["design"]])
    cut = ""
    if not wish.rows:
        data, cut = _few_rows(data, wish, answer)
    columns = list(wish.columns) or _usual_columns(table.name, data, wish, answer)
    keys = telling(data, columns, wish.across, answer)
    shown, headings = arranged(_with_doubts(data, columns), columns, keys, wish, sweep.derived)
    placed = {*columns, *keys, wish.across}
    held = {
        axis: values[0]
        for axis in answer.contest.shared_axes
        if axis in data and axis not in placed and len(values := data[axis].dropna().unique()) == 1
    }
    designs = data["design"].dropna().unique()
    gains = [gain for gain in ("speedup", "energy_gain") if gain in columns]
    sentences = [
        *([f"Of {designs[0]}."] if len(designs) == 1 and not {"design", "axis"} & placed else []),
        *(f"{label(gain)} is over {sweep.baseline_name}." for gain in gains),
        *(text for name, text in _MEANINGS.items() if name in columns),
        cut,
        f"Means of {sweep.seeds} seeds." * (sweep.seeds > 1),
        _runs(sweep, held),
    ]
    is_break_even = "rival" in data
    has_energy = sweep.has_energy and any(_IN_ENERGY.search(name) for name in columns)
    notes = [f"{GUESS} marks a cost that is declared or estimated."] * _has_guess(data, columns)
    notes += [assumptions(sweep)] if has_energy or table.name.startswith("energy") else []
    return replace(
        table,
        title=wish.title or (table.title if is_break_even else title_of(columns, keys, wish)),
        caption=" ".join(filter(None, sentences)) if wish.caption is None else wish.caption,
        notes=tuple(notes),
        shown=shown,
        headings=headings,
    )


def title_of(columns: Sequence[str], keys: Sequence[str], wish: TableShape) -> str:
    """`Cycles and speed-up by design and machine`."""

    def words(column: str) -> str:
        text = wish.headings.get(column) or _SHORT_LABELS.get(column) or label(column)
        return uncapitalised(text.partition(" (")[0])

    by = [*keys, *filter(None, [wish.across])]
    measures = [name for name in columns if name not in (*by, *_REMARKS)]
    title = listed(map(words, measures or by)) + f" by {listed(map(words, by))}" * bool(
        by and measures
    )
    return title[:1].upper() + title[1:]


def chosen(data: pd.DataFrame, rows: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """In the order of the lists. A row stays if a setting does not apply to it."""
    for column, values in reversed(list(rows.items())):
        cells = data[column].astype(object)
        places = cells.map(lambda cell, values=values: _place(cell, values))
        if column in OWN_COLUMNS["pareto"] or cells.isna().all():
            places = places.where(cells.notna())
        data = data.loc[places.dropna().sort_values(kind="stable").index]
    return data


def _place(cell: Any, values: Sequence[Any]) -> int | None:
    """`FIR` stands for `FIR (lanes 4)` too."""
    if is_empty(cell):
        return -1
    forms = (cell, cell.partition(" (")[0]) if isinstance(cell, str) else (cell,)
    return next((values.index(form) for form in forms if form in values), None)


def _few_rows(data: pd.DataFrame, wish: TableShape, answer: Answer) -> tuple[pd.DataFrame, str]:
    """Holds one setting after another at the value that the findings name, the longest first.

    If rows must then be dropped, a sentence says so.
    """

    def height(rows: pd.DataFrame) -> int:
        return len(rows) // max(1, rows[wish.across].nunique() if wish.across else 1)

    main = answer.main_ranking.setting if answer.main_ranking else {}
    axes = [axis for axis in answer.contest.shared_axes if axis in data and axis != wish.across]
    for axis in sorted(axes, key=lambda axis: -data[axis].nunique()):
        values = data[axis].dropna().unique().tolist()
        if height(data) > MOST_ROWS and values:
            wanted = (main.get(axis), answer.sweep.usual(axis), values[0])
            data = chosen(data, {axis: [next(one for one in wanted if one in values)]})
    if len(data) <= MOST_ROWS or wish.across:
        return data, ""
    is_off = ~data.get("on_front", pd.Series(True, data.index)).fillna(False).astype(bool)
    kept = data.loc[data.index.isin(is_off.sort_values(kind="stable").index[:MOST_ROWS])]
    which = "The front and the cheapest others," if "on_front" in data else "The first"
    return kept, f"{which} {MOST_ROWS} of {len(data):,} rows."


def _usual_columns(name: str, data: pd.DataFrame, wish: TableShape, answer: Answer) -> list[str]:
    duration, gain = answer.sweep.duration, answer.goal.gain_column
    below = f"{answer.goal.better}_below"
    usual = {
        "pareto": [answer.contest.unit.column, gain, "on_front", "best_within_budget"],
        "split": ["host_cycles", "transfer_cycles", "device_cycles", duration],
        "energy": ["nanojoules", "milliwatts", "energy_delay"],
        "break-even": [below, below.replace("below", "above"), "axis", "value"],
    }.get(name.removeprefix(ENERGY.prefix), [duration, "speedup"])
    if name.endswith("break-even"):
        usual += ["measured_below", "measured_above"] * bool(data["value"].isna().any())
    filled = [column for column in usual if column in data and data[column].notna().any()]
    return list(dict.fromkeys([*(filled[-1:] if wish.across else filled), *wish.units]))


def telling(
    data: pd.DataFrame, columns: Sequence[str], across: str | None, answer: Answer
) -> list[str]:
    """The columns that say which row is which. No choice of columns leaves two rows alike."""
    known = [name for name in (*answer.sweep.axes, "design") if name in data]
    asked = [name for name in columns if name in known and name != across]
    if "rival" in data:
        others = [axis for axis in answer.contest.shared_axes if axis in data]
        return [axis for axis in others if data[axis].nunique() > 1]
    keys, placed = list(asked), [across] if across else []
    for name in dict.fromkeys(["design", *answer.contest.shared_axes, *known]):
        if name not in data:
            continue
        given = [*keys, *placed]
        before = len(data[given].drop_duplicates()) if given else 1
        if name not in given and len(data[[*given, name]].drop_duplicates()) > before:
            keys.append(name)
    return keys


def _has_guess(data: pd.DataFrame, columns: Sequence[str]) -> bool:
    return (
        "gates" in columns
        and "gates_source" in data
        and bool(data["gates_source"].isin(_GUESSES).any())
    )


def _with_doubts(data: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """In the columns `note` and `guessed`, which no choice of columns hides."""
    given = data.reindex(columns=["note", "flagged", "gates_source"]).astype(object)
    notes = [
        "; ".join(filter(None, [note, "flagged" if flagged else None])) or None
        for note, flagged, _ in given.where(given.notna(), None).itertuples(index=False)
    ]
    is_guess = given["gates_source"].isin(_GUESSES) & _has_guess(data, columns)
    return data.assign(
        note=pd.Series(notes, data.index, object),
        **{GUESSED: is_guess.map({True: "gates", False: None})},
    )


def arranged(
    data: pd.DataFrame,
    columns: Sequence[str],
    keys: Sequence[str],
    wish: TableShape,
    derived: Sequence[str],
) -> tuple[pd.DataFrame, Headings]:
    """With the units and the headings, and the values of `across` side by side."""
    order = [*(key for key in keys if key not in columns), *columns]
    data = data.copy()
    titles = {name: _SHORT_LABELS.get(name) or label(name) for name in data.columns}
    for column, unit in wish.units.items():
        size = units_of(column, column in derived)[unit]
        data[column] = pd.to_numeric(data[column], errors="coerce").astype(float) / size
        words, _, own = titles[column].removesuffix(")").partition(" (")
        is_multiple = own and unit in MULTIPLES
        titles[column] = f"{words} ({f'{unit} of {own}' if is_multiple else unit})"
    titles |= wish.headings
    headings = {name: ("", title) for name, title in titles.items()}
    if not wish.across:
        return data[[*(name for name in order if name != "note"), GUESSED, "note"]], headings
    measures = [name for name in columns if name not in (*keys, wish.across, "note")]
    # What is the same all along a row, as a cost often is, stands once.
    lines = data.assign(_all=0).groupby([*keys, "_all"], sort=False, dropna=False)
    fixed = [name for name in measures if lines[name].nunique(dropna=False).max() == 1]
    fixed = fixed if len(fixed) < len(measures) else []
    measures = [name for name in measures if name not in fixed]
    shown, groups = side_by_side(data, [*keys, *fixed], wish.across, measures, titles)
    return shown, headings | groups
