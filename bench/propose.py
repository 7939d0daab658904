"""Runs `opgain propose` on each program of an experiment file, under three sets of limits.

Usage: python bench/propose.py FILE.toml MACHINE [LIMITS...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from opgain import load_experiment

OPGAIN = Path(sys.executable).with_name("opgain")
WIDE = ("-s", "core.read_ports=3", "-s", "core.write_ports=2")
LIMITS = {"own": (), "wide": (*WIDE, "--no-memory"), "memory": (*WIDE, "--memory")}


def speedup(program: str, machine: str, limits: str) -> float:
    before = sum(os.times()[2:4])
    with tempfile.TemporaryDirectory() as folder:
        options = ("-m", machine, *LIMITS[limits], "--jobs", "1", "--json", "-o", folder)
        done = subprocess.run(
            [OPGAIN, "propose", program, *options], capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(f"{program}: {done.stderr}")
    found, seconds = json.loads(done.stdout), sum(os.times()[2:4]) - before
    print(
        f"{limits:7} {program.rpartition(':')[2]:16} {found['speedup']:.3f} with "
        f"{len(found['instructions'])} of {found['gates']:6,.0f} gates, {seconds:.0f} CPU-seconds",
        flush=True,
    )
    return float(found["speedup"])


def main() -> None:
    if len(sys.argv) < 3 or not LIMITS.keys() >= set(sys.argv[3:]):
        sys.exit(f"{__doc__}LIMITS are among {', '.join(LIMITS)}.")
    file, machine, *chosen = sys.argv[1:]
    programs = [f"{file}:{name}" for name in load_experiment(file).values("workload")]
    for limits in chosen or LIMITS:
        mean = geometric_mean(speedup(program, machine, limits) for program in programs)
        print(f"{limits:7} {'geometric mean':16} {mean:.3f}")


if __name__ == "__main__":
    main()
