import pytest
from support.glance import assert_opens_at_a_glance

from opgain import run_sweep
from opgain.studies.base import Question
from opgain.studies.conduct import conduct
from opgain.studies.ghash import STUDY


@pytest.fixture(scope="module")
def answer():
    def wanted(point):
        is_wanted = point["bytes"] <= 64 or point["bytes"] == 1024
        return is_wanted and point.get("bus.latency", 10) in (10, 100)

    return conduct(STUDY, Question(), lambda e: run_sweep(e, jobs=1, where=wanted))


def exhibit(answer, name):
    return next(one.data for one in answer.chapter.exhibits if one.name == name)


def engine_cycles(answer, dma):
    runs = answer.tables["ghash-size"]
    runs = runs[runs["accel"].eq("engine") & runs["coprocessor.engine.dma"].eq(dma)]
    return runs[runs["caches"].eq("warm") & runs["bus.latency"].eq(10)].set_index("bytes")["cycles"]


def test_every_answer_is_checked_and_nothing_is_left_out(answer):
    assert all(runs["verified"].all() for runs in answer.tables.values())
    assert answer.chapter.warnings == ()


def test_a_last_block_that_is_padded_is_checked_too(answer):
    further = answer.sweeps["ghash-size"].table("further")
    assert 17 in set(further.loc[further["axis"] == "bytes", "value"])
    assert set(further["status"]) == {"ok"}


def test_dma_keeps_the_engine_busy(answer):
    cycles = engine_cycles(answer, True)
    assert cycles[1024] - cycles[64] == (1024 - 64) // 16 * 16


def test_the_break_even_lies_where_the_two_engines_cross(answer):
    saved = engine_cycles(answer, False) - engine_cycles(answer, True)
    assert saved[16] < 0 < saved[32]
    # The 17th byte begins the second block.
    sentence = "the engine with DMA beats the engine fed by the core from 17 bytes"
    assert sentence in answer.chapter.findings[0].text


def test_dma_is_on_the_front_only_where_it_is_the_fastest(answer):
    fronts = exhibit(answer, "ghash-fronts").set_index(["caches", "bus.latency", "bytes"])
    assert fronts["On the front"]["warm", 100, 16] == "software, MULGF, MACGF"
    assert fronts["On the front"]["warm", 100, 1024] == "software, MULGF, MACGF, engine with DMA"


def test_cold_caches_cost_the_core_a_miss_for_each_line(answer):
    runs = answer.tables["ghash-size"]
    fed = runs[runs["bytes"].eq(1024) & runs["accel"].eq("macgf")].set_index("caches")
    assert fed["dcache.misses"]["warm"] == 0
    assert fed["dcache.misses"]["cold"] >= 1024 // 32


def test_a_question_about_curves_is_not_for_it():
    assert STUDY.concerns(Question(settings={"core.width": 2}, params={"seed": 2}))
    assert not STUDY.concerns(Question(params={"curve": "B-233"}))


def test_it_opens_at_a_glance(answer):
    assert_opens_at_a_glance(answer.chapter)
