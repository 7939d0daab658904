"""The built-in simulator's cycles beside those recorded from SimpleScalar/ARM."""

import csv
from functools import cache
from itertools import groupby

from support.assembly import job_for
from support.kernels import KERNELS, kernel

from opgain.backends.builtin import BuiltinBackend


@cache
def errors(table, mul_latency):
    """The relative error of each point."""
    found = {}
    with (KERNELS / table).open() as file:
        for name, group in groupby(csv.DictReader(file), lambda row: row["kernel"]):
            rows = list(group)
            jobs = [
                job_for(kernel(name), machine_of(row, mul_latency), "simplescalar") for row in rows
            ]
            for row, outcome in zip(rows, BuiltinBackend().run(jobs), strict=True):
                assert outcome.stdout.decode().strip() == row["checksum"]
                region = outcome.regions[0]
                # SimpleScalar counts its last instruction again for each cycle that it drains.
                assert 0 <= int(row["instructions"]) - region.instructions < 10
                point = (name, row["order"], int(row["width"]), row["alus"], row["window"])
                found[point] = abs(region.cycles / int(row["cycles"]) - 1)
    return found


def machine_of(row, mul_latency):
    return {
        "core.order": row["order"],
        "core.width": row["width"],
        "core.window": row["window"],
        "units.alu.count": row["alus"],
        "units.mul.latency": mul_latency,
    }
