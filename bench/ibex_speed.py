"""Measures the machine ibex against Ibex's Verilog: their speeds, and whether they agree.

python bench/ibex_speed.py [--programs FOLDER] [--code-wait N] [--data-wait N]

FOLDER holds RISC-V ELF files, which take the place of the suite. Speeds are simulated instructions
per host CPU-second, without the time to build the Verilog.
"""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import geometric_mean

from opgain.agreement.retirements import compare_with_rtl
from opgain.backends import get_backend
from opgain.cli.text import say, say_table
from opgain.model.job import Job
from opgain.runner.one_run import plan_job, single_point

SUITE = {
    "kp": ("kp", {}),
    "kp, zbc": ("kp", {"accel": "zbc"}),
    "kp, tuned": ("kp", {"code": "tuned"}),
    "kp, malu": ("kp", {"accel": "malu"}),
}
REPEATS = 5


def planned(workload: str | Path, params: Mapping[str, str], waits: Mapping[str, int]) -> Job:
    return plan_job(single_point(workload, params=params, settings=waits), "rtl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, metavar="FOLDER")
    parser.add_argument("--code-wait", type=int, default=0, metavar="N")
    parser.add_argument("--data-wait", type=int, default=0, metavar="N")
    arguments = parser.parse_args()
    waits = {"memory.code_wait": arguments.code_wait, "memory.data_wait": arguments.data_wait}
    if arguments.programs is None:
        jobs = {name: planned(*run, waits) for name, run in SUITE.items()}
    else:
        files = sorted(arguments.programs.glob("*.elf"))
        jobs = {path.stem: planned(path, {}, waits) for path in files}
    if not jobs:
        parser.error(f"{arguments.programs} holds no .elf file")

    rows, ratios, differences = [], [], []
    for name, job in jobs.items():
        found = compare_with_rtl(job)
        seconds = min(get_backend("builtin").run([job])[0].host_seconds for _ in range(REPEATS))
        ratios.append(found.host_seconds / seconds)
        differences += [f"{name}: {sentence}" for sentence in found.differences]
        millions = found.instructions / 1e6
        speeds = (f"{millions / seconds:.0f}", f"{millions / found.host_seconds:.2f}")
        rows.append((name, found.instructions, *speeds, f"{ratios[-1]:.0f}"))
    say("Millions of instructions per CPU-second")
    say_table(("program", "instructions", "built-in", "rtl", "ratio"), rows)
    say(f"{geometric_mean(ratios):.0f} times the Verilog, and at least {min(ratios):.0f}")
    if differences:
        sys.exit("\n".join(differences))
    say(f"All {sum(row[1] for row in rows):,} instructions retire in the same cycle on both.")


if __name__ == "__main__":
    main()
