"""Reads the manifest and the CSV tables of an output folder."""

import codecs
import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from opgain_analysis.errors import ReportError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
MANIFEST = "manifest.json"
ANSWER_TABLES = ("break-even", "pareto", "split")
"""What a sweep with a baseline gets in `tables/`."""

# A spreadsheet takes a cell that begins with one of these for a formula, unless a ' precedes it.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_TEXT_COLUMNS = ("function", "activity", "operation", "reason")
_TEXT_KINDS = ("text", "choice", "file")
# As spreadsheets write them in English, German, French, Spanish, Portuguese, Italian and Dutch.
_FLAGS = {
    **dict.fromkeys(
        ["true", "1", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], True
    ),
    **dict.fromkeys(["false", "0", "no", "falsch", "faux", "falso", "onwaar"], False),
}


def to_cell(value: object) -> object:
    """A value as a CSV file holds it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.lstrip(" ").startswith(_GUARDED):
        return "'" + value
    return value


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except OSError:
        raise ReportError(f"{folder} is not an output folder: it has no {MANIFEST}.") from None
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise ReportError(f"{path} is damaged, or is not opgain's; run the sweep again.")
    if manifest["format"] != FORMAT:
        raise ReportError(
            f"{path} has format {manifest['format']}, and this opgain reads format {FORMAT}; "
            "upgrade opgain."
        )
    return manifest


def read_table(folder: Path, name: str) -> "pd.DataFrame":
    """One of `results`, `regions`, `profiles`, `operations` and `skipped`."""
    manifest = read_manifest(folder)
    path = folder / f"{name}.csv"
    try:
        return _parse_saved(path.read_bytes(), manifest)
    except OSError:
        raise ReportError(f"{folder} has no {path.name}; run the sweep again.") from None
    except ReportError as error:
        raise ReportError(f"{path} {error}; mend that, or run the sweep again.") from None
    except (ValueError, TypeError, csv.Error):
        raise ReportError(f"{path} is damaged; run the sweep again.") from None


def _parse_saved(content: bytes, manifest: Mapping[str, Any]) -> "pd.DataFrame":
    """A table as opgain wrote it, or as a spreadsheet saved it again."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    text = re.sub(r"\A\s*(sep=.\s*)?", "", text.rstrip("\0\x1a"))
    if "\0" in text:
        raise ReportError("is not a CSV file in UTF-8, Windows-1252 or marked UTF-16")
    header, last = re.split("[\r\n]", text, maxsplit=1)[0], text[text.rfind("\n") + 1 :]
    separator = max(",;\t|", key=header.count)
    # A status may hold a line break, so only the count of all cells proves a row short.
    if last.strip() and last.count(separator) < header.count(separator):
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        if len(rows[-1]) < len(rows[0]) and rows[-1][0].isdecimal():
            raise ReportError(f"is cut off in the middle of its row {len(rows):,}")
    has_commas = separator != "," and re.search(rf'[{separator}"]\d+,\d+[{separator}"]', text)
    return parse_table(
        io.StringIO(text, newline=""), manifest, separator, "," if has_commas else "."
    )


def parse_table(
    file: IO[str], manifest: Mapping[str, Any], separator: str = ",", decimal: str = "."
) -> "pd.DataFrame":
    """Text stays text, even `none`, `NA` or `1e5`. An empty cell is a missing value."""
    import pandas as pd

    kinds = defaultdict(list, text=list(_TEXT_COLUMNS))
    for name, column in manifest.get("columns", {}).items():
        kinds["text" if column["kind"] in _TEXT_KINDS else column["kind"]].append(name)
    frame = pd.read_csv(
        file,
        sep=separator,
        decimal=decimal,
        dtype=dict.fromkeys([*kinds["text"], *kinds["flag"]], "str"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    ).copy()  # joins the columns' blocks, which pandas otherwise warns about
    # A spreadsheet leaves empty rows, and in a table of runs, rows that belong to no run.
    frame = frame.dropna(how="all", subset="run" if "run" in frame else None, ignore_index=True)
    for name in frame.columns.intersection(kinds["text"]):
        if frame[name].notna().any():
            frame[name] = frame[name].str.removeprefix("'")
    for name in frame.columns.intersection(kinds["flag"]):
        words = {word: _FLAGS.get(word.strip().lower()) for word in frame[name].dropna().unique()}
        if odd := [word for word, flag in words.items() if flag is None]:
            raise ReportError(f"has {odd[0][:40]!r} in column '{name}', which takes true or false")
        frame[name] = frame[name].map(words).astype("boolean")
    if "flags" in frame:
        frame["flags"] = frame["flags"].fillna("")
    return frame
