"""The output folder's files, and whose they are."""

import csv
import hashlib
import json
import shutil

import pandas as pd
import pytest
from opgain_analysis import ReportError, build_report
from opgain_analysis.tables import read_manifest, read_table
from support.runner import DATA, PUPPET, experiment, puppet

import opgain
from opgain.execution.store import Store
from opgain.model.job import Outcome, Region
from opgain.runner.one_run import plan_job, single_point
from opgain.runner.output.folder import claimed


def sweep_into(folder, trial, **options):
    return opgain.run_sweep(trial, output=folder, report=False, **options)


def test_the_folder_holds_what_the_api_returns_and_says_what_ran(tmp_path):
    trial = experiment(
        seeds=2,
        profile=True,
        baseline={"core.width": 1},
        set={"core.width": [1, 2], "core.mhz": 50, "dcache.size": [512, 1024]},
        plot={"x": "core.width", "color": "Dcache.Size", "y": "speedup"},
    )
    done = sweep_into(tmp_path, trial)
    manifest = read_manifest(tmp_path)
    assert manifest["tables"] == [
        *("results", "regions", "profiles", "operations"),
        *("lines", "mix", "stacks", "skipped"),
    ]
    for name in manifest["tables"]:
        pd.testing.assert_frame_equal(read_table(tmp_path, name), done.table(name))
    assert (manifest["axes"], manifest["seeds"]) == (["core.width"], [1, 2])
    assert (manifest["runs"], manifest["failed"], manifest["skipped"]) == (4, 0, 4)
    assert manifest["plots"][0]["colour"] == "dcache.size"
    assert "arm-none-eabi" in manifest["compiler"]
    elf = plan_job(single_point(PUPPET)).elf
    assert list(manifest["programs"].values()) == [hashlib.sha256(elf).hexdigest()]
    columns = list(done.table())
    assert columns[columns.index("status") :][:4] == ["status", "cycles", "instructions", "ipc"]
    assert set(columns) == {*manifest["columns"], *manifest["counters"]}


def test_a_back_end_s_files_are_kept_and_what_it_cannot_measure_is_empty(tmp_path, monkeypatch):
    outcomes = iter(
        Outcome(exit_code=0, regions={0: Region(4, 2, 1, counters)}, files={"stats.txt": text})
        for counters, text in (({"loads": 0, "uops": 3}, b"first"), ({"uops": 5}, b"second"))
    )
    monkeypatch.setattr(Store, "get", lambda *_: next(outcomes))
    rows = sweep_into(tmp_path, experiment(seeds=2)).table()
    assert (tmp_path / "files" / "2" / "stats.txt").read_bytes() == b"second"
    assert list(rows["uops"]) == [3, 5]
    assert list(rows["loads"].isna()) == [False, True]


def test_names_stay_text(tmp_path):
    names = ['=HYPERLINK("x")', "-2+3", "@home", "'quoted", "NA", "1e5", 'a,"b" é']
    sweep_into(tmp_path, experiment(program={name: puppet("sum") for name in names}))
    assert list(read_table(tmp_path, "results")["workload"]) == names
    with (tmp_path / "results.csv").open(newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


def test_a_rerun_replaces_its_own_results_and_keeps_those_of_other_points(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    sweep_into(tmp_path, experiment(seeds=2, profile=True))
    for _ in range(2):
        sweep_into(tmp_path, experiment(seeds=3))
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")}
    assert {name for name in files if not name.startswith("previous/")} == {
        *("notes.txt", "manifest.json", "results.csv", "regions.csv")
    }
    assert len(read_table(tmp_path, "results")) == 3
    assert len(read_table(tmp_path / "previous", "results")) == 2


def test_another_experiment_s_folder_is_refused_unless_forced(tmp_path):
    shutil.copytree(DATA / "output-v1", tmp_path, dirs_exist_ok=True)
    theirs = (tmp_path / "results.csv").read_bytes()
    with pytest.raises(opgain.InputError, match=r"results of the experiment 'sample'.*--force"):
        sweep_into(tmp_path, experiment())
    assert (tmp_path / "results.csv").read_bytes() == theirs
    sweep_into(tmp_path, experiment(), force=True)
    assert (tmp_path / "previous" / "results.csv").read_bytes() == theirs


def test_files_of_one_name_in_several_folders_each_keep_their_tables(tmp_path):
    out = tmp_path / "out"
    for width, design in enumerate(("first", "second", "third"), 1):
        file = tmp_path / design / "experiment.toml"
        file.parent.mkdir()
        file.write_text(f'workload = "field-mul"\nset.core.width = {width}')
        sweep_into(out, file)
    places = (out / "previous" / "from-first", out / "previous" / "from-second", out)
    assert [read_table(place, "results")["core.width"].item() for place in places] == [1, 2, 3]


def test_another_tool_s_results_a_file_and_a_busy_folder_are_refused(tmp_path):
    (tmp_path / "results.csv").write_text("a,b\n")
    with pytest.raises(opgain.InputError, match=r"holds other results \(results.csv\)"):
        sweep_into(tmp_path, experiment())
    with pytest.raises(opgain.InputError, match="it is a file"):
        sweep_into(tmp_path / "results.csv", experiment())
    with (
        claimed(tmp_path / "busy", "experiment", "builtin", force=False),
        pytest.raises(opgain.InputError, match="another sweep is writing"),
    ):
        sweep_into(tmp_path / "busy", experiment())


def test_empty_rows_left_by_a_spreadsheet_are_in_no_table(tmp_path):
    trial = experiment(profile=True, set={"dcache.size": [512, 1024]})
    sweep_into(tmp_path, trial)
    (tmp_path / "claims.csv").write_text("id,published,measured\nernst.a,17,17\nernst.b,4,\n")
    for name in ("results", "regions", "profiles", "skipped", "claims"):
        whole = read_table(tmp_path, name)
        assert not whole.empty
        with (tmp_path / f"{name}.csv").open("a") as file:
            file.write("," * (len(whole.columns) - 1) + "\n")
        pd.testing.assert_frame_equal(read_table(tmp_path, name), whole, check_dtype=False)


def test_a_folder_of_format_1_is_still_read_and_a_later_format_is_refused(tmp_path):
    shutil.copytree(DATA / "output-v1", tmp_path, dirs_exist_ok=True)
    rows = read_table(tmp_path, "results")
    assert list(rows["accel"]) == ["none", "none", "mulgf", "mulgf"]
    assert list(rows["speedup"]) == pytest.approx(list(rows["baseline_cycles"] / rows["cycles"]))
    assert "A sample of format 1" in build_report(tmp_path).read_text()
    (tmp_path / "manifest.json").write_text(json.dumps({**read_manifest(tmp_path), "format": 2}))
    with pytest.raises(ReportError, match="has format 2"):
        read_table(tmp_path, "results")


def test_a_sweep_draws_the_plot_that_it_was_asked_for_and_leaves_no_stale_one(tmp_path):
    plot = {"x": "core.width", "y": "ipc", "title": "My own <plot>"}
    opgain.sweep(experiment(set={"core.width": [1, 2]}, plot=plot), output=tmp_path)
    assert "My own &lt;plot&gt;" in (tmp_path / "report.html").read_text()
    assert list(tmp_path.glob("figures/*.png"))
    (tmp_path / "figures" / "mine.png").touch()
    sweep_into(tmp_path, experiment())
    assert [path.name for path in tmp_path.glob("figures/*.p*")] == ["mine.png"]
    assert not (tmp_path / "report.html").exists()
