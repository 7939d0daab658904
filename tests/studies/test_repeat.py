"""What a repeat does not do again, and what a second process does for it."""

import subprocess
import sys

import pandas as pd
import pytest
from opgain_analysis import drawers, figures
from opgain_analysis.content import Bars, Figure

import opgain
from opgain.execution.figures import StoredFigures
from opgain.model.workload import Verdict
from opgain.plugins.loading import load_plugins, sharing_plugins
from opgain.runner import check

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

# In processes of their own, since one with threads does everything itself.
BOTH_ENDS = """
import os, signal, sys
from functools import partial
from opgain.base.stored_only import begin_work
from opgain.studies.second_core import from_both_ends

waiting, reached = os.pipe()

def task(number, is_here):
    if number == 0:
        os.read(waiting, 1)
    if number == 2 and not is_here:
        os.write(reached, b"!")
        eval(sys.argv[1])
    return f"{number}{'h' if is_here else 'f'}"

with from_both_ends([partial(task, number) for number in range(5)], 2) as results:
    print(*results)
"""

STUDIES = """
import os, sys
from dataclasses import replace
from pathlib import Path
import opgain
from opgain.studies import bartolini
from opgain.studies.base import Finding, Question
from opgain.studies.reproduce import run_studies

waiting, reached = os.pipe()
home, folder = os.getpid(), Path(sys.argv[1])

def wait(results):
    if run == "repeat":
        os.read(waiting, 1)
    return ()

def mark(results):
    (folder / f"{run}-{'here' if os.getpid() == home else 'fork'}").touch()
    if run == "repeat":
        os.write(reached, b"!")
    return [Finding(f"{results['bartolini-table2']['cycles'].sum()} cycles.")]

small = replace(bartolini.STUDY, experiments=("bartolini-table2",))
studies = [replace(small, name="first", experiments=("ernst-step",), parts=(wait,))]
studies.append(replace(small, parts=(bartolini.points.table2, mark)))
for run in ("first", "repeat"):
    done = run_studies(studies, Question(), folder / run, jobs=2)
    print(done.simulated > 0)
"""


def python(script, argument):
    command = [sys.executable, "-c", script, argument]
    return subprocess.check_output(command, text=True, timeout=600).split()


@linux_only
@pytest.mark.parametrize(
    ("step", "last_three"),
    [
        ("None", "2f 3f 4f"),
        ("begin_work()", "2h 3f 4f"),
        ("1 / 0", "2h 3f 4f"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "2h 3h 4h"),
    ],
)
def test_what_the_second_process_cannot_do_is_done_by_the_first(step, last_three):
    first, second, *others = python(BOTH_ENDS, step)
    assert (first, second[0], others) == ("0h", "1", last_three.split())


@linux_only
@pytest.mark.usefixtures("fresh_store")
def test_only_a_stored_study_goes_to_the_second_process_and_the_report_is_the_same(tmp_path):
    assert python(STUDIES, tmp_path) == ["True", "False"]
    assert {path.name for path in tmp_path.glob("*-*") if path.is_file()} == {
        "first-here",
        "repeat-fork",
    }
    for name in ("results.csv", "claims.csv", "report.json", "report.html", "manifest.json"):
        assert (tmp_path / "first" / name).read_text() == (tmp_path / "repeat" / name).read_text()


@pytest.mark.usefixtures("fresh_store")
def test_a_figure_is_drawn_again_only_if_anything_that_makes_it_has_changed(tmp_path, monkeypatch):
    drawn = []

    def draw(figure):
        drawn.append(figure)
        return [b"png %d" % len(drawn), b"pdf"]

    def image(height=1, **options):
        folder = tmp_path / f"folder-{len(list(tmp_path.iterdir()))}"
        data = pd.DataFrame({"x": ["a"], "y": [height]})
        with drawers.Drawers(archive=StoredFigures()) as busy:
            figures.refresh(
                [Figure("f", "", "", data, Bars(x="x", y="y", **options))], folder, busy
            )
        return (folder / "f.png").read_bytes()

    monkeypatch.setattr(drawers, "_draw", draw)
    assert [image(), image(), image(2), image(log_y=True)] == [b"png %d" % n for n in (1, 1, 2, 3)]
    with monkeypatch.context() as patch:
        patch.setattr(figures, "_drawing_code", figures._drawing_code.__wrapped__)
        patch.setattr(figures, "version", lambda name: "another")
        assert image() == b"png 4"
    usage = opgain.cache_usage()["figures"]
    assert usage.files == 4
    for entry in usage.folder.glob("*/*"):
        entry.write_bytes(entry.read_bytes()[:-5])
    assert image() == b"png 5"
    assert opgain.prune_cache().files == 3
    assert opgain.prune_cache(max_size=0).files == 1


@pytest.mark.usefixtures("fresh_store")
def test_one_verdict_serves_every_design_on_the_same_problem(monkeypatch):
    monkeypatch.setattr(check, "SLOW_SECONDS", 0)
    opgain.run("field-mul")
    monkeypatch.setattr(
        "opgain.experiment.catalogue.SuiteWorkload.check", lambda *_: Verdict(False, {}, "asked")
    )
    assert opgain.run("field-mul", params={"accel": "mulgf"}).verified
    for other in ({"seed": 2}, {"curve": "K-163"}):  # that curve has the same field
        with pytest.raises(opgain.RunError, match="asked"):
            opgain.run("field-mul", params=other)


def test_plugins_are_shared_only_within_one_command():
    with sharing_plugins():
        shared = load_plugins()
        assert load_plugins() is shared
        assert load_plugins(["zkne"]) is not shared
    assert load_plugins() is not shared
