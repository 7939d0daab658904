"""The operands, the register ports and the device bus, on both of gem5's cores."""

import pytest
from support.contest import (
    BENCHMARKS,
    CARRYING,
    DEVICE_FAULTS,
    INDEXING,
    INSTRUCTION_FAULTS,
    MOVER,
    ON_GEM5,
    OPERANDS,
    PROGRAMS,
    cycles_each,
    job_for,
    sharing_job,
)
from support.gem5 import needs_gem5, on_both_cores, same_on_both, simulate
from support.plugins import write_main

import opgain
from opgain.model.machine import resolve_machine
from opgain.studies.conduct import shipped_experiment

pytestmark = [needs_gem5, on_both_cores]


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_microbenchmark_takes_about_as_long(order, name):
    machine = resolve_machine("gem5", {"core.order": order})
    ours, theirs = (cycles_each(name, backend, **machine) for backend in ("builtin", "gem5"))
    print(f"{name}, {order}: {float(ours):.2f} cycles, and {float(theirs):.2f} on gem5")
    assert ours == pytest.approx(theirs, rel=0.08)
    if name in ON_GEM5[order]:
        assert theirs == pytest.approx(ON_GEM5[order][name], abs=1)


@pytest.mark.parametrize(
    "keys", [{}, {"core.width": 4}, {"core.width": 2, "core.read_ports": 2, "core.write_ports": 1}]
)
@pytest.mark.parametrize(
    ("program", "plugins"), [("operands.c", [OPERANDS, CARRYING]), ("indexing.c", [INDEXING])]
)
def test_every_operand_gives_the_same_answers_and_counts(order, keys, program, plugins):
    keys = {"core.order": order, **keys}
    job = job_for(PROGRAMS / program, plugins, "gem5", **keys)
    theirs, ours = same_on_both(job), simulate(job, "builtin")
    assert theirs.exit_code == 0
    print(order, keys, ours.regions[0].cycles, theirs.regions[0].cycles)
    assert ours.regions[0].cycles == pytest.approx(theirs.regions[0].cycles, rel=0.1)


@pytest.mark.parametrize(
    "keys",
    [
        {"core.width": 4},
        {"memory.bandwidth": "bus", "dcache.size": 1024, "dcache.mshrs": 1, "bus.latency": 1},
        {"l2.size": 65536, "bus.burst": True, "bus.bytes": 8, "coprocessor.mhz": 37},
        {"bus.posted_writes": 3, "core.width": 2},
    ],
)
def test_dma_gives_the_same_answers_and_counts(order, keys):
    job = job_for(PROGRAMS / "dma.c", [MOVER], "gem5", **{"core.order": order, **keys})
    ours, theirs = (simulate(job, backend) for backend in ("builtin", "gem5"))
    assert (theirs.error, theirs.exit_code, theirs.stdout) == (None, 0, ours.stdout)
    assert theirs.total_instructions == ours.total_instructions
    counted = ["bus.accesses", "bus.bytes_moved", "bus.interrupts", "dma.bursts", "dma.beats"]
    counted += ["dma.bytes_read", "dma.bytes_written"]
    counted += ["bus.transfer_cycles"] * ("bus.posted_writes" not in keys)
    for name in counted:
        assert theirs.regions[0].counters[name] == ours.regions[0].counters[name], name
    print(order, keys, ours.regions[0].cycles, theirs.regions[0].cycles)
    assert ours.regions[0].cycles == pytest.approx(theirs.regions[0].cycles, rel=0.1)


def test_dma_and_the_cores_misses_take_turns_alike(order):
    def run(backend, bandwidth):
        keys = {"core.order": order, "memory.bandwidth": bandwidth}
        outcome = simulate(sharing_job("gem5"), backend, **keys)
        return outcome.regions[1].cycles, int(outcome.stdout)

    ours, theirs, alone = run("builtin", "bus"), run("gem5", "bus"), run("gem5", "unlimited")
    print(order, ours, theirs, alone)
    assert theirs[0] > alone[0]
    assert theirs[1] > alone[1]
    assert ours == pytest.approx(theirs, rel=0.1)


def test_a_region_ends_only_when_its_posted_writes_have(order, tmp_path):
    write = "opgain_write32(OPGAIN_MOVER_BASE + 0x100, 0);"
    body = f"opgain_begin(0); {write * 2} opgain_end(0); opgain_begin(1); opgain_end(1);"
    keys = {"core.order": order, "bus.posted_writes": 4}
    job = job_for(write_main(tmp_path / "p.c", body), [MOVER], "gem5", **keys)
    short, long = (simulate(job, **{"bus.latency": n}).regions for n in (100, 200))
    assert long[0].cycles - short[0].cycles == 2 * 100
    assert long[1].cycles == short[1].cycles


@pytest.mark.parametrize("body", INSTRUCTION_FAULTS | DEVICE_FAULTS)
def test_a_fault_ends_the_run_with_the_same_sentence(order, body, tmp_path):
    plugin = OPERANDS if body in INSTRUCTION_FAULTS else MOVER
    job = job_for(write_main(tmp_path / "p.c", body), [plugin], "gem5", **{"core.order": order})
    assert (INSTRUCTION_FAULTS | DEVICE_FAULTS)[body] in simulate(job).error


def test_ghash_by_dma_takes_about_as_long(order):
    experiment = shipped_experiment("ghash-size").override(
        machine="gem5",
        params={"bytes": 1024, "caches": "warm"},
        settings={"core.order": order, "bus.latency": 10},
    )
    ours, theirs = (opgain.sweep(experiment, backend=name, jobs=1) for name in ("builtin", "gem5"))
    assert theirs["verified"].all()
    assert list(theirs["instructions"]) == list(ours["instructions"])
    print(order, list(ours["design"]), list(ours["cycles"]), list(theirs["cycles"]))
    by_dma = ours["dma.bytes_read"] == 1024
    assert by_dma.sum() == 1
    assert list(ours["cycles"][by_dma]) == pytest.approx(list(theirs["cycles"][by_dma]), rel=0.1)
