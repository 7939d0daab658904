"""What a design adds to the core, in NAND2 equivalents. docs/cost.md explains the model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from opgain.accelerators.registry import shipped_plugins
from opgain.base.errors import InputError, located
from opgain.base.wording import find_name, suggest
from opgain.devices.circuits import Circuit, Circuits
from opgain.devices.cost_table import load_cost_table
from opgain.devices.members import Member, Members
from opgain.devices.synthesised import synthesise
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.accel import parts_of
from opgain.model.design import GatesSource, SynthesisFigures
from opgain.model.design_keys import asks_for_synthesis
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.plugins import PluginSet, find_plugin, is_plugin, load_plugins, shipped_extensions


@dataclass(frozen=True)
class Cost:
    parts: Mapping[str, float]
    """By part, such as `memory`. A declared cost is one part, named as its design."""
    source: GatesSource | None = None
    """None for software."""
    estimated: float = 0
    """How much of the total rests on an estimate."""
    synthesis: SynthesisFigures | None = None
    """If opgain synthesised it, or a part of it."""

    @property
    def total(self) -> float:
        """To a hundredth of a gate, as results give it."""
        return round(sum(self.parts.values()), 2)


def summed(costs: Iterable[Cost]) -> Cost:
    costs = list(costs)
    parts: dict[str, float] = {}
    for cost in costs:
        parts |= {part: parts.get(part, 0) + gates for part, gates in cost.parts.items()}
    sources = {cost.source for cost in costs}
    source = "mixed" if len(sources) > 1 else next(iter(sources), None)
    estimated = round(sum(cost.estimated for cost in costs), 2)
    figures = [cost.synthesis for cost in costs if cost.synthesis]
    if not figures:
        return Cost(parts, source, estimated)
    gates, slowest = sum(one.gates for one in figures), max(one.nanoseconds for one in figures)
    return Cost(parts, source, estimated, SynthesisFigures(gates, figures[0].nand2_area, slowest))


class Pricer:
    """Prices one extension or device at a time, from the best source that it has.

    `parameters` are those that the table's `where` may name although a point lacks them.
    """

    def __init__(
        self,
        members: Members,
        circuits: Circuits,
        table: str | Path | None = None,
        parameters: Iterable[str] = (),
    ) -> None:
        self._circuits = circuits
        self.table = load_cost_table(None if table is None else Path(table).expanduser())
        self.table.refuse_misspelt_designs(["none", *members.names])
        keys = members.plugins.keys()
        self._unset = dict.fromkeys([*parameters, *(key.name for key in keys)])

    def price(self, member: Member, params: Params, machine: Machine) -> Cost | None:
        """None if it has no Verilog, no bill and no declared cost."""
        if stated := self._from_table(member, params, machine):
            return stated
        circuit = self._circuits.of(member, params, machine)
        if circuit and circuit.is_synthesised(machine) and not self._is_repriced(member, machine):
            return self._synthesised(circuit)
        with located(member.plugin.file):
            declared = member.plugin.declared_gates(machine)
        if declared is not None:
            return Cost({member.name: declared}, "declared")
        parts = self._estimate(member, params, machine)
        return None if parts is None else Cost(parts, "estimate", sum(parts.values()))

    def _is_repriced(self, member: Member, machine: Machine) -> bool:
        """A record is in the library's cells. Who prices those anew wants them counted anew."""
        return (
            self.table.prices_logic and member.has_checked_bill and not asks_for_synthesis(machine)
        )

    def _from_table(self, member: Member, params: Params, machine: Machine) -> Cost | None:
        """The user's own results: of the whole design, or of parts of its bill."""
        if not self.table.synthesis:
            return None
        parts = self._estimate(member, params, machine) or {}
        point = {**self._unset, **dict.fromkeys(member.sized_by), **machine, **params}
        known = [*parts, *(member.accelerator.parts_of_the_core if member.accelerator else ())]
        measured: dict[str | None, float] = {}
        for design in dict.fromkeys((member.name,) if parts else (member.plugin.name, member.name)):
            measured |= self.table.synthesis_results(design, point, known)
        if None in measured:
            return Cost({member.name: measured[None]}, "synthesis")
        if not measured:
            return None
        return Cost(
            parts | {part: measured[part] for part in known if part in measured},
            "synthesis" if parts.keys() <= measured.keys() else "mixed",
            sum(gates for part, gates in parts.items() if part not in measured),
        )

    def _synthesised(self, circuit: Circuit) -> Cost:
        found = synthesise(circuit.structure, circuit.synthesiser, self.table)
        figures = SynthesisFigures(found.synthesised_gates, found.nand2_area, found.nanoseconds)
        return Cost(found.parts, found.source, found.gates - found.synthesised_gates, figures)

    def _estimate(
        self, member: Member, params: Params, machine: Machine
    ) -> dict[str, float] | None:
        bill = member.accelerator.bill(params, machine) if member.accelerator else None
        if bill is None:
            return None
        return self.table.price(bill, Synthesiser.of(machine).cells.gates)


def design_cost(
    accel: str | Path,
    params: Params,
    machine: Machine,
    table: str | Path | None = None,
    plugins: PluginSet | Iterable[str | Path] | str | Path | None = None,
) -> Cost:
    """The cost of `accel` as this point configures it. What is merely loaded costs nothing.

    `accel` may also be one of `plugins`, which are loaded ones or folders, or be a folder itself.
    `table` is the user's file of cell prices and synthesis results.
    """
    loaded = _loaded(plugins)
    designs = designs_in(accel)
    designs += [name for name in _chosen_extensions(loaded, params) if name not in designs]
    names = []
    for design in designs:
        loaded, name = with_design(loaded, design)
        names.append(name)
    members = Members(loaded)
    pricer = Pricer(members, Circuits(), table)
    costs = []
    for member in filter(None, map(members.named, names)):
        cost, plugin = pricer.price(member, params, machine), member.plugin
        if cost is None:
            mend = (
                "set each key that its cost names" if plugin.declares_cost else "add `cost = GATES`"
            )
            raise InputError(f"{plugin.file}: {mend}, for a cost in NAND2 equivalents.")
        costs.append(cost)
    return summed(costs)


def designs_in(accel: str | Path) -> list[str | Path]:
    """Its parts. A folder may have a `+` in its own name."""
    return [accel] if isinstance(accel, Path) or is_plugin(accel) else [*parts_of(accel)]


def _chosen_extensions(plugins: PluginSet, params: Params) -> list[str]:
    """Those that a parameter other than `accel` brings into the design."""
    for name in shipped_extensions():
        if name in params.values():
            plugins, _ = with_design(plugins, name)
    extensions = plugins.extensions
    return [one.name for one in extensions if params.get(one.chosen_by or "") == one.name]


def _loaded(plugins: PluginSet | Iterable[str | Path] | str | Path | None) -> PluginSet:
    if plugins is None or isinstance(plugins, PluginSet):
        return plugins or shipped_plugins()
    return load_plugins([plugins] if isinstance(plugins, str | Path) else plugins)


def with_design(plugins: PluginSet, design: str | Path) -> tuple[PluginSet, str]:
    """Plug-ins that have this design, and its name among them."""
    known = Members(plugins).names
    if isinstance(design, str) and (name := find_name(design, known)):
        return plugins, name
    try:
        folder = find_plugin(design)
    except InputError:
        advice = suggest(str(design), ["none", *known]) or " Give its folder, here or in `plugins`."
        raise InputError(f"There is no cost model for accel={design}.{advice}") from None
    plugins = load_plugins([*(plugin.file.parent for plugin in plugins.added), folder])
    return plugins, next(one.name for one in plugins.added if one.file.parent == folder)
