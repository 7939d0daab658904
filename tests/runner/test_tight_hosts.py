"""Hosts that limit address space, or whose home folder cannot be written."""

import os
import resource
import subprocess

import pytest
from support.plugins import write_main
from support.runner import COMMAND

from opgain.base import paths

EXPERIMENT = """baseline = { accel = "none" }
[program.p]
sources = ["main.c"]
[params]
accel = ["none", "mulgf"]
[set]
"dcache.size" = ["4K", "32K"]
"""
WHOLE_HEAP = """volatile char *block = malloc(250 << 20);
    for (int i = 0; i < 250; i++) block[i << 20] = i;
    printf("%d", block[99 << 20]);"""


def opgain(*words, limit=resource.RLIM_INFINITY, folder=None, **environment):
    return subprocess.run(
        [*COMMAND, *words],
        cwd=folder,
        env={k: v for k, v in (os.environ | environment).items() if v},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
        capture_output=True,
        text=True,
    )


def test_a_sweep_and_its_report_need_only_2_gib_and_no_home(tmp_path, fresh_store):
    write_main(tmp_path / "main.c", WHOLE_HEAP)
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    (tmp_path / "home").touch()
    unset = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "OPENBLAS_NUM_THREADS")
    environment = {"HOME": str(tmp_path / "home"), **dict.fromkeys(unset, "")}
    done = opgain("sweep", "e.toml", "-o", "out", limit=2 << 30, folder=tmp_path, **environment)
    assert done.returncode == 0, done.stderr
    assert "atplotlib" not in done.stderr
    assert (tmp_path / "out" / "report.html").exists()
    assert {"matplotlib", "plugins", "runtime"} <= {path.name for path in fresh_store.iterdir()}


@pytest.mark.parametrize(("limit", "state"), [(2 << 30, "ok"), (1 << 30, "MISSING")])
def test_doctor_objects_to_less_than_2_gib(limit, state):
    lines = opgain("doctor", limit=limit, OPGAIN_GEM5="").stdout.splitlines()
    (line,) = (line for line in lines if "address space" in line)
    assert line.startswith(state)
    assert ("ulimit -v 2097152" in line) == (state == "MISSING")


@pytest.mark.parametrize("free_blocks", [0, 1 << 30])
def test_a_full_home_folder_is_left_alone(tmp_path, monkeypatch, free_blocks):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    disk = os.statvfs_result((4096, 4096, 1 << 30, free_blocks, free_blocks, 0, 0, 0, 0, 255))
    real = os.statvfs
    monkeypatch.setattr(os, "statvfs", lambda path: disk if path.parent == tmp_path else real(path))
    assert paths.user_cache() == (tmp_path / "opgain" if free_blocks else paths.cache_dir())
