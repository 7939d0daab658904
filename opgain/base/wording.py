"""Puts users' values and names into messages, and finds the name that they mean."""

import difflib
from collections.abc import Iterable


def shown(value: object) -> str:
    """A user's value for a message: on one line, and short."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    text = text if isinstance(value, bool | int | float | str | list | tuple | dict) else str(value)
    return text if len(text) <= 200 else text[:200] + "..."


def listed(words: Iterable[str], last: str = "or") -> str:
    *first, final = list(words) or ["nothing"]
    return f"{', '.join(first)} {last} {final}" if first else final


def suggest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest known name, to append to a message, or nothing."""
    names = {name.casefold(): name for name in known}
    word = word.casefold()[:200]
    # `width` is nearer to `core.width` than its spelling says.
    nearest = [name for name in names if name.endswith("." + word)]
    nearest = nearest or difflib.get_close_matches(word, names, n=1, cutoff=cutoff)
    return f" Did you mean '{names[nearest[0]]}'?" if nearest else ""


def find_name(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` spells, perhaps in other letter case or with - for _."""
    names = list(known)
    if word in names:
        return word
    loose = word.strip().casefold().replace("-", "_")
    return next((name for name in names if name.casefold().replace("-", "_") == loose), None)
