"""What the instructions gain once their registers must pass through a few ports."""

from collections.abc import Iterator

from opgain_analysis.content import Finding, Table
from opgain_analysis.wording import counted, exact, listed

from opgain.studies.base import Item, Results
from opgain.studies.naming import core_name, factor
from opgain.studies.versus.designs import SPEEDUP, designs, workload_name

_READ, _WRITE = "Read ports", "Write ports"
_TOLD = ((4, 2), (3, 2), (3, 1), (2, 1))


def with_fewer_ports(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-ports"
    runs = designs(results, experiment)
    runs = runs[runs["design_kind"] == "instruction"]
    if runs.empty:
        return
    ports = {_READ: runs["core.read_ports"].map(exact), _WRITE: runs["core.write_ports"].map(exact)}
    gains = runs.assign(**ports).groupby(["Design", _READ, _WRITE], sort=False)[SPEEDUP].mean()

    def with_ports(reads: int, writes: int) -> str:
        speedups = gains.loc[:, str(reads), str(writes)].items()
        each = listed(f"{design} {factor(speedup)}" for design, speedup in speedups)
        return f"with {reads} read ports and {counted(writes, 'write port')}, {each}"

    yield Finding(
        f"Speed-ups in {workload_name(runs)} by register ports, which no cost includes: "
        f"{'; '.join(with_ports(*ports) for ports in _TOLD)}. Software has the same ports.",
    )
    yield Table(
        experiment,
        f"Speed-up of {workload_name(runs)} by register ports",
        f"At {core_name(runs.iloc[0])}, over software with the same ports. An instruction with "
        "more registers than ports keeps its issue slot, and all its results are late.",
        gains.unstack("Design", sort=False).reset_index().rename_axis(columns=None),
    )
