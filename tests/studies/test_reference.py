"""The committed results still come out. After a deliberate change, run `make reference`."""

import csv
import json

import pytest
from opgain_analysis.wording import exact, is_empty

from opgain import run_sweep
from opgain.base.paths import data_path
from opgain.studies import STUDIES
from opgain.studies.claims import COLUMNS, UNEXPLAINED, all_claims
from opgain.studies.conduct import find_study, shipped_experiment
from opgain.studies.reference import MEASURES
from opgain.toolchain import compiler_version

REFERENCE = data_path("runs", "reference")
EXPERIMENTS = [(study, name) for study in STUDIES for name in find_study(study).experiments]


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def skip_with_another_compiler():
    recorded_compiler = json.loads((REFERENCE / "manifest.json").read_text())["compiler"]
    if compiler_version() != recorded_compiler:
        pytest.skip(f"the reference was compiled with {recorded_compiler}")


def test_the_reference_has_every_experiment_and_no_other():
    recorded = {
        (file.parent.name, file.stem) for s in STUDIES for file in (REFERENCE / s).iterdir()
    }
    assert recorded == set(EXPERIMENTS)


def test_every_claim_is_measured_and_each_difference_has_its_cause():
    claims = read(REFERENCE / "claims.csv")
    assert tuple(claims[0]) == COLUMNS
    assert {claim["id"] for claim in claims} == set(all_claims())
    for claim in claims:
        band = all_claims()[claim["id"]]
        agrees = band.low <= float(claim["measured"]) <= band.high
        assert claim["verdict"] == ("agrees" if agrees else "differs")
        assert agrees or (claim["note"] and UNEXPLAINED not in claim["note"])


@pytest.mark.parametrize("family", ["ecc", "genus2"])
def test_the_recorded_designs_have_todays_cycles_and_gates(family):
    skip_with_another_compiler()
    recorded = {
        row["Design"]: (int(row["cycles"]), float(row["Cost (NAND2 equivalents)"]))
        for row in read(REFERENCE / "tables" / f"versus-{family}-designs.csv")
    }
    runs = run_sweep(shipped_experiment(f"versus-{family}-main"), jobs=1, break_evens=False).table()
    for run in runs.itertuples():
        assert recorded[run.design.partition(" (latency")[0]] == (run.cycles, round(run.gates))


@pytest.mark.parametrize(("study", "name"), EXPERIMENTS)
def test_a_sample_has_not_drifted(study, name):
    skip_with_another_compiler()
    recorded = read(REFERENCE / study / f"{name}.csv")
    sample = [recorded[len(recorded) // 3], recorded[-1]]

    def is_sampled(point):
        return any(
            all(
                exact(point[axis]) == value
                for axis, value in row.items()
                if value and axis in point and axis not in MEASURES
            )
            for row in sample
        )

    results = run_sweep(
        shipped_experiment(name), jobs=1, where=is_sampled, break_evens=False
    ).table()
    assert list(results["status"].unique()) == ["ok"]
    assert "too-fast" not in " ".join(results["flags"].dropna())
    cells = results[list(recorded[0])].map(lambda value: "" if is_empty(value) else exact(value))
    measured = cells.to_dict("records")
    assert [row for row in measured if row not in recorded] == []
    assert all(row in measured for row in sample)
