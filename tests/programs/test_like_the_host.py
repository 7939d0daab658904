"""Ordinary programs print, and write, what they do when the host's compiler builds them."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest
from support.gem5 import needs_gem5

import opgain

FOLDER = Path(__file__).parent / "ordinary"
C_PROGRAMS = ["print.c", "scan.c", "system.c", "files.c"]
INPUT = b"1,2, 3,x9 words"
NUMBERS = "data/numbers.txt"


@pytest.fixture(scope="module")
def on_the_host(tmp_path_factory):
    @functools.cache
    def run(name):
        folder = tmp_path_factory.mktemp("host")
        compiler = shutil.which("c++" if name.endswith(".cpp") else "cc")
        subprocess.run([compiler, "-w", FOLDER / name, "-o", "../program"], cwd=folder, check=True)
        (folder / "data").mkdir()
        (folder / NUMBERS).write_text("3 4 5\n")
        done = subprocess.run(
            "../program", cwd=folder, input=INPUT, capture_output=True, check=True
        )
        files = {
            str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()
        }
        del files[NUMBERS]
        return done.stdout.decode(), files, folder / NUMBERS

    return run


def check(on_the_host, name, **options):
    printed, written, numbers = on_the_host(name)
    run = opgain.run(FOLDER / name, stdin=INPUT, files={NUMBERS: numbers}, **options)
    assert run.stdout.splitlines() == printed.splitlines()
    assert run.written == written
    assert run.flags == ("unchecked",)


@pytest.mark.parametrize("name", [*C_PROGRAMS, "wide.c", "library.cpp"])
def test_on_arm(on_the_host, name):
    check(on_the_host, name)


@pytest.mark.parametrize("name", C_PROGRAMS)
def test_on_riscv(on_the_host, name):
    check(on_the_host, name, settings={"core.isa": "rv32im"})


@needs_gem5
@pytest.mark.parametrize("name", ["files.c", "library.cpp"])
def test_on_gem5(on_the_host, name):
    check(on_the_host, name, backend="gem5")
