"""Measures the built-in simulator's speed and memory, beside its peers if they are given.

python bench/simulator_speed.py [--simplescalar SIM_OUTORDER] [--gem5 GEM5_FAST] [--irregular]

Speeds are simulated instructions per host CPU-second at width 2, and the best of a few runs.
Only ratios taken in one run of this script count.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from opgain.backends import Backend, get_backend
from opgain.backends.builtin import BuiltinBackend
from opgain.cli.text import say, say_table
from opgain.model.job import Job, Machine
from opgain.model.machine import resolve_machine
from opgain.runner.one_run import plan_job, single_point
from opgain.toolchain.tools import ARM_CC, HOST_CC

KERNELS = ("polymul", "mix", "sort", "matrix")
IRREGULAR_KERNELS = ("crc", "chase", "recurse", "text")
ORDERS = ("in-order", "out-of-order")
ARMV4 = ("-O2", "-marm", "-march=armv4", "-ffreestanding", "-nostdlib", "-Wl,--fix-v4bx")
# Each simulator gets kernels long enough that its start-up does not count.
SCALES = {"builtin": 20, "simplescalar": 3, "gem5": 1, "host": 1000}
REPEATS = 3

Speeds = dict[str, float]


def source_of(kernel: str) -> Path:
    return Path(__file__).resolve().parent / "kernels" / f"{kernel}.c"


def compiled(kernel: str, scale: int, folder: Path, *flags: str) -> Path:
    path = folder / f"{kernel}.elf"
    ARM_CC.run([*ARMV4, f"-DSCALE={scale}", *flags, source_of(kernel), "-o", path], "compile")
    return path


def machine_for(name: str, order: str, **keys: int) -> Machine:
    settings = {"core.order": order, "core.width": 2}
    return resolve_machine(name, settings | {k.replace("_", "."): v for k, v in keys.items()})


def sweep_machines(order: str) -> list[Machine]:
    return [
        machine_for("xscale", order, core_width=width, core_window=window, units_alu_count=alus)
        for width, window, alus in product((1, 2, 4), (32, 64), (2, 4))
    ]


def speed_on(backend: Backend, job: Job, machines: Sequence[Machine], repeats: int) -> float:
    def once() -> float:
        outcomes = backend.run([replace(job, machine=machine) for machine in machines])
        for outcome in outcomes:
            if outcome.error is not None:
                sys.exit(outcome.error)
        instructions = sum(outcome.total_instructions or 0 for outcome in outcomes)
        return instructions / sum(outcome.host_seconds for outcome in outcomes)

    return max(once() for _ in range(repeats))


def timed(command: Sequence[str | Path]) -> tuple[str, float]:
    """A command's output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout + done.stderr, seconds


def simplescalar_speed(binary: Path, kernel: str, order: str, folder: Path) -> float:
    options = f"""
        -issue:inorder {str(order == "in-order").lower()} -decode:width 2 -issue:width 2
        -commit:width 2 -fetch:ifqsize 8 -res:ialu 2 -ruu:size 32 -lsq:size 16
        -cache:il1 il1:32:32:32:l -cache:dl1 dl1:32:32:32:l -cache:il2 none -cache:dl2 none
        -tlb:itlb none -tlb:dtlb none -mem:lat 24 1 -mem:width 4"""
    program = compiled(kernel, SCALES["simplescalar"], folder, "-DSIMPLESCALAR")
    runs = [timed([binary, *options.split(), program]) for _ in range(REPEATS)]
    instructions = int(re.findall(r"sim_num_insn +(\d+)", runs[0][0])[0])
    return instructions / min(seconds for _, seconds in runs)


def host_speed(kernel: str, folder: Path) -> float:
    """The ARM instructions that the same C gets through in a second when compiled for the host."""
    native = folder / kernel
    HOST_CC.run(["-O2", f"-DSCALE={SCALES['host']}", source_of(kernel), "-o", native], "compile")
    job = Job(compiled(kernel, SCALES["builtin"], folder).read_bytes(), resolve_machine("xscale"))
    instructions = BuiltinBackend().run([job])[0].total_instructions or 0
    seconds = min(timed([native])[1] for _ in range(REPEATS))
    return instructions * SCALES["host"] / SCALES["builtin"] / seconds


def measure(
    order: str, kernels: Sequence[str], folder: Path, simplescalar: Path | None, gem5: bool
) -> dict[str, Speeds]:
    """By simulator and by program."""

    def jobs(scale: int) -> dict[str, Job]:
        built = {name: Job(compiled(name, scale, folder).read_bytes(), {}) for name in kernels}
        return built | {"kp": plan_job(single_point("kp", params={"accel": "mulgf"}))}

    def speeds(
        backend: Backend, programs: Mapping[str, Job], machines: Sequence[Machine], repeats: int
    ) -> Speeds:
        return {name: speed_on(backend, job, machines, repeats) for name, job in programs.items()}

    def of_kernels(speed: Callable[[str], float]) -> Speeds:
        return {name: speed(name) for name in kernels}

    ours, xscale = jobs(SCALES["builtin"]), [machine_for("xscale", order)]
    found = {
        "opgain": speeds(BuiltinBackend(), ours, xscale, REPEATS),
        "opgain, 12 machines": speeds(BuiltinBackend(), ours, sweep_machines(order), REPEATS),
        "opgain, plain model": speeds(BuiltinBackend(memo_bytes=0), ours, xscale, 1),
        "host": of_kernels(partial(host_speed, folder=folder)),
    }
    if simplescalar is not None:
        found["SimpleScalar"] = of_kernels(
            partial(simplescalar_speed, simplescalar, order=order, folder=folder)
        )
    if gem5:
        both = [machine_for("gem5", order)]
        found["opgain, machine gem5"] = speeds(BuiltinBackend(), ours, both, REPEATS)
        found["gem5"] = speeds(get_backend("gem5"), jobs(SCALES["gem5"]), both, 1)
    return found


def report(order: str, kernels: Sequence[str], found: Mapping[str, Speeds]) -> None:
    def ratio(ours: str, theirs: str) -> float:
        return geometric_mean(found[ours][name] / speed for name, speed in found[theirs].items())

    say(f"{order}: millions of instructions per CPU-second")
    rows = [
        (
            name,
            *(f"{speeds[program] / 1e6:,.2f}" if program in speeds else "" for program in columns),
            f"{geometric_mean(speeds[kernel] for kernel in kernels) / 1e6:,.2f}",
        )
        for columns in [(*kernels, "kp")]
        for name, speeds in found.items()
    ]
    say_table(("", *kernels, "kp", "kernels' mean"), rows)
    say(f"{1 / ratio('opgain', 'host'):.0f} times slower than the same C on the host")
    say(f"{ratio('opgain, 12 machines', 'opgain'):.1f} times faster in a sweep than alone")
    for ours, theirs in (("opgain", "SimpleScalar"), ("opgain, machine gem5", "gem5")):
        if theirs in found:
            say(f"{ratio(ours, theirs):,.0f} times {theirs}")
    say()


def peak_megabytes(program: Path) -> float:
    """Of a process that runs the program on a wide core, Python included."""
    script = """
import re, sys
from pathlib import Path
from opgain.backends.builtin import BuiltinBackend
from opgain.model.job import Job
from opgain.model.machine import resolve_machine
wide = {"core.order": "out-of-order", "core.width": 8, "core.window": 256, "units.alu.count": 8}
job = Job(Path(sys.argv[1]).read_bytes(), resolve_machine("xscale", wide))
assert BuiltinBackend().run([job])[0].error is None
print(re.findall(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[0])"""
    return int(timed([sys.executable, "-c", script, program])[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simplescalar", type=Path, help="SimpleScalar/ARM's sim-outorder")
    parser.add_argument("--gem5", type=Path, help="a patched gem5.fast")
    parser.add_argument(
        "--irregular", action="store_true", help=f"use the kernels {', '.join(IRREGULAR_KERNELS)}"
    )
    arguments = parser.parse_args()
    kernels = IRREGULAR_KERNELS if arguments.irregular else KERNELS
    for peer in (arguments.simplescalar, arguments.gem5):
        if peer is not None and not (peer.is_file() and os.access(peer, os.X_OK)):
            parser.error(f"{peer} is not a program")
    if arguments.gem5 is not None:
        os.environ["OPGAIN_GEM5"] = str(arguments.gem5)
    simplescalar = arguments.simplescalar and arguments.simplescalar.absolute()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for order in ORDERS:
            found = measure(order, kernels, folder, simplescalar, arguments.gem5 is not None)
            report(order, kernels, found)
        if sys.platform == "linux":
            # These two fill the memo: one with cache misses, one with data-dependent branches.
            for kernel, scale in product(("chase", "text"), (10, 300)):
                megabytes = peak_megabytes(compiled(kernel, scale, folder))
                say(f"Peak memory of {kernel} at scale {scale}: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
