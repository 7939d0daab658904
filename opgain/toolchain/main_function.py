"""What a source's text, before it is preprocessed, says of the functions that it defines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_LINE_MARK = re.compile(r"^# \d.*", re.MULTILINE)
_OLD_PARAMETERS = r"(?:\s*\w+\s[\w\s,*\[\]]+;){0,3}"  # as before ANSI C
_NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
_CONDITION = r"^[ \t]*#[ \t]*(if|el|endif)([^\n]*)"
_ASKS_FOR_MACRO = re.compile(r"(?:def\s+|\s+defined[\s(]+)(\w+)[\s)]*")


def text_of(file: Path) -> str:
    """Empty if it cannot be read, which the compiler will then say."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    except OSError:
        return ""


def definitions(text: str, suffix: str, function: str = "main") -> Iterator[tuple[str, ...]]:
    """For each definition, the conditions around it, each without its `#if`."""
    name = re.escape(function)
    if not re.search(rf"{name}\s*[(:]", text):
        return
    code = _NOT_CODE.sub(" ", _LINE_MARK.sub("", text))
    definition = rf"(?<![\w:.>]){name}\s*\([^;{{}}()]*\){_OLD_PARAMETERS}\s*(?:try\s*)?\{{"
    if suffix in (".s", ".S"):
        definition = rf"^[ \t]*{name}:"
    conditions: list[str] = []
    for found in re.finditer(f"{_CONDITION}|{definition}", code, re.MULTILINE):
        if found[1] is None:
            yield tuple(conditions)
        elif found[1] == "if":
            conditions.append(found[2])
        else:
            conditions[-1:] = [""] * (found[1] == "el")


def likely_has_main(file: Path, defines: Sequence[str]) -> bool:
    """A library's file often has a `main` for its own tests, under a macro that is not defined."""
    text = text_of(file)
    defined = {one.partition("=")[0] for one in defines} | set(re.findall(r"define\s+(\w+)", text))

    def may_hold(condition: str) -> bool:
        asked = _ASKS_FOR_MACRO.fullmatch(condition)
        return (
            asked[1] in defined or asked[1].startswith("__") if asked else condition.strip() != "0"
        )

    return any(all(map(may_hold, conditions)) for conditions in definitions(text, file.suffix))
