"""What a study says must follow the settings that it ran with."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from opgain.base.paths import data_path
from opgain.runner.sweep import run_sweep
from opgain.studies.base import Question
from opgain.studies.conduct import conduct, find_study

PIPELINE, CONTROL = (f"coprocessor.hybrid.{name}_cycles" for name in ("pipeline", "control"))


def said(name, experiments, question, where=lambda point: True):
    """All the text of a study on some of its experiments, and its claims."""
    study = replace(find_study(name), experiments=experiments)
    done = conduct(study, question, lambda one: run_sweep(one, report=False, where=where))
    exhibits = (f"{one.title} {one.caption}" for one in done.chapter.exhibits)
    findings = (finding.text for finding in done.chapter.findings)
    return " ".join((done.chapter.summary, *findings, *exhibits)), done.claims


@pytest.mark.parametrize(
    ("settings", "constants", "confirms"),
    [
        ({}, "two calibrated constants", True),
        ({CONTROL: 0}, "one calibrated constant", False),
        ({PIPELINE: 0, CONTROL: 0}, "no calibrated constant", False),
    ],
)
def test_hybrid_counts_the_calibrated_constants_that_it_used(settings, constants, confirms):
    text, claims = said(
        "hybrid",
        ("hybrid-designs", "hybrid-uncalibrated"),
        Question(settings=settings),
        lambda point: point["coprocessor.hybrid.digit"] == 33,
    )
    assert f"with {constants}." in text
    assert ("the agreement confirms" in text) == confirms
    assert claims["note"].str.contains("calibrated:").any() == (not constants.startswith("no"))


def test_hecc_without_its_calibrated_cycle_does_not_claim_it():
    text, claims = said(
        "hecc",
        ("hecc-designs",),
        Question(settings={"coprocessor.hecc.access_cycles": 0}),
        lambda point: point["coprocessor.hecc.digit"] == 8,
    )
    assert "with no calibrated constant" in text
    assert not claims["note"].str.contains("register access").any()


def test_ernst_names_the_bus_that_it_ran_on():
    text, _ = said("ernst", ("ernst-kp",), Question(settings={"bus.bytes": 4, "bus.latency": 7}))
    assert "moves 4 bytes in 7 bus cycles" in text
    assert "bus.bytes = 1" not in text


def test_bartolini_does_not_call_an_instruction_software():
    text, _ = said(
        "bartolini",
        ("bartolini-fig1",),
        Question(params={"accel": "mulgf"}),
        lambda point: point["curve"] == "B-163",
    )
    assert "Field operations with MULGF" in text
    assert "in software" not in text


def test_the_readme_counts_the_claims_as_the_reference_does():
    claims = pd.read_csv(data_path("runs", "reference", "claims.csv")).fillna({"note": ""})
    agree = claims[claims["verdict"] == "agrees"]
    plain = agree[~agree["note"].str.contains("calibrated")]
    line = re.search(r"\*\*Papers\.\*\*(.*)", data_path("README.md").read_text())[1]
    counts = [len(claims), len(agree), len(plain), len(claims) - len(agree)]
    assert list(map(int, re.findall(r"\d+", line))) == counts
