import pytest
from support.glance import assert_opens_at_a_glance

import opgain
from opgain.studies.base import Question
from opgain.studies.conduct import conduct, find_study


def quick_sweep(experiment):
    if experiment.name == "hybrid-software":
        experiment = experiment.override(params={"curve": "B-163"})
    return opgain.run_sweep(experiment, jobs=1, report=False)


@pytest.mark.parametrize(("name", "tables"), [("hecc", range(2, 9)), ("hybrid", range(1, 4))])
def test_every_table_is_made_and_every_claim_agrees(name, tables):
    conducted = conduct(find_study(name), Question(), quick_sweep)
    assert conducted.chapter.warnings == ()
    assert_opens_at_a_glance(conducted.chapter)
    made = {exhibit.name for exhibit in conducted.chapter.exhibits}
    assert made >= {f"{name}-table{number}" for number in tables}
    claims = conducted.claims
    assert set(claims["verdict"]) == {"agrees"}
    cycles = claims[~claims["id"].str.endswith(("rounds", "registers"))]
    assert cycles["note"].str.startswith("calibrated").all()
