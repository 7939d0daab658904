import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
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


def test_the_first_program_of_the_manual_runs_from_source_and_as_an_elf_file(tmp_path):
    examples = [block for block in blocks("programs.md", "sh") if "sum.c" in block]
    output = shell("".join(block for block in examples if "leaks" not in block), tmp_path)
    assert output.splitlines().count(str(sum(1000 % i for i in range(1, 1001)))) == 3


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

    answer = tmp_path / "answer"
    runs = read_table(answer, "results")
    assert runs["verified"].all()
    cycles = runs.set_index(["design", "positions", "bus.latency"])["cycles"]
    crossings = pd.read_csv(answer / "tables/break-even.csv")
    crossings = crossings.query("design == 'matcher' and rival == 'sad'").set_index("axis")
    latency = crossings.loc[["bus.latency"]].query("positions == 64")["value"].item()
    size = crossings.loc[["positions"]].query("`bus.latency` == 10")["value"].item()
    ahead = cycles["matcher"] < cycles["sad"].reindex(cycles["matcher"].index)
    assert ahead[64].to_dict() == {value: value < latency for value in (2, 10, 50, 200)}
    assert ahead[:, 10].to_dict() == {value: value > size for value in (1, 4, 16, 64)}

    front = pd.read_csv(answer / "tables/pareto.csv").query("positions == 64 and on_front")
    fronts = front.groupby("bus.latency")["gates"].agg(list)
    assert (fronts[2], fronts[200]) == ([0, 600, 7450, 8800], [0, 600])
    assert "within a budget of 5,000 gates, the fastest design is sad, with" in output
    for name in ("break-even-bus-latency", "break-even-positions", "pareto", "split"):
        assert (answer / "figures" / f"{name}.png").is_file()
