"""`report.json`: the chapters that studies wrote, from which their report can be drawn again."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast, get_args

import pandas as pd

from opgain_analysis.content import Chapter, Chart, Figure, Finding, Table
from opgain_analysis.errors import ReportError

FILE = "report.json"
FORMAT = 1

_CHARTS = {kind.__name__.lower(): kind for kind in get_args(Chart)}
_NOT_COLUMNS = ("mean", "axis", "front_name")


def plotted(figure: Figure) -> pd.DataFrame:
    """The columns of its data that a figure draws."""
    options = asdict(figure.chart).items()
    named = [value for key, value in options if isinstance(value, str) and key not in _NOT_COLUMNS]
    return figure.data[list(dict.fromkeys(named))]


def _encode_data(data: pd.DataFrame) -> dict[str, Any]:
    cells = data.astype(object).where(data.notna(), None)
    return {"columns": list(map(str, data.columns)), "rows": cells.to_numpy().tolist()}


def encode(exhibit: Figure | Table) -> dict[str, Any]:
    common = {"name": exhibit.name, "title": exhibit.title, "caption": exhibit.caption}
    if isinstance(exhibit, Table):
        own = {"opens": exhibit.opens, "notes": exhibit.notes}
        shown = None if exhibit.shown is None else _encode_data(exhibit.shown)
        shape = {"shown": shown, "headings": exhibit.headings}
        return {**common, **own, **shape, **_encode_data(exhibit.data)}
    chart = {"kind": type(exhibit.chart).__name__.lower(), **asdict(exhibit.chart)}
    common["facts"] = exhibit.facts
    return {**common, "chart": chart, "opens": exhibit.opens, **_encode_data(plotted(exhibit))}


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda number: number.item())


def _decode(stored: dict[str, Any]) -> Figure | Table:
    name, title, caption = stored["name"], stored["title"], stored["caption"]
    if Path(name).name != name:
        raise ValueError(f"'{name}' is not a file name")
    opens = stored.get("opens", False)
    if "chart" not in stored:
        return Table(
            *(name, title, caption, _decode_cells(stored)),
            opens=opens,
            notes=tuple(stored.get("notes", ())),
            shown=_decode_cells(stored["shown"]) if stored.get("shown") else None,
            headings={key: tuple(pair) for key, pair in stored.get("headings", {}).items()},
        )
    options = dict(stored["chart"])
    chart = _CHARTS[options.pop("kind")](**options)
    data = pd.DataFrame(stored["rows"], columns=stored["columns"])
    return Figure(name, title, caption, data, chart, opens, stored.get("facts", ""))


def _decode_cells(stored: dict[str, Any]) -> pd.DataFrame:
    data = pd.DataFrame(stored["rows"], columns=stored["columns"])
    # Whole numbers would otherwise become fractions wherever a cell is empty.
    for column, cells in zip(data.columns, zip(*stored["rows"], strict=True), strict=False):
        if {type(cell) for cell in cells} == {int, type(None)}:
            data[column] = pd.array(cells, "Int64")
    return data


def as_stored(figure: Figure) -> Figure:
    """As `read_chapters` will give it."""
    return cast(Figure, _decode(json.loads(to_json(encode(figure)))))


def write_chapters(folder: Path, chapters: Sequence[Chapter]) -> None:
    stored = [
        {
            "name": chapter.name,
            "title": chapter.title,
            "summary": chapter.summary,
            "findings": [asdict(finding) for finding in chapter.findings],
            "warnings": chapter.warnings,
            "exhibits": [encode(exhibit) for exhibit in chapter.exhibits],
        }
        for chapter in chapters
    ]
    (folder / FILE).write_text(to_json({"format": FORMAT, "chapters": stored}), encoding="utf-8")


def read_chapters(folder: Path) -> list[Chapter]:
    path = folder / FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ReportError(
                f"{path} has format {stored['format']}, and this opgain reads format {FORMAT}; "
                "use the version that wrote it."
            )
        return [
            Chapter(
                chapter["name"],
                chapter["title"],
                chapter["summary"],
                tuple(Finding(**finding) for finding in chapter["findings"]),
                tuple(map(_decode, chapter["exhibits"])),
                tuple(chapter["warnings"]),
            )
            for chapter in stored["chapters"]
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ReportError(
            f"{path} is missing or damaged; run `opgain reproduce` again to write it."
        ) from error
