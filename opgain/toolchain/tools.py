"""Finds the compilers, runs them, and turns their complaints into one sentence."""

import codecs
import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from opgain.base.errors import InputError

TIME_LIMIT_SECONDS = 600

# These would let the host's headers and libraries into a program for the simulated core.
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_COMPLAINT = re.compile(
    r"\berror\b|undefined reference|undefined symbol|multiple definition|cannot find", re.IGNORECASE
)
# The assembler first names a line of the macro, and last the line that used it.
_INSIDE_MACRO = re.compile(
    r"^.*: (?P<error>Error: .*)(\n(?P<use>.*): +Info: macro invoked from here)+", re.MULTILINE
)


@dataclass(frozen=True)
class Tool:
    """An external program, and the Debian packages that bring it."""

    command: str
    purpose: str
    packages: str
    variable: str | None = None
    """The environment variable that names another program to use in its place."""

    def find(self) -> str:
        chosen = os.environ.get(self.variable, "") if self.variable else ""
        found = shutil.which(chosen or self.command)
        if found:
            return str(Path(found).absolute())
        if chosen:
            raise InputError(f"{self.variable} names '{chosen}', which is not a program; unset it.")
        raise InputError(
            f"{self.command}, {self.purpose}, is not on PATH; "
            f"on Debian, install it with 'apt-get install {self.packages}'."
        )

    def version(self) -> str:
        return self.ask("--version").partition("\n")[0]

    def identity(self) -> tuple[str, int, int]:
        """A wrapper script can be edited while the version stays the same."""
        status = Path(self.find()).stat()
        return self.version(), status.st_size, status.st_mtime_ns

    def ask(self, *options: str) -> str:
        """The answer to an option that only prints something, remembered."""
        return _ask(self.find(), *options)

    def attempt(
        self, arguments: Sequence[str | Path], task: str, folder: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Like `run`, for a program whose complaints the caller reads itself."""
        return attempt([self.find(), *map(str, arguments)], task, folder)

    def output(self, arguments: Sequence[str | Path], task: str, folder: Path) -> bytes:
        """Like `run`, for output in any encoding."""
        done = attempt([self.find(), *map(str, arguments)], task, folder, errors="surrogateescape")
        if done.returncode != 0:
            messages = done.stderr.encode(errors="surrogateescape").decode(errors="replace")
            raise _failure(task, messages, done.returncode, folder)
        return done.stdout.encode(errors="surrogateescape")

    def run(self, arguments: Sequence[str | Path], task: str, folder: Path | None = None) -> str:
        """Returns standard output. `task` completes "Cannot ..." if the program fails."""
        return _run([self.find(), *map(str, arguments)], task, folder)


HOST_CC = Tool("cc", "the C compiler that builds extensions", "gcc libc6-dev", "OPGAIN_CC")
HOST_CXX = Tool("c++", "the C++ compiler that builds devices", "g++", "OPGAIN_CXX")
HOST_NM = Tool("nm", "which lists an extension's globals", "binutils")


@functools.cache
def _ask(program: str, *options: str) -> str:
    return _run([program, *options], f"run {program}", None).strip()


def attempt(
    command: Sequence[str],
    task: str,
    folder: Path | None,
    seconds: int | None = None,
    errors: str = "replace",
) -> subprocess.CompletedProcess[str]:
    """Fails only if the command cannot start, or does not end in time."""
    seconds = seconds or TIME_LIMIT_SECONDS
    environment = {k: v for k, v in os.environ.items() if k not in _SEARCH_VARIABLES}
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment | {"LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors=errors,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"Cannot {task}: it took over {seconds} seconds.") from None
    except (OSError, ValueError) as failure:
        raise InputError(f"Cannot {task}: {failure}.") from None


def _run(command: list[str], task: str, folder: Path | None) -> str:
    done = attempt(command, task, folder)
    if done.returncode != 0:
        raise _failure(task, done.stderr, done.returncode, folder)
    return done.stdout


def _failure(task: str, messages: str, status: int, folder: Path | None) -> InputError:
    """The tools complain of how a file was saved as if its first words were wrong."""
    complaint = _first_complaint(messages, status)
    if place := re.match(r"(.+?):\d+:", complaint):
        start = _first_bytes((folder or Path()) / place[1])
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            complaint = f"{place[1]} is in UTF-16; save it as UTF-8"
        elif start == codecs.BOM_UTF8 and (place[1].endswith(".s") or "\ufeff" in complaint):
            complaint = f"{place[1]} has a byte-order mark; save it as UTF-8 without one"
    return InputError(f"Cannot {task}: {complaint}.")


def _first_bytes(path: Path) -> bytes:
    with suppress(OSError, ValueError), path.open("rb") as file:
        return file.read(len(codecs.BOM_UTF8))
    return b""


def _first_complaint(messages: str, status: int) -> str:
    messages = _INSIDE_MACRO.sub(r"\g<use>: \g<error>", messages)
    lines = [line.strip() for line in messages.splitlines() if line.strip()]
    # A line with a margin quotes the source, and collect2 only repeats that the linker failed.
    told = [line for line in lines if not re.match(r"\d* *\||collect2:", line)]
    complaints = [line for line in told if _COMPLAINT.search(line) and "warning:" not in line]
    first = next(iter(complaints or told or lines), f"the program ended with status {status}")
    first = re.sub(r"^\S*/(ld|cc\w+\.s)(:\d+)?: ?", "", first).rstrip(".")
    if "undefined reference to `main'" in first:
        return "no source defines main"
    return first + (f" (and {len(complaints) - 1} more)" if len(complaints) > 1 else "")
