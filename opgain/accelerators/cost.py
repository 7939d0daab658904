"""What an accelerator adds to the core, in NAND2 equivalents. docs/cost.md explains the model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from opgain.accelerators.cells import Bill
from opgain.accelerators.cost_table import load_cost_table
from opgain.accelerators.registry import Accelerators, shipped_plugins
from opgain.base.errors import InputError
from opgain.base.wording import suggest
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.plugins import PluginSet
from opgain.workloads.parameters import PARAMETERS


@dataclass(frozen=True)
class Cost:
    parts: Mapping[str, float]
    """By part, such as `units` or `memory`. A user's extension or device is a part of its name."""
    synthesised: bool = False
    """Whether a synthesis result replaced any estimate."""

    @property
    def total(self) -> float:
        return sum(self.parts.values())


def design_cost(
    accel: str,
    params: Params,
    machine: Machine,
    table: Path | None = None,
    plugins: PluginSet | None = None,
) -> Cost:
    """The cost of `accel` as this point configures it, with the user's own `plugins`, if any.

    `table` is the user's file, whose lines replace those of `coprocessors/costs.toml`.
    """
    costs = load_cost_table(table)
    plugins = plugins or shipped_plugins()
    accelerators = Accelerators(plugins)
    costs.refuse_misspelt_designs(
        ["none", *accelerators, *(plugin.name for plugin in plugins.added)]
    )
    unset = dict.fromkeys([*PARAMETERS, *(key.name for key in plugins.keys())])  # noqa: SIM118
    point = {**unset, **machine, **params}

    bill = _bill(accel, accelerators, params, machine)
    parts = {part: costs.price(cells) for part, cells in bill.items()}
    measured = costs.synthesis_results(accel, point, parts)
    if None in measured:
        parts = {accel: measured[None]}
    else:
        parts = {part: measured.get(part, estimate) for part, estimate in parts.items()}
    synthesised = bool(measured)

    for plugin in plugins.added:
        measured = costs.synthesis_results(plugin.name, point, ())
        gates = measured.get(None, replace(plugins, added=(plugin,)).cost(machine))
        if gates is None:
            raise InputError(f"{plugin.file}: add `cost = GATES`, in NAND2 equivalents.")
        parts[plugin.name] = gates
        synthesised |= bool(measured)
    return Cost(parts, synthesised)


def _bill(accel: str, accelerators: Accelerators, params: Params, machine: Machine) -> Bill:
    if accel == "none":
        return {}
    if accel not in accelerators:
        advice = suggest(accel, ["none", *accelerators])
        raise InputError(f"There is no cost model for accel={accel}.{advice}")
    return accelerators[accel].bill(params, machine) or {}
