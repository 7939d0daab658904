import re
from dataclasses import replace
from functools import partial

import pytest
from support.glance import assert_opens_at_a_glance

from opgain import InputError, reproduce, run, run_sweep
from opgain.base.paths import data_path
from opgain.plugins.scaffold import new_plugin
from opgain.studies.answers import answer_items
from opgain.studies.base import Question, Study
from opgain.studies.conduct import conduct, shipped_experiment
from opgain.studies.naming import factor
from opgain.studies.versus import STUDY, bus, ports
from opgain.studies.versus.cost import COST, against_cost
from opgain.studies.versus.designs import SPEEDUP

BUDGET = 6000


@pytest.mark.parametrize(
    ("params", "families"),
    [
        ({}, {"ecc", "genus2"}),
        ({"seed": 2}, {"ecc", "genus2"}),
        ({"curve": "B-233"}, {"ecc"}),
        ({"workload": "ecdh"}, {"ecc"}),
        ({"curve": "genus2-81"}, {"genus2"}),
        ({"workload": "hecc-kp"}, {"genus2"}),
        ({"workload": "mine.c"}, {"program"}),
    ],
)
def test_a_question_concerns_its_own_family(params, families):
    experiments = STUDY.narrow(Question(params=params)).experiments
    assert {name.split("-")[1] for name in experiments} == families


def ask(question, accels):
    """Real runs of a few designs, on a few buses."""

    def wanted(point):
        return (
            point["accel"] in ("none", *accels)
            and point.get("bus.latency", 7) not in (20, 50, 100)
            and point.get("bus.bytes", 4) == 4
            and point.get("core.width", 1) == 1
            and point.get("coprocessor.ffcp.segments", 5) == 5
        )

    study = STUDY.narrow(question)

    def sweep(one):
        return run_sweep(one, jobs=1, where=wanted, break_evens=one.name.endswith("-bus"))

    return conduct(study, question, sweep)


def text(answer):
    return " ".join([answer.chapter.summary, *(one.text for one in answer.chapter.findings)])


@pytest.fixture(scope="module")
def clmul(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine") / "clmul"
    folder.mkdir()
    page = data_path("docs", "benchmarks.md").read_text()
    for name, content in re.findall(r"```\w+\n(?:#|//) clmul/([\w.]+)\n(.*?)```", page, re.DOTALL):
        (folder / name).write_text(content)
    return folder


@pytest.fixture(scope="module")
def answer(clmul):
    """With a budget, the user's own bus and their own instruction."""
    question = Question(
        params={"curve": "B-163"}, settings={"bus.latency": 7}, budget=BUDGET, extensions=(clmul,)
    )
    return ask(question, ("mulgf", "macgf", "ffcp", "clmul"))


def data(answer, name):
    return next(one for one in answer.chapter.exhibits if one.name == f"versus-ecc-{name}").data


def test_the_split_adds_up_and_only_devices_use_the_bus(answer):
    parts = data(answer, "split").set_index(["Design", "Part"])["Cycles"]
    cycles = data(answer, "designs").set_index("Design")["cycles"]
    assert parts.groupby("Design").sum().to_dict() == cycles.to_dict()
    assert parts["MULGF", "host work"] == cycles["MULGF"]
    accesses = answer.tables["versus-ecc-main"].query("accel == 'ffcp'")["bus.accesses"].iloc[0]
    assert parts["FFCP", "transfer"] == 7 * accesses


def test_it_opens_with_what_the_budget_buys(answer):
    assert_opens_at_a_glance(answer.chapter)
    table = answer.chapter.opening_table.data
    (bought,) = table.loc[table["best"].str.contains("budget", na=False), "design"]
    assert f"6,000 gates, the fastest design is {bought} at" in answer.chapter.headlines[0]


def test_the_budget_names_the_fastest_design_within_it(answer):
    designs = data(answer, "designs")
    best = designs[designs[COST] <= BUDGET].sort_values(SPEEDUP).iloc[-1]
    assert best[SPEEDUP] < designs[SPEEDUP].max()
    expected = (
        f"6,000 gates, the fastest design for kp on B-163 (tuned code) is {best['Design']} at"
    )
    assert expected in answer.chapter.findings[0].text


def test_the_measured_runs_change_sides_at_the_break_even_point(answer):
    cell = data(answer, "break-even").set_index("Against").loc["MULGF", "FFCP"]
    below, above = map(int, cell.split(" to "))
    assert above == below + 1

    def cycles(accel, latency):
        params = {"code": "tuned", "accel": accel}
        return run("kp", params=params, settings={"bus.latency": latency}).cycles

    assert cycles("ffcp", below) < cycles("mulgf", below) < cycles("ffcp", above)


def test_the_report_says_where_the_users_value_does_not_apply(answer):
    assert answer.chapter.warnings == (
        "Your bus.latency does not apply to versus-ecc-bus, versus-ecc-transfers and "
        "versus-ecc-cores, where it is an axis.",
    )


def test_the_users_design_stands_beside_the_papers(answer):
    designs = data(answer, "designs").set_index("Design")
    assert designs.loc["clmul", [COST, "Cost from"]].tolist() == [3400 + 380 * 3, "declared"]
    assert "clmul" in set(data(answer, "cost")["Name"])
    assert "clmul" in set(data(answer, "break-even")["Against"])
    side = "on" if designs.loc["clmul", "Pareto front"] else "off"
    assert re.search(
        rf"your clmul at [\d.]+× for 4,540 gates is {side} the Pareto front", text(answer)
    )
    pareto = next(one for one in answer.chapter.exhibits if one.name == "pareto").data
    assert pareto.set_index("design")["on_front"].to_dict() == designs["Pareto front"].to_dict()


def test_a_device_that_is_clocked_too_fast_wins_nothing():
    question = Question(params={"curve": "B-163"}, settings={"coprocessor.mhz": 5000}, budget=1e6)
    study = replace(STUDY, experiments=("versus-ecc-main",), parts=(partial(against_cost, "ecc"),))
    wanted = lambda point: point["accel"] in ("none", "mulgf", "malu")  # noqa: E731
    done = conduct(study, question, lambda e: run_sweep(e, jobs=1, where=wanted))
    assert done.tables["versus-ecc-main"].set_index("accel")["speedup"].idxmax() == "malu"
    assert "(tuned code) is MULGF at" in done.chapter.findings[0].text
    assert "leaves out MALU, flagged too-fast" in done.chapter.findings[0].text
    assert "MALU" not in set(data(done, "designs")["Design"])


def test_only_tuned_software_is_called_tuned(answer):
    generic = ask(Question(params={"workload": "field-mul", "code": "generic"}), ("mulgf",))
    assert "is tuned" in text(answer)
    assert "tuned" not in text(generic)
    assert "No coprocessor ran." in text(generic)


def test_the_users_program_is_compared_on_their_device(tmp_path):
    new_plugin(tmp_path / "divider", device=True)
    program = tmp_path / "divider" / "benchmark.c"
    question = Question(params={"workload": str(program)}, extensions=(tmp_path / "divider",))
    done = ask(question, ("divider",))
    assert done.chapter.warnings == ()
    assert re.search(r"Against software in .*: divider breaks even (at|between) \d", text(done))


def test_what_cannot_be_compared_is_refused_in_a_sentence(tmp_path):
    (tmp_path / "mine.c").write_text("int main(void) { return 0; }")
    with pytest.raises(InputError, match=r"mine\.c: has no variant to compare with software"):
        reproduce("versus", params={"workload": str(tmp_path / "mine.c")}, output=tmp_path / "out")
    with pytest.raises(InputError, match=r"has no \[suite\] table"):
        reproduce("versus", extensions=["crc32"], output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_any_study_can_have_a_sweeps_answer():
    part = partial(answer_items, experiment="versus-ecc-main")
    study = Study("versus", "Title", "", ("versus-ecc-main",), (part,))
    wanted = lambda point: point["accel"] in ("none", "mulgf")  # noqa: E731
    chapter = conduct(study, Question(), lambda e: run_sweep(e, jobs=1, where=wanted)).chapter
    assert chapter.findings[0].text.startswith("The fastest design is MULGF")
    assert {one.name for one in chapter.exhibits} == {
        "versus-ecc-main-pareto",
        "versus-ecc-main-split",
    }


def test_a_key_of_one_variant_is_not_said_of_all_runs():
    def setting(wanted):
        designs = shipped_experiment("versus-ecc-designs")
        return run_sweep(designs, jobs=1, where=wanted, break_evens=False).for_analysis.setting

    key = "coprocessor.hybrid.hybrids"
    assert key not in setting(lambda point: point.get("coprocessor.hybrid.digit") == 11)
    assert f"{key} = 0" in setting(lambda point: point["accel"] == "none" or point.get(key) == 0)


def test_better_buses_and_fewer_ports_move_the_answer():
    def wanted(point):
        is_small = point.get("bus.latency", 1) <= 50 and not point.get("coprocessor.ffcp.extended")
        is_end = point.get("bus.bytes", 4) == 4 and not point.get("bus.posted_writes")
        return point["accel"] in ("none", "mulgf", "ffcp") and is_small and is_end

    parts = (partial(bus.on_better_buses, "ecc"), partial(ports.with_fewer_ports, "ecc"))
    study = Study("versus", "Title", "", ("versus-ecc-transfers", "versus-ecc-ports"), parts)
    answer = conduct(study, Question(), lambda e: run_sweep(e, jobs=1, where=wanted))
    after, before = re.search(
        r"(\d+) to \d+ in place of \d+ to (\d+) for FFCP", text(answer)
    ).groups()
    assert "A 4-byte bus with bursts, in place of a 4-byte bus," in text(answer)
    assert float(after) > 2 * float(before)

    runs = answer.tables["versus-ecc-ports"]
    runs = runs[runs["accel"].eq("mulgf") & runs["core.read_ports"].eq(4)]
    free, narrow = (run for _, run in runs.iterrows())
    assert narrow["cycles"] - free["cycles"] == pytest.approx(free["executed.mulgf"], rel=0.1)
    assert f"4 read ports and 2 write ports, MULGF {factor(free['speedup'])};" in text(answer)
