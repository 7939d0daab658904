"""Reads the manifest and the CSV tables of an output folder."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from opgain_analysis.errors import ReportError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
MANIFEST = "manifest.json"

# A spreadsheet takes a cell that begins with one of these for a formula, unless a ' precedes it.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_TEXT_COLUMNS = ("function", "activity", "operation", "reason")
_TEXT_KINDS = ("text", "choice", "file")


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
        with path.open(encoding="utf-8-sig", newline="") as file:
            return parse_table(file, manifest)
    except OSError:
        raise ReportError(f"{folder} has no {path.name}; run the sweep again.") from None
    except (ValueError, TypeError):
        raise ReportError(f"{path} is damaged; run the sweep again.") from None


def parse_table(file: IO[str], manifest: Mapping[str, Any]) -> "pd.DataFrame":
    """Text stays text, even `none`, `NA` or `1e5`. An empty cell is a missing value."""
    import pandas as pd

    kinds = defaultdict(list, text=list(_TEXT_COLUMNS))
    for name, column in manifest.get("columns", {}).items():
        kinds["text" if column["kind"] in _TEXT_KINDS else column["kind"]].append(name)
    frame = pd.read_csv(
        file,
        dtype={**dict.fromkeys(kinds["text"], "str"), **dict.fromkeys(kinds["flag"], "boolean")},
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    ).copy()  # joins the columns' blocks, which pandas otherwise warns about
    # A spreadsheet leaves empty rows, and in a table of runs, rows that belong to no run.
    frame = frame.dropna(how="all", subset="run" if "run" in frame else None, ignore_index=True)
    for name in frame.columns.intersection(kinds["text"]):
        if frame[name].notna().any():
            frame[name] = frame[name].str.removeprefix("'")
    if "flags" in frame:
        frame["flags"] = frame["flags"].fillna("")
    return frame
