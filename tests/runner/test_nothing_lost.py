"""Interruptions, rivals, full disks, damage and treacherous extensions."""

import gzip
import os
import resource
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import pandas as pd
import psutil
import pytest
from opgain_analysis.tables import read_table
from support.runner import (
    COMMAND,
    DATA,
    command,
    experiment,
    puppet,
    stored_entries,
    timings,
    wait_until,
    write_long_experiment,
)

import opgain
from opgain.execution import process
from opgain.execution.store import DAY, Store, execution_key, job_key
from opgain.model.job import FunctionCost, Job, Outcome, Plugin, Probe, Region
from opgain.model.workload import Verdict
from opgain.runner import check as checking

pytestmark = pytest.mark.usefixtures("fresh_store")


def start_sweep(file, output, **options):
    return subprocess.Popen(
        [*COMMAND, "sweep", file, "-o", output, "-j", "1", "--no-report"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def _gone(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_worker_and_a_rerun_does_the_rest(tmp_path, how):
    file = write_long_experiment(tmp_path, seeds=10_000)
    # A shell's background job would otherwise inherit an ignored SIGINT.
    sweep = start_sweep(
        file, tmp_path / "out", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_until(lambda: len(stored_entries()) >= 2 or sweep.poll())
    workers = psutil.Process(sweep.pid).children()
    sweep.send_signal(how)
    _, errors = sweep.communicate(timeout=60)
    assert workers
    wait_until(lambda: all(map(_gone, workers)))
    if how == signal.SIGINT:
        assert (sweep.returncode, errors.count("\n")) == (130, 1)
    finished = len(stored_entries())
    rest = opgain.load_experiment(file).override(seeds=finished + 2)
    rerun = opgain.run_sweep(rest, output=tmp_path / "out", report=False)
    assert (rerun.stored, rerun.simulated, rerun.failures) == (finished, 2, ())


def test_two_sweeps_share_one_store(tmp_path):
    file = write_long_experiment(tmp_path, seeds=8)
    sweeps = [start_sweep(file, tmp_path / name) for name in ("a", "b")]
    for sweep in sweeps:
        sweep.communicate(timeout=120)
        assert sweep.returncode == 0
    a, b = (timings(read_table(tmp_path / name, "results")) for name in ("a", "b"))
    pd.testing.assert_frame_equal(a, b)
    assert len(list(Store.default().entries())) == 8
    assert opgain.run_sweep(file).simulated == 0


def test_a_full_disk_spares_the_store_and_the_earlier_results(tmp_path):
    file = write_long_experiment(tmp_path, seeds=1)
    opgain.run_sweep(file, output=tmp_path / "out", report=False)
    earlier = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    write_long_experiment(tmp_path, seeds=3)
    # Like a full disk, this limit lets a file be created and then cuts its content short.
    sweep = start_sweep(
        file,
        tmp_path / "out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    warning, error = sweep.communicate(timeout=120)[1].splitlines()
    assert sweep.returncode == 1
    assert "Cannot write to the store" in warning
    assert "cannot write the results" in error
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == earlier
    assert len(list(Store.default().entries())) == 1
    assert opgain.run_sweep(file).simulated == 2


def test_a_store_that_cannot_be_written_costs_no_result(fresh_store, caplog):
    (fresh_store / "results").write_text("in the way")
    assert list(opgain.sweep(experiment(seeds=3))["status"]) == ["ok"] * 3
    assert caplog.text.count("Cannot write to the store") == 1


def _flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-5],
        lambda own, other: _flip_a_bit(own),
        lambda own, other: other,
        lambda own, other: gzip.compress(b"[1]"),
    ],
    ids=["empty", "cut short", "one bit", "another run's", "not ours"],
)
def test_a_damaged_entry_is_simulated_again(damage):
    before = opgain.sweep(experiment(seeds=2))
    victim, other = (entry.path for entry in stored_entries())
    victim.write_bytes(damage(victim.read_bytes(), other.read_bytes()))
    again = opgain.run_sweep(experiment(seeds=2))
    assert (again.simulated, again.stored) == (1, 1)
    pd.testing.assert_frame_equal(timings(before), timings(again.table()))
    assert opgain.run_sweep(experiment(seeds=2)).simulated == 0


JOB = Job(b"elf", {"core.width": 1}, b"in", ("arg",), (Plugin("p", b"so", {"k": "v"}),), 1000)


def _key(job, backend="backend"):
    return job_key(backend, execution_key(job), job)


def test_every_part_of_a_job_is_in_its_key():
    changes = [
        {"elf": b"other"},
        {"machine": {"core.width": 2}},
        {"stdin": b""},
        {"args": ("a", "rg")},
        {"plugins": (Plugin("p", b"edited", {"k": "v"}),)},
        {"plugins": (Plugin("p", b"so", {"k": "w"}),)},
        {"instruction_limit": 999},
        {"profile": True},
        {"files": {"a": b"1"}},
        {"files": {"a": b"2"}},
        {"files": {"b": b"1"}},
        {"stack_bytes": 1 << 26},
        {"heap_bytes": 1 << 29},
        {"core": b"with an extension"},
        {"probe": Probe("one unit")},
        {"probe": Probe("another unit")},
    ]
    assert {name for change in changes for name in change} == set(vars(JOB))
    keys = {_key(JOB), _key(JOB, "other"), *(_key(replace(JOB, **change)) for change in changes)}
    assert len(keys) == len(changes) + 2


def test_a_store_of_format_1_is_still_read(fresh_store):
    shutil.copytree(DATA / "store-v1", fresh_store / "results" / "v1")
    [entry] = Store.default().entries()
    assert Store.default().get(entry.path.parent.name + entry.path.stem) == Outcome(
        exit_code=0,
        stdout=b"\xff\x00\n",
        stderr=b"note",
        regions={0: Region(30, 20, 1, {"loads": 5}, (FunctionCost("main", 30, 20, 1),))},
        total_instructions=99,
        host_seconds=0.5,
        files={"stats.txt": b"cycles 30\n"},
    )


def test_a_slow_check_is_remembered_for_that_very_output_and_reference(monkeypatch):
    monkeypatch.setattr(checking, "SLOW_SECONDS", 0)
    first = opgain.run("field-mul")
    monkeypatch.setattr(
        "opgain.experiment.catalogue.SuiteWorkload.check", lambda *_: Verdict(False, {}, "asked")
    )
    again = opgain.run("field-mul")
    assert (again.verified, again.output) == (True, first.output)
    with monkeypatch.context() as patch:
        patch.setattr(checking, "_reference_hash", lambda: "edited")
        with pytest.raises(opgain.RunError, match="asked"):
            opgain.run("field-mul")
    get = Store.get
    monkeypatch.setattr(Store, "get", lambda *given: replace(get(*given), stdout=b"r=0\n"))
    with pytest.raises(opgain.RunError, match="asked"):
        opgain.run("field-mul")


def test_cache_shows_and_prunes_the_store(capsys):
    opgain.run_sweep(experiment(seeds=4))
    damaged, old, older, new = stored_entries()
    damaged.path.write_bytes(b"junk")
    for entry, days in ((old, 10), (older, 40)):
        os.utime(entry.path, (time.time() - days * DAY,) * 2)
    assert command(capsys, "cache").out.splitlines()[1].split()[:2] == ["results", "4"]
    for options, left in (
        ((), {old, older, new}),
        (("--older-than", 30), {old, new}),
        (("--max-size", new.size + 1), {new}),
    ):
        assert command(capsys, "cache", "prune", *options).out.startswith("Removed 1 file,")
        assert {entry.path for entry in stored_entries()} == {entry.path for entry in left}


def test_prune_all_empties_the_cache_and_nothing_else(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPGAIN_CACHE", str(tmp_path))
    Store.default().put("abcd", Outcome(regions={0: Region(1, 1, 1, {})}))
    (tmp_path / "programs").mkdir()
    (tmp_path / "programs" / "a.o").touch()
    (tmp_path / "thesis.tex").touch()
    command(capsys, "cache", "prune", "--all")
    assert [usage.files for usage in opgain.cache_usage().values()] == [0, 0, 0, 0]
    assert (tmp_path / "thesis.tex").exists()


def treacherous(**tables):
    return experiment(
        program={"product": puppet("product", "{seed}")},
        extensions=[str(DATA / "treacherous")],
        **tables,
    )


def test_an_extension_that_crashes_or_prints_fails_its_own_points_alone():
    rows = opgain.sweep(treacherous(seeds=[1, 2, 4], set={"core.width": [1, 2]}), jobs=1)
    assert list(rows["status"] == "ok") == [True, True, False, False, True, True]
    assert "crashed" in rows["status"][2]


def test_an_extension_that_hangs_fails_its_own_point_alone(monkeypatch):
    monkeypatch.setattr(process, "PATIENCE", 1)
    rows = opgain.sweep(treacherous(seeds=[3, 5]), jobs=1)
    assert list(rows["status"].str.contains("stood still")) == [True, False]


def test_the_time_limit_ends_a_run():
    (status,) = opgain.sweep(treacherous(seeds=[3], time_limit=1))["status"]
    assert status == "The run passed the time limit of 1 seconds."
