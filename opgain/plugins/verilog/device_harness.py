"""Writes the C++ that presents a Verilated device through `plugin.h`."""

import re
from collections.abc import Iterable, Mapping

from opgain.hardware.inspection import COUNTER_PREFIX, RESET_CYCLES, is_counter
from opgain.hardware.netlist import Port
from opgain.plugins.glue import DESCRIBED_ENTRY
from opgain.plugins.model import Device
from opgain.plugins.verilog.harness import in_verilator, quoted, texts
from opgain.plugins.verilog.interface import Interface

_WHEN_ABSENT = {"dma_be": 0xF, "dma_rready": 1}


def device_harness(
    device: Device,
    interface: Interface,
    ports: Mapping[str, Port],
    has_unknowns: bool,
    model_parameters: Iterable[str] | None,
) -> str:
    """With the names of its model's parameters, the device is compared with that model."""
    counters = {_counter_name(port): port for port in ports if is_counter(port)}
    additions = "".join(
        f"counts[{index}] += pins.model.{in_verilator(port)}; "
        for index, port in enumerate(counters.values())
    )
    busy = f"counts[{list(counters).index('busy')}]" if "busy" in counters else "0"
    pins = "\n        ".join(_pin(name, interface.port(name), ports) for name in interface.wanted)
    signals = "\n    ".join(_signal(name, interface, ports) for name in interface.wanted)
    compared = model_parameters is not None
    model = f"{DESCRIBED_ENTRY}()" if compared else "nullptr"
    may_vary = interface.module.elaboration.may_vary_by_itself
    return f"""\
#include "{"compared" if compared else "bus"}_device.hpp"

extern "C" const opgain_plugin *{DESCRIBED_ENTRY}(void);

namespace {{
struct Design {{
    using Model = V{device.name};
    using State = V{device.name}__Syms;
    struct Pins {{
        Model &model;
        {pins}
        CData &clock = {interface.our_clock};
        CData &reset_n = {interface.our_reset};
    }};

    static constexpr const char *place = {quoted(interface.declaration.place)};
    {signals}
    static constexpr bool is_axi = {int("AWVALID" in interface.wanted)};
    static constexpr bool has_dma = {int("dma_req" in interface.wanted)};
    static constexpr unsigned reset_cycles = {RESET_CYCLES};
    static constexpr bool has_unknowns = {int(has_unknowns)};
    static constexpr bool may_vary_by_itself = {int(may_vary)};
    static constexpr {texts("counter_names", counters)};
    static constexpr {texts("parameter_names", model_parameters or ())};

    static const opgain_plugin *model() {{ return {model}; }}
    static void count(const Pins &pins, uint64_t *counts) {{ {additions}}}
    static uint64_t busy(const uint64_t *counts) {{ return {busy}; }}
    static std::array<uint32_t, {len(interface.wanted)}> ports(const Pins &pins)
    {{
        return {{{", ".join(f"pins.{name}" for name in interface.wanted)}}};
    }}
}};
}}

const opgain_plugin *opgain_plugin_entry(void)
{{
    using Presented = opgain::verilog::{"ComparedDevice" if compared else "BusDevice"}<Design>;
    return opgain::verilog::plugin_of<Presented>("{device.name}", {device.base:#x}u);
}}
"""


def _pin(ours: str, own: str, ports: Mapping[str, Port]) -> str:
    """An optional port that the module lacks is a variable."""
    if own not in ports:
        return f"IData {ours} = {_WHEN_ABSENT.get(ours, 0)};"
    return f"decltype(Model::{in_verilator(own)}) &{ours} = model.{in_verilator(own)};"


def _signal(ours: str, interface: Interface, ports: Mapping[str, Port]) -> str:
    own = interface.port(ours)
    shape = f"{ports[own].bits}, {ports[own].lowest}" if own in ports else "0, 0"
    place = quoted(interface.driver(ours))
    return f"static constexpr opgain::verilog::Signal {ours}{{{quoted(own)}, {place}, {shape}}};"


def _counter_name(port: str) -> str:
    """`ops.KIND`, `cycles.KIND` and `unit.NAME` are the shipped devices' families of counters."""
    name = (port if port.startswith(COUNTER_PREFIX) else port.lower()).removeprefix(COUNTER_PREFIX)
    return re.sub(r"^(ops|cycles|unit)_", r"\1.", name)
