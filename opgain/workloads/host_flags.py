"""Takes from a command for another compiler what tells how its source is meant."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opgain.toolchain.flags import are_plain

_PATHS = ("-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros")
_KEPT_PAIRS = (*_PATHS, "-D", "-U", "-o")
_DROPPED_PAIRS = re.compile(
    r"-(M[FTQJ]|X\w+|x|arch|target|mllvm|isysroot|iprefix|include-pch|wrapper|B|-param|-sysroot)"
)
_KEPT = re.compile(r"-(O[0-3sgz]?|Ofast|std=[\w+]+|ansi|f.+|Wno-[\w=+-]+)")
# These serve an operating system, a tool or a later link, and not the program's meaning.
_FOR_THE_HOST = re.compile(
    r"-f(no-)?(pic|PIC|pie|PIE|plt|semantic-interposition|visibility.*|(fat-)?lto.*|use-.*"
    r"|stack-.*|split-stack|cf-protection.*|hardened|sanitize.*|openmp.*|openacc.*|.*coverage.*"
    r"|instrument-.*|.*unwind-tables|.*diagnostics.*|message-length.*|dump-.*|opt-info.*|save-.*"
    r"|.*-report.*|callgraph-info.*|compare-debug.*|syntax-only|deps-.*|analyzer.*)"
    r"|-[DU]_FORTIFY_SOURCE(=.*)?"
)
_HOST_HEADERS = re.compile(
    r"/usr(/local)?/include(/\w+-linux-\w+|/c\+\+/.*)?|/usr/lib/(gcc|llvm).*"
)


def portable(words: Iterable[str], folder: Path) -> Iterator[tuple[str, str]]:
    """Each flag that is kept, with its value if it has one. Paths are made absolute.

    Only known flags are kept, so nothing that the file names can be run.
    """
    rest = _unwrapped(words)
    for word in rest:
        option = next((one for one in _KEPT_PAIRS if word.startswith(one)), None)
        if _DROPPED_PAIRS.fullmatch(word):
            next(rest, None)
        elif option:
            value = word.removeprefix(option) or next(rest, "")
            if option in _PATHS:
                path = os.path.normpath(folder / value)
                # A header that is not here is looked for on the search path.
                is_searched = option in ("-include", "-imacros") and not os.access(path, os.F_OK)
                value = value if is_searched else path
            if value and not (
                _FOR_THE_HOST.fullmatch(option + value) or _HOST_HEADERS.fullmatch(value)
            ):
                yield option, value
        elif _KEPT.fullmatch(word) and are_plain([word]) and not _FOR_THE_HOST.fullmatch(word):
            yield word, ""


def _unwrapped(words: Iterable[str]) -> Iterator[str]:
    """With what is passed on to the preprocessor as flags of its own."""
    rest = iter(words)
    for word in rest:
        if word.startswith("-Wp,"):
            yield from word.split(",")[1:]
        elif word != "-Xpreprocessor":
            yield word
