import pandas as pd
import pytest

from opgain import run_sweep
from opgain.studies.base import Question
from opgain.studies.conduct import conduct
from opgain.studies.versus import STUDY
from opgain.studies.versus.bus import break_even
from opgain.studies.versus.cost import COST, pareto_front
from opgain.studies.versus.designs import SPEEDUP

BUDGET = 6000


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([90, 30, -10], "17.5"),
        ([9, 0, -9], "10.0"),
        ([0, -1, -2], "never ahead"),
        ([3, 2, 1], "over 20"),
    ],
)
def test_break_even_is_where_the_lead_ends(leads, expected):
    assert break_even(pd.Series(leads, index=[1, 10, 20]).iloc[::-1]) == expected


def test_the_front_holds_what_nothing_as_cheap_matches():
    cost, gain = pd.Series([0, 5, 5, 7, 9, 2]), pd.Series([1, 2, 3, 3, 4, 0.5])
    assert list(pareto_front(cost, gain)) == [True, False, True, False, True, False]


@pytest.mark.parametrize(
    ("params", "families"),
    [
        ({}, {"ecc", "genus2"}),
        ({"seed": 2}, {"ecc", "genus2"}),
        ({"curve": "B-233"}, {"ecc"}),
        ({"workload": "ecdh"}, {"ecc"}),
        ({"curve": "genus2-81"}, {"genus2"}),
        ({"workload": "hecc-kp"}, {"genus2"}),
    ],
)
def test_a_question_concerns_its_own_family(params, families):
    experiments = STUDY.narrow(Question(params=params)).experiments
    assert {name.split("-")[1] for name in experiments} == families


@pytest.fixture(scope="module")
def answer():
    """Real runs of a few designs, with a budget and the user's own bus."""

    def wanted(point):
        return (
            point["accel"] in ("none", "mulgf", "macgf", "ffcp")
            and point["bus.latency"] in (1, 2, 5, 7, 10, 200)
            and point.get("bus.bytes", 4) == 4
            and point.get("core.width", 1) == 1
            and point.get("coprocessor.ffcp.segments", 5) == 5
        )

    question = Question(params={"curve": "B-163"}, settings={"bus.latency": 7}, budget=BUDGET)
    return conduct(STUDY.narrow(question), question, lambda e: run_sweep(e, jobs=1, where=wanted))


def data(answer, name):
    return next(one for one in answer.chapter.exhibits if one.name == f"versus-ecc-{name}").data


def test_the_split_adds_up_and_only_devices_use_the_bus(answer):
    parts = data(answer, "split").query("Scale == 'Cycles'").set_index(["Design", "Part"])["Time"]
    cycles = data(answer, "designs").set_index("Design")["cycles"]
    assert parts.groupby("Design").sum().to_dict() == cycles.to_dict()
    assert parts["MULGF", "host work"] == cycles["MULGF"]
    accesses = answer.tables["versus-ecc-main"].query("accel == 'ffcp'")["bus.accesses"].iloc[0]
    assert parts["FFCP", "transfer"] == 7 * accesses


def test_the_budget_names_the_fastest_design_within_it(answer):
    designs = data(answer, "designs")
    best = designs[designs[COST] <= BUDGET].sort_values(SPEEDUP).iloc[-1]
    assert best[SPEEDUP] < designs[SPEEDUP].max()
    expected = (
        f"6,000 gates, the fastest design for kp on B-163 (tuned code) is {best['Design']} at"
    )
    assert expected in answer.chapter.findings[0].text


def test_the_measured_runs_change_sides_at_the_break_even_point(answer):
    latency = float(data(answer, "break-even").set_index("Against").loc["MULGF", "FFCP"])
    cycles = data(answer, "bus").pivot(index="bus.latency", columns="Design", values="cycles")
    assert list(cycles["FFCP"] < cycles["MULGF"]) == list(cycles.index < latency)


def test_the_report_says_where_the_users_value_does_not_apply(answer):
    assert answer.chapter.warnings == (
        "Your bus.latency does not apply to versus-ecc-bus and versus-ecc-cores, "
        "where it is an axis.",
    )
