"""A real sweep's results.csv after a spreadsheet, or an accident, has been at it."""

import csv
import io
import json
import re
import shutil

import pandas as pd
import pytest
from opgain_analysis import ReportError
from opgain_analysis.sweep import SweepResults
from support.report_folders import grid, write_sweep

import opgain

EXPERIMENT = {
    "workload": "field-mul",
    "baseline": {"accel": "none"},
    "params": {"accel": ["none", "mulgf"]},
    "set": {"core.width": [1, 2], "memory.latency": 30, "bus.latency": 10},
    "columns": {"per_bit": "cycles / 163"},
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    experiment = opgain.parse_experiment(EXPERIMENT)
    return folder, opgain.run_sweep(experiment, output=folder, jobs=1, report=False, budget=10)


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written[0], tmp_path / "copy")


def save(folder, change=lambda rows: rows, separator=",", encoding="utf-8"):
    with (folder / "results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    text = io.StringIO()
    writer = csv.DictWriter(text, [*rows[0], "remarque é"], delimiter=separator)
    writer.writeheader()
    writer.writerows(change(rows))
    (folder / "results.csv").write_bytes(text.getvalue().encode(encoding))


def with_decimal_commas(rows):
    def cell(text):
        if re.fullmatch(r"\d+\.\d+", text):
            return f"{float(text):.9g}".replace(".", ",")
        return {"true": "TRUE", "false": "FALSE"}.get(text, text)

    return [{name: cell(text) for name, text in row.items()} for row in reversed(rows)]


def edit(column, change):
    return lambda rows: [*rows[:-1], rows[-1] | {column: change(rows[-1][column])}]


def test_the_api_gives_the_answer_without_a_report(written):
    sweep = written[1]
    assert sweep.findings[0].startswith(
        "With core.width = 1, within a budget of 10 gates, the fastest design is software."
    )
    assert sweep.details[0].endswith("of field-mul on xscale, with memory.latency = 30.")
    assert sweep.table("designs")["speedup"][0] == 1
    assert list(sweep.table("pareto")["best_within_budget"]) == [True, False, True, False]


def test_a_budget_needs_a_baseline():
    with pytest.raises(opgain.InputError, match="needs a line such as baseline"):
        opgain.run_sweep(opgain.parse_experiment({"workload": "field-mul"}), budget=1)


@pytest.mark.parametrize(
    ("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (";", "utf-8-sig")]
)
def test_a_table_that_a_spreadsheet_saved_means_the_same(folder, separator, encoding):
    before = SweepResults.read(folder).results
    save(folder, with_decimal_commas, separator, encoding)
    after = SweepResults.read(folder).results
    pd.testing.assert_frame_equal(after[before.columns], before, check_dtype=False)


DAMAGE = [
    (edit("cycles", lambda text: f"{text[:-2]}.{text[-2:]}1"), "which holds whole numbers"),
    (edit("cycles", lambda text: text[:-1]), "microseconds of run 4 does not follow"),
    (edit("cycles", lambda text: ""), "microseconds of run 4 does not follow"),
    (edit("speedup", lambda text: "9"), "speedup of run 4 does not follow"),
    (edit("status", lambda text: "o"), "has 1 failed run, and its manifest 0"),
    (edit("verified", lambda text: "WAHR"), "has 'WAHR' in column 'verified'"),
    (lambda rows: rows + rows[-1:], "has run 4 more than once"),
    (lambda rows: rows[:-1], "has 3 rows, which are not the runs 1 to 4"),
]


@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize(("change", "message"), DAMAGE)
def test_damage_is_refused_by_its_cause(folder, change, message, has_checksums):
    if not has_checksums:
        manifest = json.loads((folder / "manifest.json").read_text())
        del manifest["checksums"]
        (folder / "manifest.json").write_text(json.dumps(manifest))
    save(folder, change)
    with pytest.raises(ReportError, match=message):
        SweepResults.read(folder)


@pytest.mark.parametrize(
    "column", ["gates", "core.width", "accel", "design", "per_bit", "machine", "flags"]
)
def test_a_cell_that_follows_from_no_other_is_guarded_too(folder, column):
    save(folder, edit(column, lambda text: "4"))
    with pytest.raises(ReportError, match=f"column '{column}' does not match the manifest"):
        SweepResults.read(folder)


def test_a_checksum_that_is_no_number_matches_nothing(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["checksums"]["accel"] = None
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ReportError, match="column 'accel' does not match the manifest"):
        SweepResults.read(folder)


def test_a_line_that_names_the_separator_is_skipped(folder):
    save(folder, separator=";")
    path = folder / "results.csv"
    path.write_bytes(b"sep=;\r\n" + path.read_bytes())
    assert list(SweepResults.read(folder).results["run"]) == [1, 2, 3, 4]


def test_a_file_cut_off_in_its_last_row_is_refused(folder):
    path = folder / "results.csv"
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ReportError, match="is cut off in the middle of its row 5"):
        SweepResults.read(folder)


@pytest.mark.parametrize("name", ["Δ≤", "τ-NAF", "é", "中"])
def test_a_few_letters_among_many_numbers_are_read_as_they_were_written(tmp_path, name):
    write_sweep(tmp_path, grid(mode=[name, "plain"]), lambda point: 100)
    assert list(SweepResults.read(tmp_path).results["mode"]) == [name, "plain"]
