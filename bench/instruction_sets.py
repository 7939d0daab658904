"""Compares the built-in simulator's speed on the two instruction sets, with the same sources.

Speeds are simulated instructions per host CPU-second on `xscale` at width 2.
"""

from statistics import geometric_mean

from simulator_speed import IRREGULAR_KERNELS, KERNELS, REPEATS, SCALES, source_of, speed_on

from opgain.backends.builtin import BuiltinBackend
from opgain.cli.text import say_table
from opgain.model.job import Job
from opgain.model.machine import resolve_machine
from opgain.model.workload import Sources
from opgain.plugins import load_plugins
from opgain.runner.one_run import plan_job, single_point
from opgain.toolchain import compile_program

ISAS = ("armv5te", "rv32imc")


def speed(program: str, isa: str) -> float:
    settings = {"core.isa": isa, "core.width": 2}
    if program == "kp":
        accel = "mulgf" if isa == "armv5te" else "zbc"
        job = plan_job(single_point("kp", params={"accel": accel}, settings=settings))
    else:
        sources = Sources((source_of(program),), defines=(f"SCALE={SCALES['builtin']}",))
        elf = compile_program(sources, load_plugins(), isa=isa)
        job = Job(elf, resolve_machine("xscale", settings))
    return speed_on(BuiltinBackend(), job, [job.machine], REPEATS)


def main() -> None:
    programs = (*KERNELS, *IRREGULAR_KERNELS, "kp")
    # The two take turns, since a host's speed drifts.
    speeds = [[speed(program, isa) / 1e6 for isa in ISAS] for program in programs]
    speeds.append([geometric_mean(column) for column in zip(*speeds, strict=True)])
    rows = [
        (name, f"{arm:,.0f}", f"{riscv:,.0f}", f"{riscv / arm:.2f}")
        for name, (arm, riscv) in zip((*programs, "geometric mean"), speeds, strict=True)
    ]
    say_table(("millions a second", *ISAS, "ratio"), rows)


if __name__ == "__main__":
    main()
