"""`[names]` and `[table.NAME]` in an experiment."""

import re

import pytest
from opgain_analysis.glance.terminal import glance_lines
from support.runner import experiment

import opgain
from opgain.base.errors import InputError
from opgain.experiment.names import named

SWEEP = {
    "workload": "kp",
    "baseline": {"accel": "none"},
    "params": {"accel": ["none", "malu"]},
    "set": {"coprocessor.malu.units": [1, 2], "bus.latency": [2, 10]},
}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"names": {"none": "Plain C"}}, "with the name on the left"),
        ({"names": {"A": {"accel": "mulgf"}}}, "runs only 'none' and 'malu'"),
        ({"names": {"A": {"bus.latency": 2}}}, "which is a setting"),
        ({"names": {"A\nB": {"accel": "none"}}}, "one line"),
        ({"names": {"A": {"accel": "none"}, "B": {"accel": "none"}}}, "could both mean one"),
        ({"table": {"columns": ["cycles"]}}, "write [table.designs]"),
        ({"table": {"design": {}}}, "Did you mean 'designs'?"),
        ({"table": {"../x": {}}}, "small letters, digits and hyphens"),
        ({"table": {"energy": {}}}, "needs energy.measure"),
        ({"table": {"pareto": {}}, "baseline": {}}, "needs a line such as baseline"),
        ({"table": {"x": {"columns": ["cycels"]}}}, "Did you mean 'cycles'?"),
        ({"table": {"x": {"columns": ["ipc", "IPC"]}}}, "has ipc twice"),
        ({"table": {"break-even": {"columns": ["ipc"]}}}, "no column of that table"),
        ({"table": {"x": {"rows": {"bus.latency": 3}}}}, "runs only 2 and 10"),
        ({"table": {"x": {"rows": {"cycles": 3}}}}, "choose rows by a setting"),
        ({"table": {"x": {"rows": {"design": "Malus"}}}}, "not under [names]"),
        ({"table": {"x": {"across": "cycles"}}}, "across takes design"),
        ({"table": {"x": {"units": {"microseconds": "mJ"}}}}, "must be ns, µs, ms or s"),
        ({"table": {"x": {"units": {"accel": "ms"}}}}, "holds no quantities"),
        ({"table": {"x": {"columns": "ipc", "units": {"gates": "kGE"}}}}, "its columns do not"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tables, message):
    with pytest.raises(InputError, match=re.escape(message)):
        opgain.parse_experiment(SWEEP | tables)


@pytest.mark.parametrize(
    ("lanes", "usual", "expected"),
    [
        (1, "FIR", "Filter"),
        (2, "FIR (lanes 2, no dma)", "Filter (lanes 2, no dma)"),
        (4, "FIR (lanes 4, no dma)", "Wide (no dma)"),
    ],
)
def test_the_narrowest_name_wins_and_other_keys_still_tell_designs_apart(lanes, usual, expected):
    names = {"Wide": {"accel": "fir", "coprocessor.fir.lanes": 4}, "Filter": {"accel": "fir"}}
    assert named(names, {"accel": "fir", "coprocessor.fir.lanes": lanes}.get, usual) == expected


def test_renaming_and_reshaping_simulate_nothing(tmp_path):
    tables = {"baseline": {"accel": "none"}, "params": {"accel": ["none", "other"]}}
    opgain.run_sweep(experiment(**tables), jobs=1)
    tables["names"] = {"=Plain_C": {"accel": "none"}, "Ours (v2)": {"accel": "other"}}
    tables["table"] = {"mine": {"columns": ["cycles"], "units": {"cycles": "thousands"}}}
    done = opgain.run_sweep(experiment(**tables), output=tmp_path, jobs=1, report=False)
    assert (done.simulated, done.stored) == (0, 2)
    assert (
        list(done.table()["design"]) == list(done.table("designs")["design"]) == [*tables["names"]]
    )
    assert "Ours (v2)" in " ".join(done.details)
    assert "'=Plain_C" in (tmp_path / "results.csv").read_text()
    assert done.for_analysis.baseline_name == "=Plain_C"
    assert done.for_analysis.shapes["mine"].units == {"cycles": "thousands"}


def test_the_terminal_and_the_api_give_the_table_of_designs_as_it_was_asked_for(tmp_path):
    shape = {"columns": ["design", "instructions"], "headings": {"instructions": "Work"}}
    tables = {"baseline": {"accel": "none"}, "params": {"accel": ["none", "other"]}}
    wanted = experiment(**tables, table={"designs": shape})
    done = opgain.run_sweep(wanted, output=tmp_path, jobs=1, report=False, tables=True)
    lines = [line.split()[:2] for line in glance_lines(done.opening.opening_table, ())]
    first = lines.index(["Design", "Work"]) + 1
    assert lines[first] == ["software", f"{done.table()['instructions'][0]:,}"]
    headings = (tmp_path / "tables" / "designs.csv").read_text().partition("\n")[0]
    assert list(done.table("designs")) == headings.split(",")
