"""Reads the files that people write, in the forms in which their editors save them."""

import math
import re
import shlex
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir
from opgain.base.watch import current_watch
from opgain.base.wording import find_name, listed, shown, suggest

SIZE_LIMIT = 1 << 20
_USUAL_SIZE = 1 << 16
_DEEPEST_KEY = 32
# tomllib takes quadratic time over the parts of one dotted key.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{_DEEPEST_KEY}}}")
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1"]


def read_bytes(path: Path, limit: int = SIZE_LIMIT) -> bytes:
    try:
        with path.open("rb") as file:
            # Asking for all that the limit allows would reserve that much memory each time.
            data = file.read(min(limit, _USUAL_SIZE) + 1)
            data += file.read(limit + 1 - len(data)) if len(data) > _USUAL_SIZE else b""
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(f"{path}: cannot be read ({reason.lower()}).") from None
    if len(data) > limit:
        raise InputError(f"{path}: is larger than the limit of {limit >> 10} KiB for such a file.")
    # What opgain generates is named by its content, and so is new without having been edited.
    if (watch := current_watch()) and not Path(path).is_relative_to(cache_dir() / "programs"):
        watch.saw(path)
    return data


def decode(data: bytes) -> str:
    """In the first encoding that fits. The likeliest would turn a UTF-8 "Δ≤" into "Î”â‰¤"."""
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding)))


def plain_text(data: bytes) -> str:
    """Without a byte-order mark or DOS's mark for the end of a file, and with plain line ends."""
    return decode(data).rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def shell_words(text: str) -> list[str]:
    """Raises ValueError for an unclosed quote. To shlex, a continued line's end is a word."""
    return shlex.split(text.replace("\\\n", ""))


def read_text(path: Path) -> str:
    text = plain_text(read_bytes(path))
    if "\0" in text:
        raise InputError(f"{path}: is not a text file; save it as UTF-8.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if _DEEP_KEY.search(text):
        raise InputError(f"{path}: a key has more than {_DEEPEST_KEY} parts.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path}: its lists or tables are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path}: is not valid TOML: {error}.{_mend(text, str(error))}") from None


def _mend(text: str, error: str) -> str:
    """Advice for the usual slips, from the line that the parser names."""
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip("\n").rpartition("\n")[2]
    line = line.partition("#")[0].strip(" \t")
    if re.search("[“”‘’„]", line):
        advice = 'use plain quotes (")'
    elif re.search(r"[^\S \t]|[\u200b\ufeff]", line):
        advice = "replace its special spaces with plain ones"
    elif re.search(r"[=,\[]\s*(True|False|TRUE|FALSE)\b", line):
        advice = "write true and false in small letters"
    elif "\\" in line and re.search("escape|hex value", error):
        advice = "write paths with /"
    elif "verwrite" in error or "twice" in error:
        advice = "give each key once"
    elif re.search(r"[=,\[]\s*(?!true|false)[\d.]*\s*[A-Za-z][\w./ -]*\s*($|[,\]}])", line):
        advice = 'put words and sizes in quotes, as in "32K"'
    else:
        return f" The line is {shown(line)}." if line else ""
    return f" In {shown(line)}, {advice}."


def flatten(table: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """Nested tables as one, under dotted names."""
    flat: dict[str, object] = {}
    for name, value in table.items():
        key = f"{prefix}{name}"
        inner = flatten(value, key + ".") if isinstance(value, Mapping) else {key: value}
        if twice := flat.keys() & inner.keys():
            raise InputError(f"{min(twice)} is given twice; keep one.")
        flat.update(inner)
    return flat


def known_entries(table: object, names: Iterable[str], place: str) -> dict[str, Any]:
    """A table's entries under their proper names, of which `names` lists all."""
    if not isinstance(table, Mapping):
        raise InputError(f"{place} must be a table, not {shown(table)}.")
    names = tuple(names)
    entries = {}
    for word, value in table.items():
        name = find_name(str(word), names)
        if name is None:
            advice = suggest(str(word), names) or f" Its keys are {listed(names, 'and')}."
            raise InputError(f"{place} has no key {shown(word)}.{advice}")
        if name in entries:
            raise InputError(f"{name} is given twice; keep one.")
        entries[name] = value
    return entries
