"""What an accelerator adds to the core, in NAND2 equivalents. docs/cost.md explains the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from opgain.devices.cells import Bill, Cells, combined, multiplexer, times
from opgain.devices.cost_table import load_cost_table
from opgain.devices.karatsuba import gate_counts
from opgain.errors import InputError
from opgain.job import Machine
from opgain.keys import suggest
from opgain.plugins import PluginSet, load_plugins
from opgain.workloads.base import Params
from opgain.workloads.parameters import PARAMETERS

_COPROCESSOR_BILLS = {
    "ckm": "opgain.devices.bills:ckm_bill",
    "ffcp": "opgain.devices.bills:ffcp_bill",
    "malu": "opgain.devices.bills:malu_bill",
    "hecc": "opgain.schedule.cost:hecc_bill",
    "hybrid": "opgain.schedule.cost:hybrid_bill",
}
_ACCELS = ("none", "mulgf", "macgf", *_COPROCESSOR_BILLS)
_WORD = 32
_PRODUCT = 2 * _WORD - 1
_OPCODE_BITS = 12

_shipped_plugins = cache(load_plugins)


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
    plugins = plugins or _shipped_plugins()
    costs.refuse_misspelt_designs([*_ACCELS, *(plugin.name for plugin in plugins.added)])
    unset = dict.fromkeys([*PARAMETERS, *(key.name for key in plugins.keys())])  # noqa: SIM118
    point = {**unset, **machine, **params}

    parts = {part: costs.price(cells) for part, cells in _bill(accel, params, machine).items()}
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


def _bill(accel: str, params: Params, machine: Machine) -> Bill:
    if accel not in _ACCELS:
        raise InputError(f"There is no cost model for accel={accel}.{suggest(accel, _ACCELS)}")
    if accel == "none":
        return {}
    if accel not in _COPROCESSOR_BILLS:
        return _poly_mul_bill(machine, accumulates=accel == "macgf")
    bill: Callable[[Params, Machine], Bill] = resolve_name(_COPROCESSOR_BILLS[accel])
    return bill(params, machine)


def _poly_mul_bill(machine: Machine, accumulates: bool) -> Bill:
    """Each unit is a 32-bit CKM. The core's register ports and bypasses are UMULL's and UMLAL's."""
    count, latency, interval = (
        int(machine[f"units.poly_mul.{key}"]) for key in ("count", "latency", "interval")
    )
    in_flight = -(-latency // interval)
    addend = 2 * _WORD if accumulates else 0
    one_unit: dict[str, Cells] = {
        "units": combined(gate_counts(_WORD), {"xor2": _PRODUCT if accumulates else 0}),
        # The operands are latched, and every further product in flight is held once.
        "registers": {"flip_flop": 2 * _WORD + addend + (in_flight - 1) * max(_PRODUCT, addend)},
        "interface": combined(multiplexer(2, 2 * _WORD), {"and2": _OPCODE_BITS}),
    }
    return {part: times(count, cells) for part, cells in one_unit.items()}
