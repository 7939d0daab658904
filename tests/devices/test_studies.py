from support.glance import assert_opens_at_a_glance

import opgain
from opgain.curves.designs.field_units import squarer_cells
from opgain.curves.suite.benchmarks import find_curve
from opgain.studies import ernst
from opgain.studies.base import Question
from opgain.studies.claims import UNEXPLAINED
from opgain.studies.conduct import conduct, find_study


def claims_of(study):
    """On one seed, which is enough for all but the widths of the bands."""
    done = conduct(
        find_study(study), Question(), lambda plan: opgain.run_sweep(plan.override(seeds=1), jobs=1)
    )
    assert done.chapter.warnings == ()
    assert_opens_at_a_glance(done.chapter)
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


def test_ernsts_table_2_leaves_out_the_ckm_as_the_bill_counts_it():
    (table,) = ernst.ffcp_gates(None)
    ours = table.data.set_index("Cell")["Cost model"]
    squarer = squarer_cells(find_curve("sect113r1")[1].field)["xor2"]
    # Two operands of 24 bits, three copies of their product, the reduction and the adder.
    assert ours["xor2"] == 2 * 24 + 3 * 47 + 24 + 113 + squarer
