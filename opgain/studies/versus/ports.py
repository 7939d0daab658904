"""What the instructions gain once their registers must pass through a few ports."""

from collections.abc import Iterator

from opgain_analysis.content import Finding, Table
from opgain_analysis.wording import exact, listed

from opgain.studies.base import Item, Results
from opgain.studies.naming import core_name, factor
from opgain.studies.versus.designs import SPEEDUP, designs, workload_name

_READ, _WRITE = "Read ports", "Write ports"
_ANY = "unlimited"


def with_fewer_ports(family: str, results: Results) -> Iterator[Item]:
    experiment = f"versus-{family}-ports"
    runs = designs(results, experiment)
    runs = runs[runs["design_kind"] == "instruction"]
    if runs.empty:
        return
    ports = {_READ: runs["core.read_ports"].map(exact), _WRITE: runs["core.write_ports"].map(exact)}
    gains = runs.assign(**ports).groupby(["Design", _READ, _WRITE], sort=False)[SPEEDUP].mean()

    def with_one_write_port(reads: str) -> str:
        return listed(
            f"{design} {factor(gains[design, reads, '1'])}" for design in runs["Design"].unique()
        )

    free = listed(factor(gains[design, _ANY, _ANY]) for design in runs["Design"].unique())
    yield Finding(
        f"With one write port, the speed-ups in {workload_name(runs)} are "
        f"{with_one_write_port(_ANY)}, in place of {free}. With two read ports as well, they are "
        f"{with_one_write_port('2')}. Software has the same ports.",
        headline=family != "genus2",
    )
    yield Table(
        experiment,
        f"Speed-up of {workload_name(runs)} by register ports",
        f"At {core_name(runs.iloc[0])}, over software with the same ports. An instruction with "
        "more registers than ports keeps its issue slot, and all its results are late.",
        gains.unstack("Design", sort=False).reset_index().rename_axis(columns=None),
    )
