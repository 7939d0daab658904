import opgain
from opgain.studies.base import Question
from opgain.studies.claims import UNEXPLAINED
from opgain.studies.conduct import conduct, find_study


def claims_of(study):
    """On one seed, which is enough for all but the widths of the bands."""
    done = conduct(
        find_study(study), Question(), lambda plan: opgain.run_sweep(plan.override(seeds=1), jobs=1)
    )
    assert done.chapter.warnings == ()
    return done.claims.set_index("id")


def test_ernst_is_reproduced():
    assert set(claims_of("ernst")["verdict"]) == {"agrees"}


def test_sakiyama_measures_every_claim_and_explains_each_difference():
    claims = claims_of("sakiyama")
    assert claims["measured"].notna().all()
    assert not claims["note"].str.contains(UNEXPLAINED).any()
    assert claims.loc["sakiyama.ecc.abdc.units1", "verdict"] == "agrees"
    # 98,856 cycles at 12 an instruction.
    assert "implies 8,238" in claims.loc["sakiyama.hecc.abdc.units4", "note"]
