"""The short cuts that keep a large sweep small and quick change nothing that it gives."""

import gzip
import io
import json
import shutil
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from opgain_analysis import report, tables
from opgain_analysis.answer.doubts import Score, close_calls
from opgain_analysis.answer.margins import Margin
from opgain_analysis.axes import count_points
from opgain_analysis.idle_columns import idle_columns

import opgain
from opgain.backends import get_backend
from opgain.execution.store import Store, job_key, make_key
from opgain.model.job import Job
from opgain.model.machine import resolve_machine
from opgain.runner.packing import Packer, blanked, unpacked, value_at
from opgain.runner.plan import Planner

EXPERIMENT = {
    "workload": "field-mul",
    "seeds": 2,
    "baseline": {"accel": "none"},
    "params": {"accel": ["none", "mulgf", "ckm"]},
    "set": {"bus.latency": [1, 64], "dcache.mshrs": [2, "unlimited"]},
    "plot": [{"y": "loads"}],
    "table": {"points": {"columns": ["design", "cycles", "core.window", "dcache.misses"]}},
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    experiment = opgain.parse_experiment(EXPERIMENT)
    return folder, opgain.run_sweep(experiment, output=folder, jobs=1, report=False, tables=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / "tables").iterdir()}


def test_the_columns_that_a_report_leaves_unread_change_nothing(swept, tmp_path, monkeypatch):
    folder, done = swept
    assert len(idle_columns(done.manifest)) > len(done.table().columns) / 2
    whole = shutil.copytree(folder, tmp_path / "whole", ignore=shutil.ignore_patterns("tables"))
    monkeypatch.setattr(report, "idle_columns", lambda *_: set())
    opening = report.write_sweep(whole, with_page=False)
    assert contents(whole) == contents(folder)
    assert opening.findings == done.opening.findings
    assert replace(done, _opening=None).opening.findings == opening.findings


def test_a_table_read_in_blocks_is_the_same(swept, monkeypatch):
    whole = tables.read_table(swept[0], "results")
    monkeypatch.setattr(tables, "_BLOCK_ROWS", 7)
    pd.testing.assert_frame_equal(tables.read_table(swept[0], "results"), whole)
    distinct = tables.read_table(swept[0], "results", only_distinct=["core.window", "scalar"])
    assert len(distinct) < len(whole)
    assert set(distinct["core.window"]) == set(whole["core.window"])


def test_a_word_in_a_later_block_makes_all_of_its_column_text(monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_ROWS", 2)
    text = "run,ports,gap\n1,2,\n2,3,\n3,unlimited,4\n"
    table = tables.parse_table(lambda: io.StringIO(text), {})
    assert list(table["ports"]) == ["2", "3", "unlimited"]
    assert table["gap"].sum() == 4


def test_a_point_is_found_again_by_its_number():
    seeded = {"set": {"bus.latency": [1, 2]}, "params": {"seed": [1, 2, 3]}}
    grids = [{"set": {"core.width": [1, 2, 4]}}, seeded]
    experiment = opgain.parse_experiment({"workload": "field-mul", "grid": grids})
    planner = Planner(experiment, get_backend("builtin"))
    assert [planner.choice(number) for number in range(9)] == list(planner.choices())


def test_packed_machines_keep_their_values_and_share_what_is_equal():
    machine = resolve_machine()
    packer = Packer(machine)
    one, other = (packer.pack("m", machine | {"bus.latency": value}) for value in (1, 2))
    assert unpacked(one) == ("m", *(machine | {"bus.latency": 1}).values())
    assert sum(ours is not theirs for ours, theirs in zip(one, other, strict=True)) == 1
    place = 1 + list(machine).index("bus.latency")
    assert value_at(other, place) == 2
    assert blanked(one, [place]) == blanked(other, [place]) != one


@pytest.mark.parametrize("value", [1, True, 1.0, 'é"'])
def test_a_job_keeps_the_key_under_which_earlier_versions_stored_it(value):
    machine = resolve_machine() | {"coprocessor.own.key": value}
    expected = make_key(["builtin 0", "abc", sorted(machine.items())])
    assert job_key("builtin 0", "abc", Job(b"", machine)) == expected


@pytest.mark.parametrize("size", [0, 400, 5000, 100_000])
def test_an_entry_of_any_size_is_plain_gzip(tmp_path, size):
    text = " ".join(map(str, range(size)))
    Store(tmp_path / "new").write("abcd", {"text": text})
    assert json.loads(gzip.decompress((tmp_path / "new/ab/cd.gz").read_bytes()))["text"] == text


def test_points_are_counted_even_if_their_combinations_outgrow_a_word():
    rows = pd.DataFrame({f"axis{number}": [0, 1, None, 1] for number in range(70)})
    rows["first"] = [0, 0, 0, 1]
    assert count_points(rows, ["first", *rows.columns[:-1]]) == 4
    assert count_points(rows, list(rows.columns[:-1])) == 3


def test_only_two_exact_figures_are_never_a_close_call():
    kinds = product((100, 101), (Margin(), Margin(0.05)), (False, True))
    scores = [Score("", *kind) for kind in kinds]
    exact = [one for one in scores if one.bounds[0] == one.bounds[1]]
    pairs = [(a, b) for a, b in product(scores, scores) if a is not b]
    assert close_calls(scores, scores) == [(a, b) for a, b in pairs if not {a, b} <= set(exact)]
