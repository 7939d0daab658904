import os
import re
import subprocess
import sys
from pathlib import Path

from opgain_analysis.tables import read_table

from opgain.base.paths import data_path


def blocks(page, language):
    text = data_path("docs", page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def shell(script, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial_runs_as_written(tmp_path):
    output = shell("".join(blocks("tutorial.md", "sh")), tmp_path)

    assert re.search(r"\bsad\s+r\d+, ", output)
    assert (tmp_path / "results/figures/speedup.png").read_bytes().startswith(b"\x89PNG")
    right = read_table(tmp_path / "results", "results").query("accel == 'sad'")
    assert len(right) == 45
    assert right["verified"].all()
    assert (right["speedup"] > 2).all()

    wrong = read_table(tmp_path / "wrong", "results").query("accel == 'sad'")
    assert "Refused with status 1" in output
    assert len(wrong) == 45
    assert wrong["cycles"].isna().all()
