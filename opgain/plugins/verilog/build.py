"""Builds a design's Verilog into an ordinary plug-in, which any back end loads."""

import re
from collections.abc import Collection, Mapping, Sequence

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.hardware.verilator import LINK_FLAGS, Model, compile_models, translate
from opgain.model.design import CLOCK
from opgain.model.design_keys import LOOK_AHEAD, WAIT_LIMIT
from opgain.model.job import Machine
from opgain.plugins.build import (
    build_extension,
    link,
    link_device,
    meanings_object,
    model_compilations,
    plugin_cache,
    table_object,
)
from opgain.plugins.glue import DESCRIBED_ENTRY, DISPLACEMENTS, TRAITS
from opgain.plugins.model import Device, Extension
from opgain.plugins.verilog.clocked_harness import ClockedModule, clocked_harness
from opgain.plugins.verilog.clocked_state import as_timed, keeps_state
from opgain.plugins.verilog.compare import compare_meanings
from opgain.plugins.verilog.device_harness import device_harness
from opgain.plugins.verilog.device_interface import device_interface
from opgain.plugins.verilog.harness import HEADERS
from opgain.plugins.verilog.instruction_harness import instruction_harness
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.interface import Interface, refuse_idle_keys
from opgain.toolchain.cache import BuildCache
from opgain.toolchain.tools import HOST_CXX

# A clocked module then runs with each x as zeros and as ones. A combinational one has none.
_DEVICE_OPTIONS = ("--x-assign", "unique")
_DIVISION = re.compile(r"\bVL_(MOD)?DIVS?_(III|QQQ|WWW)\(")
_X = re.compile(r"\bVL_(?:RAND_RESET|SCOPED_RAND_RESET_ASSIGN)_([IQW])\(")
_ON_THE_HEAP = re.compile(
    r"^ +(?:VlUnpacked<)*(?:std::string|VlQueue|VlAssocArray|VlClassRef)\b[^(\n]* (\w+);$", re.M
)
_WAIT_LIMIT = 10_000_000
_LOOK_AHEAD = 1_000_000
_INCLUDE = (HEADERS, data_path("include"))


def extension_library(extension: Extension, machine: Machine) -> bytes:
    """With both implementations it is the C, which is faster, once the two have been compared.

    Verilog that has assertions runs itself, since the C would not check them. So does a clocked
    module, for its latency, and it is compared at each execution.
    """
    cache, constants = plugin_cache(), extension.constants(machine)
    compared = extension.implementation_on(machine) == "both"
    interfaces = [instruction_interface(extension, one, machine) for one in extension.instructions]
    refuse_idle_keys(extension, interfaces, machine)
    clocked = _clocked_modules(cache, extension, interfaces)
    models, harness = [], ""
    for instruction, interface in zip(extension.instructions, interfaces, strict=True):
        if not interface.clock:
            harness += instruction_harness(extension, instruction, interface, interface.check())
            models.append(translate(cache, interface.module, quickly=True))
    may_fail = [model.name for model in models if model.can_stop]
    harness += clocked_harness(extension, clocked, compared) if clocked else ""
    objects = compile_models(cache, [*models, *(one.model for one in clocked)], harness, _INCLUDE)
    if compared and clocked:
        renamed = {name: f"{name}_described" for name in (TRAITS, DISPLACEMENTS)}
        renamed["opgain_plugin_entry"] = DESCRIBED_ENTRY
        objects.append(meanings_object(cache, extension.slowed({}), constants | renamed))

    def linked(with_state: Collection[str] = ()) -> bytes:
        table = table_object(cache, as_timed(extension, clocked, with_state), may_fail)
        name = f"the extension {extension.name}"
        return link(cache, HOST_CXX, [*objects, table], name, LINK_FLAGS)

    verilog = linked()
    if with_state := [one.model.name for one in clocked if keeps_state(cache, one, verilog)]:
        verilog = linked(with_state)
    if not (compared and models):
        return verilog
    model = build_extension(extension, constants)
    compare_meanings(cache, extension, model, verilog)
    return verilog if may_fail or clocked else model


def _clocked_modules(
    cache: BuildCache, extension: Extension, interfaces: Sequence[Interface]
) -> list[ClockedModule]:
    modules = []
    for name, interface in {one.module.name: one for one in interfaces if one.clock}.items():
        ports = interface.check()
        verilated = translate(cache, interface.module, _DEVICE_OPTIONS, quickly=True)
        model = _with_our_unknowns(verilated)
        places = (place for place, one in enumerate(interfaces) if one.module.name == name)
        instructions = {place: extension.instructions[place] for place in places}
        modules.append(ClockedModule(interface, ports, model, model != verilated, instructions))
    return modules


def device_library(device: Device, machine: Machine, more: Mapping[str, str]) -> bytes:
    """With both implementations, it runs the Verilog in step with the model."""
    cache, interface = plugin_cache(), device_interface(device, machine, more)
    refuse_idle_keys(device, [interface], machine)
    ports = interface.check()
    verilated = translate(cache, interface.module, _DEVICE_OPTIONS, quickly=True)
    if "dma_req" in interface.wanted or interface.port("irq") in ports:
        _refuse_heap(verilated, interface)
    model = _with_our_unknowns(verilated)
    compared = device.implementation_on(machine) == "both"
    names = sorted({*(key.name.rpartition(".")[2] for key in device.keys), *more})
    harness = device_harness(
        device, interface, ports, model != verilated, names if compared else None
    )
    objects = compile_models(cache, [model], harness, _INCLUDE)
    objects += cache.objects(model_compilations(device)) if compared else []
    return link_device(cache, device, objects, LINK_FLAGS)


def _with_our_unknowns(model: Model) -> Model:
    """Its C++ calls the functions of unknowns.hpp. It stays the same if it has no unknown value."""
    files = {}
    for name, code in model.files.items():
        changed = _X.sub(r"opgain_unknown_\1(", _DIVISION.sub(r"OPGAIN_\g<0>", code))
        files[name] = code if changed == code else f'#include "unknowns.hpp"\n{changed}'
    return Model(model.name, files)


def _refuse_heap(model: Model, interface: Interface) -> None:
    """A device that acts by itself is run ahead and put back, by copying its bytes."""
    headers = (code for name, code in model.files.items() if name.endswith(".h"))
    if found := next(filter(None, map(_ON_THE_HEAP.search, headers)), None):
        raise InputError(
            f"{interface.declaration.place}: {found[1].rpartition('__DOT__')[2]} is a string, a "
            "queue or an object, which a device with DMA or an interrupt cannot keep; take it out."
        )


def harness_parameters(machine: Machine) -> dict[str, str]:
    return {
        "opgain_wait_limit": str(machine.get(WAIT_LIMIT.name, _WAIT_LIMIT)),
        "opgain_look_ahead": str(machine.get(LOOK_AHEAD.name, _LOOK_AHEAD)),
        "opgain_memory_latency": str(_memory_latency(machine)),
    }


def _memory_latency(machine: Machine) -> int:
    """The fewest of the device's cycles that DMA takes for a word."""
    if machine.get("dcache.size"):
        cycles = int(machine["memory.latency"])
    else:
        cycles = 1 + int(machine.get("memory.data_wait", 0))
    core = int(machine.get("core.mhz", 1))
    return max(1, cycles * int(machine.get(CLOCK, core)) // core)
