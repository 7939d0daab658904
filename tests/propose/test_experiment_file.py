"""Programs are read from the command line or a file, and written so that they read the same."""

import pytest

from opgain.backends import get_backend
from opgain.experiment import load_experiment
from opgain.propose.experiment_file import ExperimentFile
from opgain.runner.plan import Planner
from opgain.runner.programs import read_programs
from opgain.workloads.words import BuildOptions

EXPERIMENT = """\
machine = "ibex"
seeds = 3
instruction_limit = 123456
baseline = { accel = "none", core.read_ports = 3 }
set.core.read_ports = [2, 3]
params.accel = ["mine", "none"]

[program."one of two"]
sources = ["main.c"]
defines = ['TEXT="a \\b"']
cflags = ["-O3"]
args = ["{seed}", "{size}"]
stdin_file = "input.bin"
files = ["input.bin"]
heap = "2M"
params.size = { default = 0, low = 0 }
params.fast = false
params.mode = { default = "a", choices = ["a", "b"] }

[program.other]
sources = ["main.c"]
stdin = "seed {seed}"

[[grid]]
workload = "one of two"
params.size = 16
[[grid]]
workload = ["other", "kp"]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    (tmp_path / "input.bin").write_bytes(b"\xff{seed}")
    (tmp_path / "mine.toml").write_text(EXPERIMENT)
    return tmp_path / "mine.toml"


def points(experiment):
    planner = Planner(experiment, get_backend("builtin"))
    return [planner.point(choice) for choice in planner.choices()]


def test_a_file_gives_the_baselines_point_of_each_program(file, capsys):
    found = points(read_programs([[file]], tell=print))
    assert [one.software.workload for one in found] == ["one of two", "other", "kp"]
    assert {one.hardware.keys["core.read_ports"] for one in found} == {3}
    assert {(one.software.params["accel"], one.software.params["seed"]) for one in found} == {
        ("none", 1)
    }
    assert "core.read_ports=3" in capsys.readouterr().out


def test_one_program_of_a_file_takes_further_headers_and_macros(file):
    (point,) = points(read_programs([[f"{file}:other"]], BuildOptions([file.parent], ["N=4"])))
    assert point.launch.program.include == (file.parent,)
    assert "N=4" in point.launch.program.defines


def test_the_written_experiment_launches_the_same_programs(file):
    original, folder = read_programs([[file]]), file.parent / "found"
    written = ExperimentFile(original, folder)
    folder.mkdir()
    for name, content in written.inputs.items():
        (folder / name).write_bytes(content)
    (folder / "experiment.toml").write_text(written.text([1], has_extension=False))
    again = load_experiment(folder / "experiment.toml")

    def launch(point):
        launch, code = point.launch, point.launch.program
        files = [path.resolve() for path in (*code.files, *launch.allowance.files.values())]
        return (
            files,
            code.defines,
            code.cflags,
            launch.args,
            launch.stdin,
            launch.allowance.heap_bytes,
        )

    assert again.instruction_limit == 123456
    for before, after in zip(points(original), points(again), strict=True):
        assert launch(before) == launch(after)
        assert before.hardware.keys == after.hardware.keys
