"""The little of TOML that a proposal's files need."""

import json
import re
from collections.abc import Mapping

_LONGEST_LINE = 100


def key_text(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else value_text(name)


def value_text(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{key_text(name)} = {value_text(inner)}" for name, inner in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def entry(name: str, value: object) -> str:
    """A name's dots stay, as those of a machine key should."""
    line = f"{name} = {value_text(value)}"
    if len(line) > _LONGEST_LINE and isinstance(value, list | tuple):
        return "\n".join([f"{name} = [", *(f"    {value_text(item)}," for item in value), "]"])
    return line
