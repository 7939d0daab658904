"""What runs on the simulated core."""

from collections.abc import Mapping

from opgain.workloads.base import Workload


def suite() -> Mapping[str, Workload]:
    """The shipped benchmarks, by name."""
    from opgain.workloads.benchmarks import benchmarks

    return benchmarks()
