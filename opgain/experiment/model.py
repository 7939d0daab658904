"""An experiment whose every name and value has been checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from opgain_analysis.table_shape import TableShape

from opgain.base.errors import InputError
from opgain.base.keys import Key, Value
from opgain.experiment.axes import POINT_LIMIT, Axes, AxisReader
from opgain.experiment.derived import DerivedColumn
from opgain.experiment.names import Names
from opgain.experiment.standard import with_those_named
from opgain.model.job import DEFAULT_INSTRUCTION_LIMIT
from opgain.model.machine import machine_keys
from opgain.model.workload import Workload
from opgain.plugins import PluginSet

INSTRUCTION_LIMIT = Key(
    "instruction_limit",
    "integer",
    DEFAULT_INSTRUCTION_LIMIT,
    "A run fails after this many instructions",
    1,
    10**15,
)
TIME_LIMIT = Key("time_limit", "number", None, "A run fails after this many seconds", 1, 10**6)
COSTS = Key("costs", "file", None, "A table of cell costs and synthesis results")


@dataclass(frozen=True)
class Plot:
    """The user's choices for one figure, as columns of the results. The report picks the rest."""

    x: str | None = None
    y: str | None = None
    colour: str | None = None
    facets: tuple[str, ...] = ()
    kind: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Experiment:
    """Made by `load_experiment` or `parse_experiment`."""

    name: str
    grids: tuple[Axes, ...]
    """Each is the product of its axes, with the top level's already among them."""
    workloads: Mapping[str, Workload] = field(repr=False)
    plugins: PluginSet = field(repr=False)
    baseline: Mapping[str, Value] = field(default_factory=dict)
    plots: tuple[Plot, ...] = ()
    title: str = ""
    description: str = ""
    profile: bool = False
    instruction_limit: int = DEFAULT_INSTRUCTION_LIMIT
    time_limit: float | None = None
    file: Path | None = None
    derived: tuple[DerivedColumn, ...] = ()
    costs: Path | None = None
    """The user's table of cell costs and synthesis results, for the column `gates`."""
    profiles_lines: bool = True
    """False spares a profile the second build that finds its lines, and the files that follow."""
    names: Names = field(default_factory=dict)
    shapes: Mapping[str, TableShape] = field(default_factory=dict)
    """By the name of their table."""

    def __post_init__(self) -> None:
        if self.size > POINT_LIMIT:
            raise InputError(
                f"The sweep has {self.size:,} points, and the limit is {POINT_LIMIT:,}; "
                "shorten a list or split the experiment."
            )

    @cached_property
    def size(self) -> int:
        """The number of points, before those that coincide or are impossible drop out."""
        return sum(math.prod(map(len, grid.values())) for grid in self.grids)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """All that the experiment sets, in the order of its file."""
        return tuple(dict.fromkeys(column for grid in self.grids for column in grid))

    def values(self, column: str) -> tuple[Value, ...]:
        """Those given for `workload`, `machine`, a parameter or a machine key."""
        return self._values.get(column, ())

    @cached_property
    def _values(self) -> Axes:
        return {
            name: tuple(dict.fromkeys(value for grid in self.grids for value in grid.get(name, ())))
            for name in self.columns
        }

    def sweeps(self, column: str) -> bool:
        """Whether points differ in this column; a grid that leaves it at its default does."""
        choices = {grid.get(column) for grid in self.grids}
        return len(choices) > 1 or len(self.values(column)) > 1

    def override(
        self,
        *,
        workload: str | Path | Sequence[str | Path] | None = None,
        machine: str | Path | Sequence[str | Path] | None = None,
        settings: Mapping[str, object] | None = None,
        params: Mapping[str, object] | None = None,
        seeds: int | Sequence[int] | None = None,
        keep_axes: bool = False,
        instruction_limit: int | str | None = None,
        time_limit: float | None = None,
        costs: str | Path | None = None,
    ) -> "Experiment":
        """A copy with these values, or lists of values, in every grid.

        With `keep_axes`, a column that the experiment sweeps stays as it is.
        """
        plugins = with_those_named(self.plugins, params)
        reader = AxisReader(machine_keys(plugins.keys()), Path(), dict(self.workloads), plugins)
        axes = {
            **reader.workload(workload),
            **reader.machine(machine),
            **reader.params(params),
            **reader.seeds(seeds),
            **reader.settings(settings),
        }
        if keep_axes:
            axes = {column: values for column, values in axes.items() if not self.sweeps(column)}
        grids = tuple({**grid, **axes} for grid in self.grids)
        changed = replace(self, grids=grids, workloads=reader.workloads, plugins=plugins)
        if instruction_limit is not None:
            limit = int(INSTRUCTION_LIMIT.parse(instruction_limit))
            changed = replace(changed, instruction_limit=limit)
        if time_limit is not None:
            changed = replace(changed, time_limit=float(TIME_LIMIT.parse(time_limit)))
        if costs is not None:
            changed = replace(changed, costs=Path(str(COSTS.parse(costs))))
        return changed
