"""Reads the manifest and the CSV tables of an output folder."""

import csv
import json
import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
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
_BLOCK_LETTERS = 1 << 20
_BLOCK_ROWS = 4096
"""pandas takes 30 times a text's size to parse it, so a long table is read in blocks."""
_MOST_LOOSE_COLUMNS = 90
"""pandas warns about more, unless a copy has joined them."""

Source = Callable[[], IO[str]]
"""Opens a table at its headings."""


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


def read_table(
    folder: Path, name: str, without: Collection[str] = (), only_distinct: Collection[str] = ()
) -> "pd.DataFrame":
    """One of those that the manifest lists, such as `results`. The rest is as for `parse_table`."""
    columns = columns_of(name, read_manifest(folder))
    path = folder / f"{name}.csv"
    try:
        source, separator = _as_saved(path)
        return parse_table(source, columns, separator, without, only_distinct)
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


def _encoding_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    fits = from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min((fit.encoding for fit in fits), key=_ENCODINGS.index, default="utf_8")


def _ends(path: Path, encoding: str) -> tuple[str, str]:
    """The start of its text, and its last line."""
    first = last = ""
    with path.open(encoding=encoding, newline="") as file:
        while block := file.read(_BLOCK_LETTERS):
            if "\0" in block:
                raise ReportError("is not a CSV file in UTF-8, Windows-1252 or UTF-16")
            first, last = first or block, (last + block).rpartition("\n")[2]
    return first, last


def _as_saved(path: Path) -> tuple[Source, str]:
    """A table as opgain wrote it, or as a spreadsheet saved it again; and its separator."""
    encoding = _encoding_of(path)
    first, last = _ends(path, encoding)
    text = re.sub(r"\A\ufeff?\s*(sep=.\s*)?", "", first)  # a line that tells Excel the separator
    if not text:
        raise ReportError("is empty")
    source = partial(_opened, path, encoding, len(first) - len(text))
    header = text.partition("\n")[0]
    separator = max(",;\t|", key=header.count)
    # pandas would fill a short row with empty cells, and a status may hold a line break.
    if last.strip() and last.count(separator) < header.count(separator):
        with source() as lines:
            rows = csv.reader(lines, delimiter=separator)
            headings = next(rows)
            for number, row in deque(enumerate(rows, 2), maxlen=1):
                if len(row) < len(headings) and row[0].isdecimal():
                    raise ReportError(f"is cut off in the middle of its row {number:,}")
    return source, separator


def _opened(path: Path, encoding: str, skipped: int) -> IO[str]:
    file = path.open(encoding=encoding, newline="")
    file.read(skipped)
    return file


def _parsed(
    source: Source,
    separator: str,
    texts: Iterable[str],
    is_wanted: Callable[[str], bool] | None,
    drops_repeats: bool,
) -> "pd.DataFrame":
    import pandas as pd

    kinds = dict.fromkeys(texts, "str")
    options: dict[str, Any] = {"keep_default_na": False, "na_values": [""], "low_memory": False}
    options |= {"sep": separator, "dtype": kinds, "usecols": is_wanted, "chunksize": _BLOCK_ROWS}
    blocks: list[pd.DataFrame]
    with source() as file, pd.read_csv(file, **options) as reader:
        blocks = [block.drop_duplicates() if drops_repeats else block for block in reader]
    if len(blocks) == 1:
        return blocks[0].copy()
    numeric = [{name for name, kind in one.dtypes.items() if kind.kind in "iuf"} for one in blocks]
    # A key may take words beside its numbers, and then all of its column is text.
    if mixed := set.union(*numeric) - set.intersection(*numeric):
        blocks.clear()
        return _parsed(source, separator, [*kinds, *map(str, mixed)], is_wanted, drops_repeats)
    frame = pd.concat(blocks, ignore_index=True)
    return frame.copy() if len(frame.columns) > _MOST_LOOSE_COLUMNS else frame


def parse_table(
    source: Source,
    columns: Mapping[str, Any],
    separator: str = ",",
    without: Collection[str] = (),
    only_distinct: Collection[str] = (),
) -> "pd.DataFrame":
    """Text stays text, even `none`, `NA` or `1e5`. An empty cell is a missing value.

    With `only_distinct` it gives just those columns, and may leave out a row that repeats another.
    """
    import pandas as pd

    def is_wanted(name: str) -> bool:
        return name in only_distinct if only_distinct else name not in without

    kinds = defaultdict(list, text=list(_TEXT_COLUMNS))
    for name, column in columns.items():
        kinds["text" if column["kind"] in _TEXT_KINDS else column["kind"]].append(name)
    texts, wanted = (
        [*kinds["text"], *kinds["flag"]],
        is_wanted if without or only_distinct else None,
    )
    frame = _parsed(source, separator, texts, wanted, bool(only_distinct))
    # A spreadsheet leaves empty rows, and in a table of runs, rows that belong to no run.
    frame = frame.dropna(how="all", subset="run" if "run" in frame else None, ignore_index=True)
    for name in frame.columns.intersection(kinds["text"]):
        if any(str(cell).startswith("'") for cell in frame[name].unique()):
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
