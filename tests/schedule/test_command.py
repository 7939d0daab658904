import csv
import json

import pytest
from support.runner import command

SOURCE = "input a, b\noutput z\nt = a*b\nu = a*t\nv = b^2*a\nz = u + v\n"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "own.formula"
    path.write_text(SOURCE)
    return path


def figures(capsys, *words):
    ended = command(capsys, "schedule", *words, "--json")
    assert ended.status == 0
    return json.loads(ended.out)


def test_a_users_file_on_the_users_units(capsys, source):
    plain = ("--access", 0, "--issue-ports", 0, "--write-ports", 0)
    one = figures(capsys, source, "-u", "multiplier=1:10", *plain)
    two = figures(capsys, source, "-u", "Multipliers=2:10", *plain)
    assert (one["cycles"], one["lower_bound"], one["critical_path"]) == (31, 31, 21)
    assert (two["cycles"], two["lower_bound"]) == (21, 21)
    assert two["utilisation"]["multiplier1"] == 20 / 21


def test_degree_and_digit_set_the_latencies(capsys, source):
    units = figures(capsys, source, "--degree", 113, "--digit", 10)["datapath"]["units"]
    latencies = {unit["kind"]: unit["latency"] for unit in units}
    assert (latencies["multiplier"], latencies["inverter"]) == (12, 226)


def test_programs_are_chosen_repeated_and_kept_apart(capsys):
    spans = figures(capsys, "hecc", "double,ADD", "--repeat", 2, "--no-overlap")["spans"]
    assert [span["program"] for span in spans] == ["double", "add"] * 2
    assert [span["start"] for span in spans[1:]] == [span["end"] for span in spans[:-1]]


def test_the_text_has_the_figures_and_a_lane_for_each_unit(capsys, source):
    words = ("-u", "multiplier=1:2", "--write-ports", 0, "--access", 0, "--operations")
    ended = command(capsys, "schedule", source, *words)
    rows = [line.split() for line in ended.out.splitlines()]
    assert ended.status == 0
    assert ["asap", "7", "0.0%", "3"] in rows
    assert ["multiplier1", "2", "85.7%", "######."] in rows
    assert ["6", "7", "adder1"] in [row[:3] for row in rows]


def test_it_writes_a_chart_and_a_table(capsys, source, tmp_path):
    picture, table = tmp_path / "chart.png", tmp_path / "table.csv"
    shown = figures(capsys, source, "--gantt", picture, "--csv", table)
    assert picture.read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [int(row["end"]) for row in rows] == [op["end"] for op in shown["operations"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("a*t", "a*", "own.formula, line 4: expected"), ("u + v", "u + w", "line 6: w is undefined")],
)
def test_a_fault_in_the_file_is_reported_with_its_line(capsys, source, old, new, message):
    source.write_text(SOURCE.replace(old, new))
    assert message in command(capsys, "schedule", source).sentence(2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["triple"], "has no program 'triple'"),
        (["-u", "multipler=2"], "Did you mean 'multiplier'"),
        (["-u", "hybrid=2"], "give a count and a latency"),
        (["-u", "adder=two"], "give a count and a latency"),
        (["-u", "adder=1:0"], "latency of adder must be from 1"),
        (["-u", "adder=0"], "line 6: the datapath has no adder"),
        (["-u", "rotator=1:1"], "not both"),
        (["--policy", "best"], "no policy"),
        (["--device", "malu"], "--device must be"),
        (["--repeat", "5000"], "at most 20,000 operations"),
        (["--gantt", "chart.bmp"], "end the name with"),
        (["--csv", "no/such/table.csv"], "folder that exists"),
    ],
)
def test_bad_options_get_a_sentence(capsys, source, words, message):
    assert message in command(capsys, "schedule", source, *words).sentence(2)


def test_a_missing_file_is_named_and_the_source_is_never_overwritten(capsys, source):
    assert "There is no file absent" in command(capsys, "schedule", "absent").sentence(2)
    assert command(capsys, "schedule", source, "--csv", source).status == 2
    assert source.read_text() == SOURCE
