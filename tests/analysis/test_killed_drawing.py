import subprocess
import sys
import time

import psutil
import pytest

from opgain.base.errors import InputError
from opgain.runner.output.folder import claimed

DRAWS_FOR_EVER = """
import os, sys, time
from pathlib import Path
from opgain_analysis import drawers
from opgain.runner.output.folder import claimed

def draw(figure):
    os.write(1, b"drawing\\n")
    time.sleep(600)

drawers._draw = draw
os.cpu_count = lambda: 2
with claimed(Path(sys.argv[1]), "mine", "builtin", False), drawers.Drawers() as busy:
    busy.start(dict.fromkeys("abcd"))
    busy.finish("a", None)
"""


def is_free(folder):
    try:
        with claimed(folder, "mine", "builtin", False):
            return True
    except InputError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux draws in several processes")
def test_a_kill_while_figures_are_drawn_frees_the_folder(tmp_path):
    command = [sys.executable, "-c", DRAWS_FOR_EVER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sweep:
        assert [sweep.stdout.readline(), sweep.stdout.readline()] == [b"drawing\n"] * 2
        drawers = psutil.Process(sweep.pid).children()
        assert not is_free(tmp_path)
        sweep.kill()
    deadline = time.monotonic() + 30
    while not (freed := is_free(tmp_path)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for drawer in () if freed else drawers:
        drawer.kill()
    assert freed
