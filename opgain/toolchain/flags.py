"""What a user's flags make the compiler read."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import is_file, user_path
from opgain.base.textfile import read_text, shell_words

_DEEPEST_FILE = 16
# With these alone, an object follows from the preprocessed text. Any other means a fresh build.
_PLAIN = re.compile(
    r"[^-@].*|-[DUIOlLTm].*|-(include|imacros|isystem|iquote|idirafter|std=|Wl,).*"
    r"|-W[\w=+-]*|-(w|g[0-3]?|ansi|pedantic(-errors)?|static|pipe)"
    r"|-f(?!.*(profile|plugin|probabilities|module|pch|preprocess|directives))[\w+-]+(=[\w-]+)?",
    re.DOTALL,
)
_FOR_THE_LINKER = re.compile(r"[^-]|-(l(?!m$)|[LT]|Wl,|f.*(lto|use-ld|sanitize|openmp))")
_NAMES_A_FILE = re.compile(r"(?:,@|^@|^--?specs=|^-fplugin=|^-fprofile-use=)([^,]+)")


def expanded(flags: Iterable[str], folder: Path | None, depth: int = 0) -> Iterator[str]:
    """With the words of each `@file` in its place."""
    for flag in flags:
        if not flag.startswith("@"):
            yield flag
            continue
        path = user_path(flag[1:], folder or Path())
        if not is_file(path):
            raise InputError(f"cflags has {flag}, but {path} is not a file.")
        if depth == _DEEPEST_FILE:
            raise InputError(f"{path}: names itself, in the end; take that @ out.")
        try:
            words = shell_words(read_text(path))
        except ValueError:
            raise InputError(f"{path}: has an unclosed quote.") from None
        yield from expanded(words, folder, depth + 1)


def without_make_rules(flags: Iterable[str]) -> Iterator[str]:
    """A Makefile's flags for listing headers would only leave files in the user's folder."""
    words = iter(flags)
    for flag in words:
        if flag in ("-MF", "-MT", "-MQ"):
            next(words, None)
        elif not re.fullmatch(r"-M(M?D|P|[FTQ].+)|-Wp,-MM?D,[^,]*", flag):
            yield flag


def without_system_libraries(flags: Iterable[str]) -> tuple[str, ...]:
    """The runtime has what there is of these, unless -L may lead to the user's own."""
    flags = tuple(flags)
    searches = any(flag.startswith("-L") for flag in flags)
    needless = ("-pthread",) if searches else ("-pthread", "-lpthread", "-latomic", "-lrt")
    return tuple(flag for flag in flags if flag not in needless)


def are_plain(flags: Iterable[str]) -> bool:
    return all(_PLAIN.fullmatch(flag) for flag in flags)


def leave_the_link_alone(flags: Iterable[str]) -> bool:
    """Whether it follows from the objects. Under -flto the assembler reads its files only then."""
    return all(_PLAIN.fullmatch(flag) and not _FOR_THE_LINKER.match(flag) for flag in flags)


def named_files(flags: Iterable[str], folder: Path) -> list[Path]:
    """Those that neither the preprocessor nor the linker will own up to."""
    return [folder / name for flag in flags for name in _NAMES_A_FILE.findall(flag)]
