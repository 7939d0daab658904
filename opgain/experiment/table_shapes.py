"""`[table.NAME]`: the rows, columns and units of a table."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from opgain_analysis.table_shape import OWN_COLUMNS, TableShape, units_of
from opgain_analysis.tables import MEASURE

from opgain.base.errors import InputError
from opgain.base.keys import Key, Value
from opgain.base.textfile import flatten, known_entries
from opgain.base.wording import find_name, listed, shown, suggest
from opgain.experiment.axes import Axes, AxisReader
from opgain.experiment.names import refuse_absent
from opgain.model.columns import FIGURES, is_counter

_KEYS = ("rows", "columns", "across", "units", "headings", "title", "caption")
_FILE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")
_WORDS = ("design", "design_kind", "gates_source", "energy_source")
_FLAGS = ("on_front", "flagged", "within_budget", "best_within_budget")
_OWN_WORDS = re.compile(r"rival|axis|interpolation|note|best|(faster|thriftier)_\w+")


@dataclass(frozen=True)
class ShapeReader:
    reader: AxisReader
    grids: Sequence[Axes]
    names: Collection[str]
    derived: Sequence[str]
    has_baseline: bool

    def read(self, tables: object) -> dict[str, TableShape]:
        if not isinstance(tables, Mapping) or not all(
            isinstance(table, Mapping) for table in tables.values()
        ):
            raise InputError("table must hold named tables; write [table.designs], for example.")
        return {name: self._shape(name, table) for name, table in tables.items()}

    def _shape(self, name: str, table: object) -> TableShape:
        self._check_name(name)
        place = f"table.{name}"
        entries = known_entries(table, _KEYS, f"[{place}]")
        columns = [
            self._column(name, "columns", word) for word in _list(entries.get("columns", []))
        ]
        if twice := [column for column in columns if columns.count(column) > 1]:
            raise InputError(f"{place}.columns has {twice[0]} twice; keep one.")
        across = self._column(name, "across", entries["across"]) if "across" in entries else None
        if across and (across not in ("design", *self._inputs) or name.endswith("break-even")):
            raise InputError(
                f"{place}.across takes design, workload, machine, a parameter or a machine key, "
                "in a table that has a row for each point."
            )
        units = self._by_column(name, "units", entries)
        headings = self._by_column(name, "headings", entries)
        for entry, given in (("units", units), ("headings", headings)):
            if columns and (unused := given.keys() - {*columns, across}):
                raise InputError(f"{place}.{entry} has {min(unused)}, but its columns do not.")
        title, caption = (
            _text(f"{place}.{entry}", entries[entry]) if entry in entries else None
            for entry in ("title", "caption")
        )
        rows = self._by_column(name, "rows", entries)
        return TableShape(
            {column: self._values(place, column, given) for column, given in rows.items()},
            columns,
            across,
            {column: self._unit(place, column, unit) for column, unit in units.items()},
            {column: _text(f"{place}.headings", text) for column, text in headings.items()},
            title,
            caption,
        )

    def _check_name(self, name: str) -> None:
        if name not in OWN_COLUMNS:
            hint = suggest(str(name), OWN_COLUMNS, 0.85)
            if hint or not _FILE_NAME.fullmatch(str(name)) or name == "problems":
                raise InputError(
                    f"[table.{name}]: name {listed(OWN_COLUMNS)}, or give a table of your own "
                    f"another name of small letters, digits and hyphens.{hint}"
                )
        elif name.startswith("energy") and not any(MEASURE in grid for grid in self.grids):
            raise InputError(f"[table.{name}] needs {MEASURE} = true under [set].")
        elif name not in ("designs", "points", "energy") and not self.has_baseline:
            raise InputError(
                f'[table.{name}] needs a line such as baseline = {{ accel = "none" }}.'
            )

    @property
    def _inputs(self) -> list[str]:
        return ["workload", "machine", *self.reader.parameters(), *self.reader.keys]

    @property
    def _stems(self) -> set[str]:
        return {name.partition(" (")[0] for name in self.names}

    def _column(self, name: str, entry: str, given: object) -> str:
        word = _text(f"table.{name}.{entry}", given)
        is_of_points = not name.endswith("break-even")  # whose rows are pairs of designs
        known = [*OWN_COLUMNS.get(name, ()), *self._inputs]
        known += [*_WORDS, *FIGURES, *self.derived] * is_of_points
        if column := find_name(word, known):
            return column
        if is_of_points and is_counter(word):
            return word
        raise InputError(
            f"table.{name}.{entry} has {shown(word)}, which is no column of that table."
            + suggest(word, known)
        )

    def _by_column(self, name: str, entry: str, entries: Mapping[str, object]) -> dict[str, object]:
        table = entries.get(entry, {})
        if not isinstance(table, Mapping):
            raise InputError(f"table.{name}.{entry} must be a table such as {{ COLUMN = ... }}.")
        return {self._column(name, entry, word): given for word, given in flatten(table).items()}

    def _values(self, table: str, column: str, given: object) -> list[Value]:
        place, values = f"{table}.rows", _list(given)
        if not values:
            raise InputError(f"{place} has an empty list for {column}.")
        if column in _FLAGS:
            return [Key(f"{place}.{column}", "flag", None, "").parse(one) for one in values]
        for one in values if column in ("design", "rival") else ():
            if _text(f"{place}.{column}", one).partition(" (")[0] not in self._stems:
                raise InputError(
                    f"{place} has {column} = {shown(one)}, which is not under [names]; name it "
                    f"there, or choose rows by accel.{suggest(str(one), self.names)}"
                )
        if column in _WORDS or _OWN_WORDS.fullmatch(column):
            return [_text(f"{place}.{column}", one) for one in values]
        if column not in self._inputs:
            raise InputError(f"{place} has {column}, which is measured; choose rows by a setting.")
        parsed = [self.reader.point({column: one}, place)[column] for one in values]
        for value in parsed:
            refuse_absent(place, column, value, self.grids, self.reader)
        return parsed

    def _unit(self, table: str, column: str, given: object) -> str:
        keys = [*self.reader.parameters().get(column, ()), self.reader.keys.get(column)]
        has_words = any(key and key.kind in ("flag", "choice", "text", "file") for key in keys)
        is_own_word = column in (*_WORDS, *_FLAGS, "workload", "machine")
        if has_words or is_own_word or _OWN_WORDS.fullmatch(column):
            raise InputError(f"{table}.units has {column}, which holds no quantities.")
        units = units_of(column, column in self.derived)
        word = _text(f"{table}.units.{column}", given).replace("2", "²")
        word = re.sub("^[u\N{GREEK SMALL LETTER MU}]", "µ", word)
        if word not in units:
            raise InputError(f"{table}.units.{column} must be {listed(units)}, not {shown(given)}.")
        return word


def _list(given: object) -> list[object]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _text(name: str, given: object) -> str:
    return str(Key(name, "text", None, "").parse(given))
