"""The built-in simulator against the committed measurements of gem5."""

import hashlib
import shutil

import pandas as pd
import pytest
from support.gem5 import needs_gem5
from support.runner import command

from opgain.agreement import (
    Agreement,
    agreement_chapter,
    compare_backends,
    compare_with_recorded,
    frozen_experiments,
)
from opgain.agreement.recorded import changed_since_recorded
from opgain.backends.gem5.binary import patches_digest
from opgain.base import paths
from opgain.base.paths import data_path


@pytest.fixture(scope="module")
def agreement():
    return compare_with_recorded(jobs=1)


def test_the_frozen_programs_are_the_measured_ones(agreement):
    files = data_path("runs", "reference", "gem5", "programs").glob("*.elf")
    hashes = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    assert set(agreement.gem5[["workload", "program"]].itertuples(False)) == set(hashes.items())


def test_nothing_that_decides_the_measurements_has_changed_since():
    assert changed_since_recorded() == (), "measure again, as runs/reference/gem5/README.md says"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Replaces text in a copy of the shipped data, and gives what the record says has changed."""
    for name in ("runs/reference/gem5", "configs", "gem5-patches", "include", "extensions/mulgf"):
        shutil.copytree(data_path(name), tmp_path / name)
    monkeypatch.setattr(paths, "_DATA", tmp_path)

    def edited(name, old, new):
        content = (tmp_path / name).read_bytes()
        assert old.encode() in content
        (tmp_path / name).write_bytes(content.replace(old.encode(), new.encode(), 1))
        patches_digest.cache_clear()
        return changed_since_recorded()

    yield edited
    patches_digest.cache_clear()


@pytest.mark.parametrize(
    ("name", "old", "new", "blamed"),
    [
        ("gem5-patches/0005-arm-decoder.patch", "hooks.hh", "other.hh", "gem5-patches"),
        ("gem5-patches/src/opgain/meter.cc", "retired++", "retired += 2", "gem5-patches"),
        ("include/opgain/host_bus.h", "asked + 1", "asked + 2", "include/opgain/*.h"),
        ("configs/gem5/cores.py", "FetchLimit=2", "FetchLimit=1", "cores.py"),
        ("extensions/mulgf/extension.toml", '["Rn", "Rm"]', '["Rn"]', "extension.toml"),
        ("runs/reference/gem5/kp.toml", "args = []", 'args = ["1"]', "kp.toml"),
        ("runs/reference/gem5/programs/kp.stdin", "\x07", "\x08", "kp.stdin"),
        ("runs/reference/gem5/gem5.csv", ",ok,", ",ok,1", "gem5.csv"),
    ],
)
def test_an_edit_to_an_input_or_a_figure_is_noticed(edit, name, old, new, blamed):
    (changed,) = edit(name, old, new)
    assert blamed in changed


def test_an_edit_that_decides_nothing_leaves_the_record_standing(edit):
    assert edit("runs/reference/gem5/kp.toml", "Frozen kp", "Our kp") == ()
    assert edit("configs/gem5/limits.py", "cannot model", "does not model") == ()


def test_an_outdated_record_fails_the_comparison(agreement):
    stale = Agreement(agreement.builtin, agreement.gem5, True, ["configs/gem5/cores.py"])
    assert stale.failures == ["configs/gem5/cores.py has changed since gem5 was measured."]


def test_a_key_that_gem5_reads_and_the_record_lacks_fails(agreement):
    lacking = agreement.gem5.drop(columns="core.read_ports")
    statuses = Agreement(agreement.builtin, lacking, is_recorded=True).points["status"]
    assert set(statuses) == {"the machines differ in core.read_ports"}


def test_answers_and_instruction_counts_are_identical_on_the_whole_grid(agreement):
    assert agreement.failures == []
    assert len(agreement.points) == len(agreement.gem5) == 2 * 36 + 4 * 18 + 4 * 6 + 3 * 8 + 12 + 16


def test_cycles_differ_by_at_most_1_and_a_half_percent_on_average(agreement):
    assert agreement.points["cycles_error"].astype(float).abs().mean(skipna=False) <= 1.5


def test_only_points_that_are_flagged_differ_by_over_8_percent(agreement):
    beyond = agreement.points[agreement.points["cycles_error"].abs() > 8].set_index("point")
    assert set(beyond["workload"]) == {"stamp"}
    assert beyond["chance"].all()


def test_a_loop_whose_wrong_paths_load_its_next_line_agrees_within_1_percent(agreement):
    point = "workload=feed core.order=out-of-order core.width=4 bus.latency=2"
    assert abs(agreement.points.set_index("point")["cycles_error"][point]) <= 1


def test_mulgfs_speed_up_agrees_within_4_percent_on_every_machine(agreement):
    errors = agreement.points["speedup_error"].dropna().abs()
    assert len(errors) == 36
    assert errors.max() <= 4


@pytest.mark.parametrize(
    ("column", "value", "complaint"),
    [
        ("answer", "0", "the answers differ"),
        ("instructions", 7, "the instruction counts differ"),
        ("program", "0", "the programs differ"),
        ("memory.latency", 25, "the machines differ in memory.latency"),
        ("status", "gem5 crashed.", "on gem5: gem5 crashed."),
        ("point", "another", "no measurement is recorded"),
    ],
)
def test_a_point_that_is_not_the_same_run_fails_and_has_no_error(
    agreement, column, value, complaint
):
    gem5 = agreement.gem5.copy()
    gem5.loc[3, column] = value
    spoilt = Agreement(agreement.builtin, gem5, is_recorded=True)
    assert spoilt.failures == [f"{agreement.points['point'][3]}: {complaint}"]
    assert pd.isna(spoilt.points["cycles_error"][3])


def test_errors_and_the_speed_ratio_are_relative_to_gem5(agreement):
    ours = agreement.builtin.head(2).assign(cycles=[90, 120], host_seconds=0.5)
    theirs = ours.assign(cycles=100, host_seconds=[10, 30])
    findings = [finding.text for finding in agreement_chapter(Agreement(ours, theirs)).findings]
    assert "by 15.0% on average and by 20.0% at worst" in findings[0]
    assert "40 times" in findings[-1]


def test_the_comparison_needs_no_gem5_and_leaves_a_plot(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("OPGAIN_GEM5", raising=False)
    ended = command(capsys, "gem5", "compare", "--recorded", "-o", tmp_path, "-j", "1")
    assert ended.status == 0
    assert "Over 220 points" in ended.out
    assert len(pd.read_csv(tmp_path / "comparison.csv")) == 220
    assert (tmp_path / "figures" / "gem5-cycles.pdf").exists()

    (tmp_path / "comparison.csv").unlink()
    assert "other results" in command(capsys, "gem5", "compare", "-o", tmp_path).sentence(2)


@needs_gem5
def test_gem5_still_gives_the_committed_cycles(agreement):
    kernels = next(one for one in frozen_experiments() if one.name == "kernels")
    settings = {"core.width": 4, "units.alu.count": 2, "core.window": 32}
    measured = compare_backends([kernels.override(workload="mix", settings=settings)], jobs=1).gem5
    keys = ["workload", "core.order", *settings]
    pairs = measured.merge(agreement.gem5, on=keys)
    assert len(pairs) == 2
    assert list(pairs["cycles_x"]) == list(pairs["cycles_y"])
