"""Debian 13's binutils is 2.44, which the patches are not for."""

import os
import subprocess

import pytest

from opgain.base.paths import data_path
from opgain.toolchain import binutils


@pytest.fixture(params=["2.40-2", "2.44-3"])
def offered(request, tmp_path, monkeypatch):
    """A system with no package installed, whose apt only says what it is asked."""
    programs = {
        "apt-cache": f"echo '  Candidate: {request.param}'",
        "apt-get": f'echo "$@" >> {tmp_path}/asked',
        "dpkg-query": "exit 1",
        "id": "echo 0",
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    return request.param


def test_the_source_is_installed_only_where_it_can_be_used(offered, tmp_path):
    script = data_path(".ci", "install-packages")
    subprocess.run([script, "make", "binutils-source@2.40"], check=True)
    wanted = "make binutils-source" if offered == "2.40-2" else "make"
    assert (tmp_path / "asked").read_text().endswith(f"recommends {wanted}\n")


def test_the_source_is_advised_only_where_it_can_be_used(offered):
    assert binutils.source_installable() == (offered == "2.40-2")
