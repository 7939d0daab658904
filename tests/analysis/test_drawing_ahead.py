"""Figures that are started before their folder is written."""

import os
import subprocess
import sys

import pytest

# In a process of its own, since one with threads draws everything itself.
DRAWS = """
import os, sys
from pathlib import Path
import pandas as pd
from opgain_analysis import drawers, figures
from opgain_analysis.content import Bars, Figure

def made(height):
    data = [pd.DataFrame({"x": ["a", "λ"], "y": [height, n]}) for n in range(4)]
    return [Figure(f"f{n}", "", "", data[n], Bars(x="x", y="y")) for n in range(4)]

def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}

ahead, plain = Path(sys.argv[1], "ahead"), Path(sys.argv[1], "plain")
os.cpu_count = lambda: 1
figures.refresh(made(5), ahead)
figures.refresh(made(7), plain)
before = files(ahead)
os.cpu_count = lambda: 2
with drawers.Drawers() as busy:
    figures.draw_ahead(made(7), ahead, busy)
assert files(ahead) == before != files(plain), "a run that was given up changed the folder"
with drawers.Drawers() as busy:
    figures.draw_ahead(made(6), ahead, busy)
    figures.draw_ahead(made(7), ahead, busy)
    sys.modules["opgain_analysis.draw"].images = None  # so this process can draw nothing itself
    figures.refresh(made(7), ahead, busy)
assert files(ahead) == files(plain)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux draws in several processes")
def test_they_are_the_same_and_reach_the_folder_only_with_the_report(tmp_path):
    subprocess.run([sys.executable, "-c", DRAWS, tmp_path], check=True)


def test_a_damaged_part_of_the_font_gives_way_to_the_whole(tmp_path):
    def families():
        script = "from opgain_analysis.draw.font import families; print(*families(), sep=',')"
        environment = {**os.environ, "MPLCONFIGDIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)

    assert families() == "DejaVu Sans Basic,DejaVu Sans\n"
    (part,) = tmp_path.glob("*.ttf")
    part.write_bytes(part.read_bytes()[:100])
    assert families() == "DejaVu Sans\n"
