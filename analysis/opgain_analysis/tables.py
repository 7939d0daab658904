"""Reads the manifest and the CSV tables of an output folder."""

import csv
import io
import json
import math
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
ANSWER_TABLES = ("break-even", "pareto", "split", "energy", "energy-break-even", "energy-pareto")
"""What a sweep gets in `tables/` if it has a baseline, or measures energy, or both."""
MEASURE = "energy.measure"
RATIOS = ("speedup", "energy_gain")
"""The columns whose mean is geometric."""
TOO_FAST = "too-fast"
ESTIMATED_CLOCK = "estimated-clock"

# A spreadsheet takes a cell that begins with one of these for a formula, unless a ' precedes it.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_TEXT_COLUMNS = ("function", "activity", "operation", "reason", "file", "inlined", "kind")
_TEXT_KINDS = ("text", "choice", "file")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_ENCODINGS = ["utf_16", "utf_8", "cp1252", "latin_1"]
"""The first that fits is taken. A guess by language would garble the few words of a table."""
_DECIMAL_COMMA = r"-?\d+(,\d+)?([eE][-+]?\d+)?"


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
    """One of those that the manifest lists, such as `results` or `profiles`."""
    manifest = read_manifest(folder)
    path = folder / f"{name}.csv"
    try:
        return _parse_saved(path.read_bytes(), columns_of(name, manifest))
    except OSError:
        raise ReportError(f"{folder} has no {path.name}; run the sweep again.") from None
    except ReportError as error:
        raise ReportError(f"{path} {error}; mend that, or run the sweep again.") from None
    except (ValueError, TypeError, csv.Error) as error:
        cause = str(error).strip().rpartition("C error: ")[2].rstrip(".")
        raise ReportError(f"{path} is damaged ({cause}); run the sweep again.") from None


def columns_of(table: str, manifest: Mapping[str, Any]) -> Mapping[str, Any]:
    """Each column's kind and meaning."""
    described = manifest.get("further", {}) if table == "further" else manifest
    columns: Mapping[str, Any] = described.get("columns", {})
    return columns


def _parse_saved(content: bytes, columns: Mapping[str, Any]) -> "pd.DataFrame":
    """A table as opgain wrote it, or as a spreadsheet saved it again."""
    from charset_normalizer import from_bytes

    fits = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    text = str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=""))
    text = re.sub(r"\A\s*(sep=.\s*)?", "", text)  # a line that tells Excel the separator
    if not text:
        raise ReportError("is empty")
    if "\0" in text:
        raise ReportError("is not a CSV file in UTF-8, Windows-1252 or UTF-16")
    header, last = text.partition("\n")[0], text.rpartition("\n")[2]
    separator = max(",;\t|", key=header.count)
    # pandas would fill a short row with empty cells, and a status may hold a line break.
    if last.strip() and last.count(separator) < header.count(separator):
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        if len(rows[-1]) < len(rows[0]) and rows[-1][0].isdecimal():
            raise ReportError(f"is cut off in the middle of its row {len(rows):,}")
    return parse_table(io.StringIO(text, newline=""), columns, separator)


def parse_table(file: IO[str], columns: Mapping[str, Any], separator: str = ",") -> "pd.DataFrame":
    """Text stays text, even `none`, `NA` or `1e5`. An empty cell is a missing value."""
    import pandas as pd

    kinds = defaultdict(list, text=list(_TEXT_COLUMNS))
    for name, column in columns.items():
        kinds["text" if column["kind"] in _TEXT_KINDS else column["kind"]].append(name)
    frame = pd.read_csv(
        file,
        sep=separator,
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
    if separator != ",":  # as where the comma is the decimal sign
        numbers = frame.columns.difference([*kinds["text"], *kinds["flag"]])
        for name in frame[numbers].select_dtypes(exclude=["number", "bool"]).columns:
            cells = frame[name]
            if cells.dropna().astype(str).str.fullmatch(_DECIMAL_COMMA).all():
                frame[name] = pd.to_numeric(cells.str.replace(",", "."))
    if "flags" in frame:
        frame["flags"] = frame["flags"].fillna("")
    return frame
