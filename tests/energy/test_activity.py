"""The simulator records what a unit sees, on every instruction set."""

import pytest
from support.plugins import write_extension, write_main

from opgain.backends.activity import OTHER, Tap, count_events, record_operands
from opgain.backends.builtin import record_activity
from opgain.runner.one_run import plan_job, single_point

BODY = """
    uint32_t sum = mix(7, argc);
    for (uint32_t round = 0; round < 2; round++) {
        opgain_begin(0);
        for (uint32_t i = 0; i < 300; i++) sum += mix(i, round);
        OPGAIN_KEEP(sum);
        opgain_end(0);
        sum += mix(sum, 9);
    }
    printf("%lu", sum);
"""


@pytest.fixture(scope="module", params=["xscale", "cortex-m4", "ibex"])
def job(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("activity")
    program, extension = write_main(folder / "p.c", BODY), write_extension(folder / "mix")
    return plan_job(single_point(program, machine=request.param, extensions=[extension]))


def test_the_stretches_are_those_of_region_0(job):
    outcome, activity = record_activity(job)
    assert len(activity.stretches) == 2
    assert sum(end - first for first, end in activity.stretches) == outcome.regions[0].cycles


def test_windows_count_the_executions_of_region_0(job):
    assert count_events(job, Tap(("mix",))) == 600
    rows = record_operands(job, Tap(("mix",)), [range(5, 7), range(300, 301)], lead=1).rows
    assert rows["event"].tolist() == [4, 5, 6, 299, 300]
    assert rows["source"][:, :2].tolist() == [[4, 0], [5, 0], [6, 0], [299, 0], [0, 1]]
    assert rows["result"][:, 0].tolist() == [12, 15, 18, 897, 1]


def test_a_unit_with_state_gets_all_its_executions(job):
    rows = record_operands(job, Tap(("mix",), keeps_state=True), [range(1)], lead=0).rows
    assert rows["event"].tolist() == [-1, *range(300), -1, *range(300, 600), -1]


def test_without_isolation_it_sees_the_registers_of_every_instruction(job):
    tap, (outcome, _) = Tap(("mix",), sees_others=True), record_activity(job)
    assert count_events(job, tap) == outcome.regions[0].instructions
    rows = record_operands(job, tap, [range(10**6)], lead=0).rows
    others = rows[rows["instruction"] == OTHER]
    assert len(others) == len(rows) - 600
    assert 3 * 299 in others["source"][:, :2]  # as the sum takes the last result
