"""Helpers for tests that drive the command line and small sweeps."""

import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

import opgain
from opgain.cli import main
from opgain.execution.store import Store

DATA = Path(__file__).parents[1] / "runner" / "data"
PUPPET = DATA / "puppet.c"
COMMAND = [sys.executable, "-m", "opgain"]


@dataclass
class Ended:
    status: int
    out: str
    err: str

    def sentence(self, status):
        """The error, which must be one line."""
        assert self.status == status, self
        (line,) = self.err.splitlines()
        return line


def command(capsys, *words):
    """Runs `opgain` in this process."""
    with pytest.raises(SystemExit) as stop:
        main([str(word) for word in words])
    return Ended(stop.value.code or 0, *capsys.readouterr())


def puppet(*args, **more):
    """A `[program.NAME]` table for puppet.c, which does what its arguments say."""
    return {"sources": [str(PUPPET)], "args": list(args), **more}


def experiment(**tables):
    """An experiment on a short program that prints a function of its seed."""
    return opgain.parse_experiment({"program": {"sum": puppet("sum", "{seed}")}, **tables})


def write_long_experiment(folder, seeds):
    """An experiment file whose points each take some tens of milliseconds."""
    shutil.copy(PUPPET, folder)
    path = folder / "long.toml"
    path.write_text(
        f'seeds = {seeds}\n[program.long]\nsources = ["puppet.c"]\nargs = ["long", "{{seed}}"]\n'
    )
    return path


def stored_entries():
    return [entry for entry in Store.default().entries() if entry.path.suffix == ".gz"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def timings(frame):
    return frame.drop(columns="host_seconds")
