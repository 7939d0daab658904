"""Measures whether the runner and the report keep up with the simulator.

python bench/runner.py [--points 100000] [--shapes NAME ...] [--programs NAME ...] [--repeat]

Each figure is of the command `opgain`, from its start to its exit, on a store of its own.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from opgain.base.paths import data_path

SAMPLE_SECONDS = 0.1
CHECKSUM = r"""
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint32_t words[16], crc = UINT32_MAX;
    srand(argc > 1 ? atoi(argv[1]) : 1);
    for (int i = 0; i < 16; i++)
        words[i] = rand();
    opgain_begin(0);
    for (int i = 0; i < 16; i++) {
#if defined(ACCEL_CRC32)
        crcset(crc);
        crcword(words[i]);
        crc = crcget();
#else
        crc ^= words[i];
#if defined(ACCEL_UNROLLED)
#pragma GCC unroll 32
#endif
        for (int bit = 0; bit < 32; bit++)
            crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
#endif
    }
    OPGAIN_KEEP(crc);
    opgain_end(0);
    printf("%08lx\n", (unsigned long)crc);
}
"""


@dataclass(frozen=True)
class Program:
    opening: str
    """Of its experiment file."""
    designs: tuple[str, ...]
    """A grid of settings has them all, and the other shapes the first two."""
    latency: str
    """The key of the second design's unit."""


PROGRAMS = {
    "field-mul": Program(
        'workload = "field-mul"', ("none", "mulgf", "macgf", "ckm"), "units.poly_mul.latency"
    ),
    "own": Program(
        f"workload = 'checksum.c'\nextensions = ['{data_path('extensions', 'crc32')}']",
        ("none", "crc32", "unrolled"),
        "units.crc.latency",
    ),
}
SHAPES = ("machines", "seeds", "grid")


def experiment(program: Program, shape: str, points: int) -> str:
    """`machines` has 50 machines for each seed. In `seeds` no two points share an execution, and
    each has an answer of its own to check. In `grid` no two runs of a design share a machine."""
    designs = program.designs if shape == "grid" else program.designs[:2]
    axes: dict[str, list[object]] = {}
    if shape != "seeds":
        axes["core.width"] = [1, 2, 3, 4, 8]
        axes["core.order"] = ["in-order", "out-of-order"]
        axes[program.latency] = [1, 4, 16, 64, 128] if shape == "grid" else [1, 2, 3, 4, 6]
    seeds = round(points / len(designs) / (50 if axes else 1))
    if shape == "grid":
        axes["bus.latency"] = [1, 4, 16, 64, 256]
        axes["branch.penalty"] = [1, 2, 3, 4, 6]
        axes["memory.latency"] = [10 * step for step in range(1, max(round(seeds / 25), 1) + 1)]
        seeds = 1
    lines = [f"set.{key} = {values}" for key, values in axes.items()]
    lines += [f"seeds = {seeds}", 'baseline.accel = "none"', f"params.accel = {list(designs)}"]
    return "\n".join([program.opening, *lines, ""])


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """Of the command and its workers."""
    largest: float
    """The peak of the largest process, in MB."""
    together: float
    """The peak of their sum, in which a page that they share counts once. 0 without /proc."""


def family(process: int) -> Iterator[int]:
    yield process
    for children in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            for child in children.read_text().split():
                yield from family(int(child))


def proportional_bytes(process: int) -> int:
    with suppress(OSError, IndexError):  # it has ended
        memory = Path(f"/proc/{process}/smaps_rollup").read_text()
        return 1024 * int(memory.partition("\nPss:")[2].split()[0])
    return 0


def measure(*words: str, sampled: bool = False) -> Cost:
    start, together = time.perf_counter(), 0
    with subprocess.Popen(
        [sys.executable, "-m", "opgain", *words], stdout=subprocess.DEVNULL
    ) as child:
        while not (ended := os.wait4(child.pid, os.WNOHANG if sampled else 0))[0]:
            with suppress(OSError):
                together = max(together, sum(map(proportional_bytes, family(child.pid))))
            time.sleep(SAMPLE_SECONDS)
    _, status, usage = ended
    if status:
        sys.exit(f"opgain {' '.join(words)} failed")
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, largest / 1e6, together / 1e6)


def stored_runs() -> None:
    print("| Stored `opgain run kp` | Wall s, median of 9 | CPU s |\n|---|---|---|")
    for curve in ("B-163", "B-571"):
        costs = [measure("run", "kp", "-p", f"curve={curve}") for _ in range(10)][1:]
        wall = statistics.median(cost.wall for cost in costs)
        print(f"| {curve} | {wall:.2f} | {statistics.median(cost.cpu for cost in costs):.2f} |")


def sweeps(folder: Path, options: argparse.Namespace) -> None:
    print("\n| With its report | Shape | Runs | Wall s | CPU s | Largest MB | Together MB |")
    print("|---|---|---|---|---|---|---|")
    (folder / "checksum.c").write_text(CHECKSUM)
    file, out = folder / "short.toml", folder / "out"
    sweep = ("sweep", str(file), "-o", str(out), "-j", str(options.jobs))
    steps = {"": sweep}
    if options.repeat:
        steps |= {", repeated": sweep, ", `opgain report`": ("report", str(out))}
    for name in options.programs:
        file.write_text(experiment(PROGRAMS[name], "grid", 0).replace("set.", "# "))
        measure(*sweep, "--no-report")  # compiling is not the runner's time
        for shape, points in product(options.shapes, options.points):
            file.write_text(experiment(PROGRAMS[name], shape, points))
            measure("cache", "prune", "--older-than", "0")
            for step, words in steps.items():
                cost = measure(*words, sampled=True)
                runs = (out / "results.csv").read_bytes().count(b"\n") - 1
                print(
                    f"| {name}{step} | {shape} | {runs:,} | {cost.wall:.1f} | {cost.cpu:.1f} "
                    f"| {cost.largest:.0f} | {f'{cost.together:.0f}' if cost.together else ''} |",
                    flush=True,
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, nargs="*", default=[100_000])
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, default=SHAPES)
    parser.add_argument("--programs", nargs="*", choices=PROGRAMS, default=["field-mul"])
    parser.add_argument("--repeat", action="store_true", help="also a repeat, and `opgain report`")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPGAIN_CACHE"] = f"{folder}/cache"
        # An installed package has its bytecode, whatever this shell says of writing it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
        stored_runs()
        sweeps(Path(folder), options)


if __name__ == "__main__":
    main()
