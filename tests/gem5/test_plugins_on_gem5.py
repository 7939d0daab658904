"""gem5 loads the same extensions and devices as the built-in simulator, with no rebuild."""

from pathlib import Path

import pytest
from support.gem5 import job_for, needs_gem5, on_both_cores, same_on_both, simulate
from support.plugins import PROBE, write_extension, write_main

import opgain
from opgain.base.paths import data_path

pytestmark = [needs_gem5, on_both_cores]

STIR = """\
state = ["a", "b", "c", "d"]

[units.stirrer]
latency = 2

[[instruction]]
syntax = "stir Rd, Rn, #amount"
immediates = { amount = 4 }
reads = ["Rn", "a", "b", "c", "d"]
writes = ["Rd", "a", "b", "c", "d"]
unit = "stirrer"
"""
STIR_MEANING = """
uint32_t stir(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d, uint32_t n, uint32_t amount)
{
    const uint32_t next = (*a ^ *d) * 2654435761u + n + amount;
    *a = *b, *b = *c, *c = *d, *d = next;
    return next;
}
"""
# The branch cannot be learnt, so O3 often runs both extensions on a wrong path.
STIRRING = r"""
uint32_t x = 1;
for (int i = 0; i < 300; i++)
    __asm__ volatile("stir %0, %0, #3\n cmp %0, #0\n bmi 1f\n stir r1, %0, #9\n crcword r1\n"
                     "1: tst %0, #0x10000\n stirne %0, %0, #5\n crcbyteeq %0"
                     : "+r"(x) : : "r1", "cc");
printf("%08lx %08lx\n", x, crcget());
"""


@pytest.mark.parametrize("width", [1, 4])
def test_hidden_state_survives_wrong_paths_and_failed_conditions(order, width, tmp_path):
    extensions = ["crc32", write_extension(tmp_path / "stir", STIR, STIR_MEANING)]
    program = write_main(tmp_path / "p.c", STIRRING)
    job = job_for(program, order, {"core.width": width}, extensions=extensions)
    region = same_on_both(job).regions[0]
    assert region.counters["branch.mispredictions"] > 100
    assert region.counters["issued.stirrer"] > 600
    slower = simulate(job, **{"units.stirrer.latency": 6}).regions[0]
    assert slower.cycles > region.cycles + 300 * 4


def test_an_extension_that_is_not_loaded_is_undefined(order, tmp_path):
    program = write_main(tmp_path / "p.c", "return crcget();")
    with_extension = job_for(program, order, extensions=["crc32"])
    (tmp_path / "p.elf").write_bytes(with_extension.elf)
    assert "is undefined" in simulate(job_for(tmp_path / "p.elf", order)).error


@pytest.mark.parametrize("name", ["crc32", "modmul"])
def test_the_shipped_extensions_give_checked_answers(order, name):
    experiment = opgain.load_experiment(data_path("extensions", name, "experiment.toml"))
    swept = [key for key in experiment.columns if "." in key]
    settings = {key: experiment.values(key)[0] for key in swept} | {"core.order": order}
    small = experiment.override(machine="gem5", settings=settings, seeds=1)
    rows = opgain.sweep(small, backend="gem5", jobs=1)
    assert rows["verified"].all()
    assert list(rows["instructions"]) == list(opgain.sweep(small, jobs=1)["instructions"])


@pytest.mark.parametrize("width", [1, 4])
def test_each_access_arrives_once_in_order_and_never_from_a_wrong_path(order, width):
    program = Path(__file__).parent / "programs" / "ordering.c"
    outcome = same_on_both(job_for(program, order, {"core.width": width}, extensions=[PROBE]))
    assert outcome.regions[0].counters["branch.mispredictions"] > 30


def test_a_device_that_fails_ends_the_run_with_its_message(order, tmp_path):
    program = write_main(tmp_path / "p.c", "opgain_write32(OPGAIN_PROBE_BASE + 64, 1);")
    error = simulate(job_for(program, order, extensions=[PROBE])).error
    assert "was refused by the device probe: nothing can be written at offset 64" in error


SHORT = {"scalar": "b7e1"}
# The last item says whether the device sequences itself, so that the host cannot change its cycles.
DEVICE_POINTS = {
    "ckm": ("kp", {"accel": "ckm", **SHORT}, {}, False),
    "ffcp": ("kp", {"accel": "ffcp", **SHORT}, {}, False),
    "ffcp extended": ("kp", {"accel": "ffcp", **SHORT}, {"extended": True}, False),
    "malu": ("kp", {"accel": "malu"}, {}, True),
    "malu without microcode": ("kp", {"accel": "malu", **SHORT}, {"microcode": False}, False),
    "hecc": ("hecc-kp", {"accel": "hecc", "curve": "genus2-81"}, {}, True),
    "hybrid": ("kp", {"accel": "hybrid"}, {}, True),
}


@pytest.mark.parametrize("point", DEVICE_POINTS)
def test_each_shipped_device_answers_and_counts_as_on_the_built_in_simulator(order, point):
    workload, params, keys, is_microcoded = DEVICE_POINTS[point]
    device = params["accel"]
    settings = {f"coprocessor.{device}.{key}": value for key, value in keys.items()}
    options = {"machine": "gem5", "settings": {"core.order": order, **settings}, "params": params}
    ours, theirs = (opgain.run(workload, backend=name, **options) for name in ("builtin", "gem5"))
    assert theirs.verified
    assert theirs.instructions == ours.instructions
    counted = ("bus.accesses", "bus.bytes_moved", f"device.{device}.ops.")
    counted += (f"device.{device}.busy", f"device.{device}.unit.") * is_microcoded
    names = [name for name in ours.counters if name.startswith(counted)]
    assert any(".ops." in name and ours.counters[name] for name in names)
    assert [theirs.counters[name] for name in names] == [ours.counters[name] for name in names]
