"""The study `energy`: its records are of today's hardware and programs, and it tells them truly."""

import json
from dataclasses import replace
from functools import cache

import pytest
from support.glance import assert_opens_at_a_glance

from opgain.runner.sweep import run_sweep
from opgain.studies.base import Question
from opgain.studies.conduct import conduct, find_study, shipped_experiment
from opgain.studies.energy import measured
from opgain.studies.recorded_energy import (
    EXPERIMENTS,
    GHASH,
    INPUTS,
    KP,
    folder_of,
    inputs,
    recorded,
)

RENEW = "The records are out of date; run `make energy-reference`."


@cache
def live(name):
    return run_sweep(shipped_experiment(name), jobs=1, break_evens=False)


def chapter(**question):
    return conduct(find_study("energy"), Question(**question), lambda one: live(one.name)).chapter


def said():
    return " ".join(finding.text for finding in chapter().findings)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_records_are_of_todays_hardware_and_method(name):
    assert json.loads((folder_of(name) / INPUTS).read_text()) == inputs(name), RENEW


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_records_are_of_todays_programs(name):
    sweep, now = recorded(name), live(name)
    if sweep.manifest["compiler"] != now.manifest["compiler"]:
        pytest.skip(f"the records were compiled with {sweep.manifest['compiler']}")
    columns = ["design", *sweep.axes, "program", "cycles", "gates"]
    assert sweep.results[columns].equals(now.table()[columns]), RENEW


def test_the_findings_are_those_of_the_records():
    done, runs = chapter(), recorded(KP).results.set_index("design")
    best = runs["nanojoules"].idxmin()
    assert done.warnings == ()
    assert f"the thriftiest design is {best}, at " in done.findings[0].text
    assert ("also the fastest" in done.findings[0].text) == (best == runs["cycles"].idxmin())
    table = next(one for one in done.exhibits if one.name == "energy-kp-designs").data
    assert list(table["Design"]) == list(runs["nanojoules"].sort_values().index)


def test_the_findings_follow_other_records(monkeypatch):
    def with_free_software(name):
        sweep = recorded(name)
        runs = sweep.results
        scale = runs["design"].eq("software").map({True: 1e-3, False: 1})
        changed = {column: runs[column] * scale for column in runs if "nanojoules" in column}
        gain = runs["energy_gain"] * 1e-3 / scale
        return measured.Answer(replace(sweep, results=runs.assign(**changed, energy_gain=gain)))

    monkeypatch.setattr(measured, "_recorded_answer", with_free_software)
    text = said()
    assert "For kp on B-163, the thriftiest design is software, at " in text
    assert "the thriftiest design is software from 16 to 1,024 bytes" in text


def test_every_break_even_of_ghash_is_measured():
    answer = measured.Answer(recorded(GHASH))
    found = [
        one for goal in answer.in_every_goal for race in goal.races for one in race.break_evens
    ]
    assert found
    assert all(one.crossing.is_measured for one in found if one.race.axis == "bytes")


def test_the_records_answer_no_other_question():
    done = chapter(settings={"bus.bytes": 8})
    assert (done.findings, done.exhibits) == ((), ())
    assert "add -s energy.measure=true" in done.warnings[0]
    concerns = find_study("energy").concerns
    assert not concerns(Question(params={"curve": "B-233"}))
    assert concerns(Question(params={"curve": "B-233"}, settings={"energy.measure": "true"}))


def test_it_opens_at_a_glance():
    assert_opens_at_a_glance(chapter())
