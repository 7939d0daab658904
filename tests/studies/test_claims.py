import pandas as pd
import pytest

from opgain.studies import STUDIES
from opgain.studies.base import Measurement, MissingError, mean, select
from opgain.studies.claims import UNEXPLAINED, all_claims, judge

BASE = "bartolini.ipc.base"  # published 0.68, band 0.55 to 0.8


def verdict(value, departure="", **texts):
    claims = judge("bartolini", [Measurement(BASE, value, **texts)], departure)
    return claims.set_index("id").loc[BASE]


def test_every_claim_belongs_to_a_study_and_lies_in_its_own_band():
    for name, claim in all_claims().items():
        assert name.split(".")[0] in STUDIES
        assert claim.low <= claim.published <= claim.high


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.549, "differs"), (0.55, "agrees"), (0.8, "agrees"), (0.801, "differs")],
)
def test_the_band_includes_its_ends(value, expected):
    assert verdict(value)["verdict"] == expected


def test_a_claim_that_differs_keeps_its_cause():
    row = verdict(0.9, note="calibrated.", cause="Because.")
    assert (row["deviation"], row["note"]) == (0.22, "calibrated. Because.")
    assert verdict(0.7, note="calibrated.", cause="Because.")["note"] == "calibrated."
    assert verdict(0.9)["note"] == UNEXPLAINED


def test_a_cause_is_not_carried_over_to_another_question():
    assert verdict(0.9, "Machine gem5.", cause="Because.")["note"] == "Machine gem5."


def test_an_unmeasured_claim_stays_in_the_table_with_no_verdict():
    row = verdict(float("nan"))
    assert row[["measured", "deviation", "verdict"]].isna().all()
    assert len(judge("bartolini", [])) == 30


def test_a_misspelt_claim_is_a_fault():
    with pytest.raises(KeyError, match=r"bartolini\.ipc\.bass"):
        judge("bartolini", [Measurement("bartolini.ipc.bass", 1)])


def test_no_mean_is_taken_of_rows_or_figures_that_are_missing():
    runs = pd.DataFrame({"window": [4, 4, None], "cycles": [1, 3, 9], "misses": [1, None, 1]})
    assert mean(runs, "cycles", {"window": 4}) == 2
    assert mean(runs, "cycles", {"window": None}) == 9
    with pytest.raises(MissingError, match="no finished run has window = 5"):
        select(runs, {"window": 5})
    with pytest.raises(MissingError, match="do not measure misses"):
        mean(runs, "misses", {"window": 4})
