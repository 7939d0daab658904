"""Measures the built-in simulator's speed and memory, beside its peers if they are given.

Speeds are simulated instructions per host CPU-second, and ours and QEMU's are the best of a few
runs. The simulators take turns on each program. Only ratios taken in one run of this script count.

A folder of programs holds NAME.elf, built for ARMv5TE, each of which must exit with 0. Other
builds of the same programs may lie in its subfolders, under the same names:

  short/         with less work, so that warming up counts
  rv32imc/       for RISC-V
  armv7e-m/      in Thumb-2
  simplescalar/  as SimpleScalar/ARM needs them: ARMv4, no marks, and `svc 1` to exit
  gem5/          short enough for gem5

With no folder given, the programs are the kernels in bench/kernels.

Every rate is also written to runs/speed.csv. The manual's tables of speed come from a copy of that
file in runs/reference/, measured on folders named `embench` and `library`.
"""

import argparse
import csv
import os
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from own_programs import build_cold_code, build_kernels
from peers import SIMPLESCALAR_INSTRUCTIONS, qemu_seconds, simplescalar_speed, timed

from opgain.backends import Backend, get_backend
from opgain.backends.builtin import BuiltinBackend
from opgain.base.paths import data_path
from opgain.cli.text import say, say_table
from opgain.model.job import Job, Machine
from opgain.model.machine import resolve_machine
from opgain.runner.one_run import plan_job, single_point

CORES = {"in": ("in-order", 2), "out": ("out-of-order", 2), "out4": ("out-of-order", 4)}
COLD_INSTRUCTIONS = 1_000_000
REPEATS = 3
QEMU_LEAST_INSTRUCTIONS = 50_000_000
"""In a shorter run, much of QEMU's time goes on starting and translating."""
OTHER_SETS = {"RV": "rv32imc", "Thumb": "armv7e-m"}

# Each has a name, and the two columns that it divides.
RATIOS = (
    *((f"Times SimpleScalar, {core}", core, f"SS {core}") for core in CORES),
    *((f"The same in short runs, {core}", f"short {core}", f"SS {core}") for core in CORES),
    *((f"Times gem5, {core}", f"as gem5 {core}", f"gem5 {core}") for core in ("in", "out")),
    *((f"Times QEMU's time, {core}", "QEMU", core) for core in ("in", "out")),
    *((f"RISC-V against ARM, {core}", f"RV {core}", core) for core in ("in", "out")),
    *((f"Thumb-2 against ARM, {core}", f"Thumb {core}", core) for core in ("in", "out")),
    ("cortex-m4 against ARM in order", "Thumb M4", "in"),
)

Speeds = dict[str, float]
"""Of one program, by column."""
Row = tuple[str, str, int, str, int]
HEADINGS = ("programs", "program", "instructions", "column", "instructions_per_second")


@dataclass(frozen=True)
class Peers:
    simplescalar: Path | None
    gem5: Path | None
    qemu: Path | None
    qemu_start_up: float = 0


def machine_for(core: str, isa: str = "armv5te") -> Machine:
    order, width = CORES[core]
    wide = {"units.alu.count": width, "core.window": 16 * width, "core.lsq": 8 * width}
    settings = {"core.isa": isa, "core.order": order, "core.width": width}
    return resolve_machine("xscale", settings | (wide if width > 2 else {}))


def rate(jobs: Sequence[Job], backend: Backend, repeats: int = REPEATS) -> tuple[float, int]:
    """The best speed, and the instructions."""
    speeds = []
    for _ in range(repeats):
        started = time.process_time()
        outcomes = backend.run(jobs)
        seconds = time.process_time() - started
        for outcome in outcomes:
            if outcome.error is not None or outcome.exit_code != 0:
                sys.exit(outcome.error or f"A program exited with {outcome.exit_code}.")
        instructions = sum(outcome.total_instructions or 0 for outcome in outcomes)
        speeds.append(instructions / seconds)
    return max(speeds), instructions


def measure(program: Path, peers: Peers) -> tuple[Speeds, int]:
    """Also gives its instructions."""
    ours, speeds = BuiltinBackend(), {}
    short, thumb, for_simplescalar, for_gem5 = (
        program.parent / build / program.name
        for build in ("short", "armv7e-m", "simplescalar", "gem5")
    )
    for core, (order, width) in CORES.items():
        machine = machine_for(core)
        speeds[core], instructions = rate([Job(program.read_bytes(), machine)], ours)
        if short.exists():
            speeds[f"short {core}"], _ = rate([Job(short.read_bytes(), machine)], ours)
        for label, isa in OTHER_SETS.items():
            other = program.parent / isa / program.name
            if other.exists() and width == 2:
                job = Job(other.read_bytes(), machine_for(core, isa))
                speeds[f"{label} {core}"], _ = rate([job], ours)
        if peers.simplescalar and for_simplescalar.exists():
            speed = simplescalar_speed(
                peers.simplescalar, for_simplescalar, instructions, order, width
            )
            if speed:
                speeds[f"SS {core}"] = speed
            else:
                say(f"SimpleScalar fails on {program.stem} ({core}), which its ratios leave out.")
        if peers.gem5 and for_gem5.exists() and width == 2:
            both = resolve_machine("gem5", {"core.order": order, "core.width": width})
            speeds[f"as gem5 {core}"], _ = rate([Job(program.read_bytes(), both)], ours)
            job = Job(for_gem5.read_bytes(), both)
            speeds[f"gem5 {core}"], _ = rate([job], get_backend("gem5"), repeats=1)
    if thumb.exists():
        job = Job(thumb.read_bytes(), resolve_machine("cortex-m4", {}))
        speeds["Thumb M4"], _ = rate([job], ours)
    if peers.qemu and instructions >= QEMU_LEAST_INSTRUCTIONS:
        seconds = qemu_seconds(peers.qemu, program, REPEATS) - peers.qemu_start_up
        speeds["QEMU"] = instructions / seconds
    return speeds, instructions


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 30 else f"{number:.1f}" if number >= 3 else f"{number:.2f}"


def say_speeds(title: str, found: Mapping[str, Speeds], lengths: Mapping[str, int]) -> None:
    columns = sorted(
        dict.fromkeys(column for speeds in found.values() for column in speeds),
        key=lambda column: column.rpartition(" ")[0].lower() if column != "QEMU" else "~",
    )
    rows = [
        (
            name,
            figure(lengths[name] / 1e6),
            *(figure(speeds[column] / 1e6) if column in speeds else "" for column in columns),
        )
        for name, speeds in found.items()
    ]
    if len(found) > 1:
        means = (
            geometric_mean(speeds[column] for speeds in found.values() if column in speeds)
            for column in columns
        )
        rows.append(("geometric mean", "", *(figure(mean / 1e6) for mean in means)))
    say_table((title, "length", *columns), rows)
    say()


def say_ratios(title: str, found: Mapping[str, Speeds]) -> None:
    rows = []
    for label, above, below in RATIOS:
        ratios = {
            name: speeds[above] / speeds[below]
            for name, speeds in found.items()
            if above in speeds and below in speeds
        }
        if ratios:
            worst = (max if above == "QEMU" else min)(ratios, key=ratios.__getitem__)
            mean = geometric_mean(ratios.values())
            rows.append((label, str(len(ratios)), figure(mean), figure(ratios[worst]), worst))
    if rows:
        say_table((title, "programs", "geometric mean", "worst", "on"), rows)
        say()


def report(title: str, programs: Sequence[Path], peers: Peers) -> list[Row]:
    measured = {program.stem: measure(program, peers) for program in programs}
    found = {name: speeds for name, (speeds, _) in measured.items()}
    say_speeds(title, found, {name: length for name, (_, length) in measured.items()})
    say_ratios(title, found)
    return [
        (title, name, length, column, round(speed))
        for name, (speeds, length) in measured.items()
        for column, speed in speeds.items()
    ]


def write_rates(rows: Sequence[Row]) -> None:
    path = data_path("runs", "speed.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([HEADINGS, *rows])


def report_cold_code(folder: Path, peers: Peers) -> list[Row]:
    programs = []
    for name, branches in (("straight.elf", False), ("branching.elf", True)):
        programs.append(build_cold_code(folder / name, COLD_INSTRUCTIONS, branches=branches))
        other = folder / "simplescalar" / name
        build_cold_code(other, COLD_INSTRUCTIONS, branches=branches, simplescalar=True)
    rows = report("cold code", programs, replace(peers, qemu=None))
    if sys.platform == "linux":
        for program in programs:
            say(f"Peak memory of {program.stem}, Python included: {peak_megabytes(program):.0f} MB")
        say()
    return rows


def peak_megabytes(program: Path) -> float:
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
    return int(timed([sys.executable, "-c", script, program])[0]) * 1024 / 1e6


def report_kp() -> None:
    """Alone, in a sweep that shares one execution, and without the memo."""
    found: dict[str, Speeds] = {}
    lengths = {}
    for accel, core in product(("none", "mulgf"), ("in", "out")):
        job = plan_job(single_point("kp", params={"accel": accel}))
        alone = [replace(job, machine=machine_for(core))]
        order = {"core.order": CORES[core][0]}
        sweep = [
            replace(job, machine=resolve_machine("xscale", order | dict(each)))
            for each in product(
                [("core.width", width) for width in (1, 2, 4)],
                [("core.window", window) for window in (32, 64)],
                [("units.alu.count", alus) for alus in (2, 4)],
            )
        ]
        name = f"accel={accel}"
        speeds = found.setdefault(name, {})
        speeds[core], lengths[name] = rate(alone, BuiltinBackend())
        speeds[f"12 machines {core}"], _ = rate(sweep, BuiltinBackend())
        speeds[f"plain {core}"], _ = rate(alone, BuiltinBackend(memo_bytes=0), repeats=1)
    say_speeds("kp", found, lengths)


def executable(text: str) -> Path:
    path = Path(text).absolute()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return path


def folder_of_programs(text: str) -> Path:
    path = Path(text).absolute()
    if not any(path.glob("*.elf")):
        raise argparse.ArgumentTypeError(f"{text} is not a folder with files named *.elf")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--simplescalar", type=executable, help="SimpleScalar/ARM's sim-outorder")
    parser.add_argument("--gem5", type=executable, help="a patched gem5.fast; adds the kernels")
    parser.add_argument("--qemu", type=executable, help="QEMU's user mode, qemu-arm")
    parser.add_argument(
        "--programs", type=folder_of_programs, nargs="+", default=[], metavar="FOLDER"
    )
    arguments = parser.parse_args()
    peers = Peers(arguments.simplescalar, arguments.gem5, arguments.qemu)
    if peers.gem5:
        os.environ["OPGAIN_GEM5"] = str(peers.gem5)

    say("Millions of instructions per CPU-second; a length is in millions too.")
    say("The cores: in order (in) and out of order (out) at width 2, and out of order at 4 (out4).")
    if peers.simplescalar:
        say(f"SimpleScalar (SS) is stopped after {SIMPLESCALAR_INSTRUCTIONS:,} instructions.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if peers.qemu:
            empty = build_cold_code(scratch / "empty.elf", 0)
            peers = replace(peers, qemu_start_up=qemu_seconds(peers.qemu, empty, 4 * REPEATS))
            say(f"QEMU's start-up, {peers.qemu_start_up * 1e3:.1f} ms, is not counted.")
            say(f"It is timed only on {QEMU_LEAST_INSTRUCTIONS:,} instructions or more.")
        say()
        folders = list(arguments.programs)
        if peers.gem5 or not folders:
            folders.append(build_kernels(scratch / "kernels"))
        rows = []
        for folder in folders:
            rows += report(folder.name, sorted(folder.glob("*.elf")), peers)
        write_rates(rows + report_cold_code(scratch, peers))
    report_kp()


if __name__ == "__main__":
    main()
