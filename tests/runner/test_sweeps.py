"""What a sweep runs, and what its rows say."""

import pandas as pd
import pytest
from support.runner import PUPPET, experiment, puppet, stored_entries, timings

import opgain
from opgain.backends.builtin import BuiltinBackend
from opgain.execution.process import LocalPool
from opgain.model.workload import Verdict


def suite_sweep(**tables):
    return opgain.run_sweep(opgain.parse_experiment({"workload": "field-mul", **tables}))


def test_each_row_equals_the_single_run_and_a_repeat_runs_nothing(fresh_store, monkeypatch):
    axes = {"core.width": [1, 2], "core.order": ["in-order", "out-of-order"]}
    first = opgain.run_sweep(experiment(seeds=2, set=axes))
    with monkeypatch.context() as patch:
        patch.delattr(LocalPool, "submit")
        again = opgain.run_sweep(experiment(seeds=2, set=axes))
    assert (first.simulated, first.stored, again.simulated, again.stored) == (8, 0, 0, 8)
    pd.testing.assert_frame_equal(first.table(), again.table())
    opgain.prune_cache(max_size=0)
    for row in first.table().to_dict("records"):
        alone = opgain.run(
            PUPPET, args=["sum", str(row["seed"])], settings={key: row[key] for key in axes}
        )
        assert not alone.from_store
        assert (row["cycles"], row["ipc"], row["uops"]) == (
            alone.cycles,
            alone.ipc,
            alone.counters["uops"],
        )


def test_jobs_that_differ_in_machine_alone_share_a_batch(fresh_store, monkeypatch):
    batches, submit = [], LocalPool.submit

    def spy(pool, task, done):
        batches.extend(task.batches)
        submit(pool, task, done)

    monkeypatch.setattr(LocalPool, "submit", spy)
    monkeypatch.setattr(BuiltinBackend, "batch_size", 3)
    opgain.run_sweep(experiment(seeds=2, set={"core.width": [1, 2, 3, 4]}), jobs=1)
    assert sorted(map(len, batches)) == [1, 1, 3, 3]
    assert all(len({job.args for _, job in batch}) == 1 for batch in batches)


def test_rows_do_not_depend_on_the_number_of_workers(fresh_store):
    sweep = experiment(seeds=20, set={"core.width": [1, 2, 4]})
    alone = opgain.sweep(sweep, jobs=1)
    opgain.prune_cache(max_size=0)
    pd.testing.assert_frame_equal(timings(alone), timings(opgain.sweep(sweep, jobs=3)))


def test_speedups_refer_to_the_point_that_is_otherwise_equal():
    rows = suite_sweep(
        seeds=2,
        baseline={"accel": "none"},
        params={"accel": ["mulgf", "none"]},
        set={"core.width": [1, 2]},
    ).table()
    cycles = rows.set_index(["accel", "seed", "core.width"])["cycles"]
    for row in rows.to_dict("records"):
        baseline = cycles["none", row["seed"], row["core.width"]]
        assert row["baseline_cycles"] == baseline == rows["cycles"][row["baseline_run"] - 1]
        assert row["speedup"] == pytest.approx(baseline / row["cycles"])
    assert rows["verified"].all()
    assert (rows["flags"] == "").all()


def test_a_speedup_is_of_time_and_not_of_cycles():
    rows = opgain.sweep(experiment(baseline={"core.mhz": 100}, set={"core.mhz": [100, 400]}))
    assert list(rows["speedup"]) == [1, 4]


def test_a_point_without_its_baseline_is_flagged():
    grids = [{"set": {"core.width": [1, 2]}}, {"set": {"core.width": 2, "core.window": 8}}]
    rows = opgain.sweep(experiment(baseline={"set": {"core": {"width": 1}}}, grid=grids))
    assert list(rows["speedup"].isna()) == [False, False, True]
    assert "no-baseline" in rows["flags"][2]


def test_values_that_do_not_apply_are_blank_and_their_points_coincide():
    done = suite_sweep(
        params={"window": [3, 4]},
        set={"coprocessor.malu.units": [1, 2]},
        grid=[{}, {"set": {"core.width": 1}}],
    )
    rows = done.table()
    assert len(rows) == 1
    assert rows[["window", "coprocessor.malu.units"]].isna().all(axis=None)
    assert done.manifest["axes"] == []
    assert "window applies to no point, so it changed nothing." in done.warnings


def test_an_impossible_point_is_listed_and_left_out():
    done = opgain.run_sweep(experiment(set={"dcache.size": [512, 1024]}))
    assert list(done.table()["dcache.size"]) == [1024]
    assert done.exit_status == 0
    ((size, reason),) = done.table("skipped")[["dcache.size", "reason"]].to_numpy()
    assert size == 512
    assert "cannot hold one set" in reason
    with pytest.raises(opgain.ImpossibleError, match="No point of the sweep is possible"):
        opgain.sweep(experiment(set={"dcache.size": [256, 512]}))


def test_a_failed_point_is_a_row_without_figures_and_the_rest_still_run():
    done = opgain.run_sweep(experiment(seeds=3, program={"wild": puppet("wild", "{seed}")}))
    rows = done.table()
    assert list(rows["status"] == "ok") == list(rows["cycles"].notna()) == [True, False, True]
    assert done.exit_status == 1
    assert done.failures[0].startswith("Run 2 (seed=2): ")
    assert list(done.table("regions")["run"]) == [1, 3]


def test_a_program_that_does_not_compile_spares_the_others(tmp_path):
    (tmp_path / "broken.c").write_text("int main(void) { return nothing; }")
    broken = {"sources": [str(tmp_path / "broken.c")]}
    done = opgain.run_sweep(experiment(program={"broken": broken, "sum": puppet("sum")}))
    assert list(done.table()["status"] == "ok") == [False, True]
    assert done.exit_status == 2


def test_a_wrong_answer_yields_no_timing(fresh_store, monkeypatch):
    monkeypatch.setattr(
        "opgain.experiment.catalogue.SuiteWorkload.check", lambda *_: Verdict(False, {}, "x is 1")
    )
    (row,) = suite_sweep().table().to_dict("records")
    assert (row["status"], row["verified"]) == ("The answer is wrong: x is 1.", False)
    assert pd.isna(row["cycles"])
    with pytest.raises(opgain.RunError, match="The answer is wrong"):
        opgain.run("field-mul")


def test_a_program_must_print_what_its_baseline_prints_and_must_use_the_extension():
    done = opgain.run_sweep(
        experiment(
            program={"product": puppet("product", "{seed}")},
            seeds=2,
            baseline={"accel": "none"},
            params={"accel": ["none", "mulgf", "wrong", "misspelt"]},
            profile=True,
        )
    )
    rows = done.table().set_index("accel")
    assert list(rows.loc["mulgf", "verified"]) == [True, True]
    assert list(rows.loc[["none", "mulgf"], "flags"]) == [""] * 4
    assert list(rows.loc["misspelt", "flags"]) == ["extension-unused"] * 2
    assert list(rows.loc["wrong", "status"]) == [
        f"The output differs from the baseline's (run {run})." for run in (1, 2)
    ]
    assert rows.loc["wrong", ["cycles", "speedup", "uops"]].isna().all(axis=None)
    for table in ("regions", "profiles"):
        assert set(done.table(table)["run"]) == {1, 2, 3, 4, 7, 8}


def test_rows_that_were_compared_with_nothing_are_flagged():
    assert list(opgain.sweep(experiment())["flags"]) == ["unchecked"]
    silent = experiment(
        program={"silent": puppet("silent")}, baseline={"core.width": 1}, set={"core.width": [1, 2]}
    )
    rows = opgain.sweep(silent)
    assert list(rows["flags"]) == ["unchecked"] * 2
    assert rows["verified"].isna().all()


def test_the_optimisation_level_is_an_axis_for_the_suite():
    rows = suite_sweep(params={"opt": ["O2", "O0"]}).table()
    assert rows["verified"].all()
    assert rows["instructions"][1] > 1.5 * rows["instructions"][0]


def test_profiles_add_up_and_operations_are_counted():
    done = suite_sweep(workload="kp", profile=True, params={"accel": "mulgf", "method": "wnaf"})
    regions = done.table("regions").set_index("region")
    assert list(regions.index) == [0, 1]
    for column in ("cycles", "instructions"):
        sums = done.table("profiles").groupby("region")[column].sum()
        assert list(sums) == list(regions[column])
    counts = done.table("operations").query("region == 0").set_index("operation")["count"]
    assert counts["field_mul"] > 500
    effm = -(-counts["field_sqr"] // 4) + counts["field_mul"] + 10 * counts["field_inv"]
    assert counts["effm"] == effm


def test_machines_are_an_axis_and_files_of_one_name_stay_apart(tmp_path):
    for width in (2, 4):
        (tmp_path / str(width)).mkdir()
        (tmp_path / str(width) / "core.toml").write_text(f"core.width = {width}")
    machines = ["xscale", *sorted(map(str, tmp_path.glob("*/core.toml")))]
    rows = opgain.sweep(experiment(machine=machines, baseline={"machine": "xscale"}))
    assert list(rows["machine"]) == machines
    assert list(rows["core.width"]) == [1, 2, 4]
    assert list(rows["baseline_run"]) == [1, 1, 1]


def test_a_bad_curve_file_is_refused_before_anything_runs(fresh_store, tmp_path, monkeypatch):
    (tmp_path / "bad.ecs").write_text("163\n1\n")
    monkeypatch.delattr(LocalPool, "submit")
    with pytest.raises(opgain.InputError, match=r"bad\.ecs"):
        suite_sweep(seeds=50, params={"curve": ["B-163", tmp_path / "bad.ecs"]})


def test_a_simulator_rebuilt_meanwhile_stores_nothing_under_the_old_name(fresh_store, monkeypatch):
    monkeypatch.setattr(BuiltinBackend, "identity", lambda _: "as it was at the start")
    with pytest.raises(opgain.RunError, match="was rebuilt"):
        opgain.run("field-mul")
    assert not stored_entries()


def test_where_picks_a_subset():
    rows = opgain.sweep(experiment(seeds=5), where=lambda point: point["seed"] % 2)
    assert list(rows["seed"]) == [1, 3, 5]


def test_editing_a_source_is_noticed(tmp_path):
    source = tmp_path / "a program é.c"
    hashes = set()
    for status in (3, 4):
        source.write_text(f"int main(void) {{ return {status}; }}")
        (row,) = opgain.sweep(opgain.parse_experiment({"workload": source})).to_dict("records")
        assert row["exit_code"] == status
        hashes.add(row["program"])
    assert len(hashes) == 2
