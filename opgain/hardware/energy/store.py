"""Circuits, each synthesised and priced once, and kept under the hashes of their inputs."""

import pickle
import re
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir
from opgain.hardware import flow
from opgain.hardware.block import Block
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.energy.circuit import Circuit, ClockGate
from opgain.hardware.energy.gates import Gates, synthesise_gates
from opgain.hardware.energy.pricing import clock_gate_of, price
from opgain.hardware.library import Library
from opgain.hardware.synthesiser import Synthesiser
from opgain.toolchain.cache import BuildCache, digest

_Kept = TypeVar("_Kept")
_SYNTHESIS = ("gates", "enables")
PRICING = (
    *("functions", "characteristics", "cell_logic", "cell_model"),
    *("annotation", "grouping", "states", "pricing", "circuit"),
)


def circuit_key(
    block: Block, synthesiser: Synthesiser, groups: Mapping[str, str] | None = None
) -> str:
    """Of all that decides the circuit. Asking runs no tool."""
    return digest(synthesiser.key(block), source_hash(*_SYNTHESIS, *PRICING), dict(groups or {}))


def circuit_of(
    block: Block, synthesiser: Synthesiser, groups: Mapping[str, str] | None = None
) -> Circuit:
    """Of the very netlist whose gates and clock `synthesiser` reports.

    `groups` splits its energy. Each has a regular expression for the names of its flip-flops and
    outputs, and also gets the gates that feed nothing else.
    """

    def build() -> Circuit:
        library = synthesiser.library
        gate = clock_gate(library)  # refuses a library without power data, before a long synthesis
        patterns = {name: re.compile(text) for name, text in (groups or {}).items()}
        return price(gates_of(block, synthesiser), cell_models(library), gate, patterns)

    return kept(circuit_key(block, synthesiser, groups), build)


def gates_of(block: Block, synthesiser: Synthesiser) -> Gates:
    key = digest(synthesiser.key(block), source_hash(*_SYNTHESIS))
    gates, netlist = kept(key, lambda: synthesise_gates(block, synthesiser))
    reported = synthesiser.result(block, netlist)
    if (reported.netlist.cells, reported.netlist.area) != (netlist.cells, netlist.area):
        raise InputError(
            f"{flow.tool_versions()} map {gates.name} to other cells than those whose gates are "
            f"reported, from {reported.tools}; install those versions to measure its energy."
        )
    return gates


def clock_gate(library: Library) -> ClockGate:
    cells, models = library.cells(), cell_models(library)
    rising = (name for name in cells.flip_flops if models.is_clocked_by_rising_edge(name))
    smallest = min(rising, key=lambda name: (cells.areas[name], name), default=None)
    if smallest is None:
        raise InputError(f"{library.name}: it has no flip-flop for the clock's rising edge.")
    return clock_gate_of(models[smallest], models[cells.buffer.cell])


def kept(key: str, build: Callable[[], _Kept]) -> _Kept:
    def recipe(scratch: Path) -> list[Path]:
        (scratch / "product").write_bytes(zlib.compress(pickle.dumps(build()), 1))
        return []

    store = BuildCache(cache_dir() / "synthesis")
    product = store.product(digest("energy", key, flow.tool_versions()), recipe)
    return cast(_Kept, pickle.loads(zlib.decompress(product)))


@cache
def source_hash(*modules: str) -> str:
    return digest(*(Path(__file__).with_name(f"{name}.py").read_bytes() for name in modules))
