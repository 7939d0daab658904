import runpy
import subprocess

import pandas as pd
import pytest
from support.glance import assert_opens_at_a_glance

from opgain import run_sweep
from opgain.base.paths import data_path
from opgain.devices.ibex import core_with
from opgain.studies.base import Question
from opgain.studies.conduct import conduct, shipped_experiment
from opgain.studies.crypto import STUDY


@pytest.fixture(scope="module")
def answer():
    return conduct(STUDY, Question(), lambda experiment: run_sweep(experiment, jobs=1))


def test_every_answer_is_checked_and_every_extension_used(answer):
    for runs in answer.tables.values():
        assert runs["verified"].all()
        assert not runs["flags"].fillna("").any()
    assert answer.chapter.warnings == ()


def test_each_core_runs_at_its_recorded_clock():
    for name in STUDY.experiments:
        for grid in shipped_experiment(name).grids:
            assert grid["core.mhz"] == (int(core_with(*grid["core.bitmanip"]).mhz),)


def test_the_extensions_do_all_that_they_can(answer):
    sha, aes = (answer.tables[name].set_index("accel") for name in STUDY.experiments)
    assert set(sha.loc["zknh", "executed.sha256sum0"]) == {16 * 64}
    assert set(sha.loc["zknh", "executed.sha256sig1"]) == {16 * 48}
    assert set(aes.loc["zkne", "executed.aes32esmi"]) == {64 * 9 * 16}


def test_the_baselines_waste_little(answer):
    """A round of SHA-256 needs 31 cycles, a step of its schedule 17, and a round of AES 96."""
    sha, aes = (answer.tables[name]["cycles"][0] for name in STUDY.experiments)
    assert sha / 16 < 1.12 * (64 * 31 + 48 * 17)
    assert aes / 64 < 1.06 * (10 * 96)


def test_the_findings_and_the_record_have_the_tables_figures(answer):
    table = next(one.data for one in answer.chapter.exhibits if one.name == "crypto-gates")
    findings = " ".join(finding.text for finding in answer.chapter.findings)
    for _, _, design, per_byte, speedup, gates, _ in table[table["Gates"] > 0].to_numpy():
        assert f"{design} takes {per_byte:.1f} ({speedup:.2f}× for {gates:,} gates" in findings
    recorded = pd.read_csv(data_path("runs", "reference", "tables", "crypto-gates.csv"))
    assert table.to_numpy().tolist() == recorded.to_numpy().tolist(), "run `make reference`"


def test_the_check_of_aes_agrees_with_openssl():
    encrypt = runpy.run_path(str(data_path("extensions", "zkne", "check.py")))["encrypt"]
    key, message = bytes(range(100, 116)), bytes(range(256))
    command = ["openssl", "enc", "-aes-128-ecb", "-nopad", "-K", key.hex()]
    expected = subprocess.run(command, input=message, capture_output=True, check=True).stdout
    assert b"".join(encrypt(key, message[at : at + 16]) for at in range(0, 256, 16)) == expected


def test_it_opens_at_a_glance(answer):
    assert_opens_at_a_glance(answer.chapter)
