"""The synthesis itself: Yosys maps a module to a library's cells, and OpenSTA times them."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from opgain.base.errors import InputError
from opgain.hardware.cells import FAN_OUT
from opgain.hardware.library import Library
from opgain.hardware.mapped import Mapped, Net, net_name
from opgain.hardware.usable_cells import UsableCells
from opgain.hardware.verilog import Module
from opgain.hardware.yosys import Workshop, workshop, yosys_version
from opgain.toolchain.tools import Tool

OPENSTA = Tool("sta", "OpenSTA, which times a synthesised design", "opensta", "OPGAIN_STA")

_SIZING = f"topo; buffer -p -N {FAN_OUT}; upsize; dnsize"
# Yosys's own script rewrites the logic for area first, which turns a fast adder into a slow one.
_ABC_SCRIPTS = {
    "balanced": f"strash; &get -n; &dch -f; &nf; &put; {_SIZING}",
    "direct": f"strash; &get -n; &nf; &put; {_SIZING}",
}
_MAPPING = (
    "delete -output w:[cC][oO][uU][nN][tT]_*",  # counters are for the simulation alone
    # State starts at zero, as simulated. Left unknown, a flag that is only set would be a wire.
    "memory_collect",
    "setundef -init -params -undriven -zero",
    "synth -flatten -noabc",
    "setattr -unset init",  # a chip's flip-flops have no initial value
    "rename -wire t:$_*DFF*",
    "dfflibmap {cells}",
    "abc {cells} -constr driver.txt -script +{script}",
    "setundef -undriven -zero",
    "opt_clean -purge",
    "write_json mapped.json",
)
STAGES = ("generic.json", "legal.json")
"""The design in Yosys's own gates: with its own flip-flops, and then with the library's."""
# Inputs arrive at the clock's edge through the smallest inverter. Outputs and wires are no load.
# Each group of paths, such as that of the resets' recovery, reports its worst.
_TIMING = """\
foreach file {{{files}}} {{ read_liberty $file }}
set_cmd_units -time ns
read_verilog netlist.v
link_design top
create_clock -name clock -period {period} {clock}
foreach port [all_inputs] {{
    if {{[lsearch {{{untimed}}} [get_full_name $port]] < 0}} {{
        set_input_delay 0 -clock clock $port
        set_driving_cell -lib_cell {driver} $port
    }}
}}
set_output_delay 0 -clock clock [all_outputs]
report_checks -path_delay max -digits 4
"""
_PERIOD_NS = 100
_RESETS = ("presetn", "reset_n")  # a device's, and Ibex's
_PATH = re.compile(r"Startpoint: (\S+).*?Endpoint: (\S+).*?(-?[\d.]+) +slack", re.S)
# One of each cell of the cost table, to be mapped for the least area.
_SAMPLES = {
    "inverter": "assign y = ~a;",
    "nand2": "assign y = ~(a & b);",
    "and2": "assign y = a & b;",
    "xor2": "assign y = a ^ b;",
    "xor3": "assign y = a ^ b ^ c;",
    "xor4": "assign y = a ^ b ^ c ^ d;",
    "mux2": "assign y = c ? a : b;",
    "inverting_mux2": "assign y = ~(c ? a : b);",
    "flip_flop": "always_ff @(posedge c) y <= a;",
}
_SAMPLING = (
    "read_verilog -sv samples.sv",
    "proc",
    "techmap",
    "dfflibmap {cells}",
    "abc {cells} -script +strash;dch;amap,-m",
    "opt_clean",
    "write_json mapped.json",
)


@dataclass(frozen=True)
class CellAreas:
    areas: Mapping[str, float]
    """Of the cost table's cells, in the library's unit: by custom, square micrometres."""
    inverter: str

    @property
    def gates(self) -> dict[str, float]:
        """The same in NAND2 equivalents."""
        return {cell: area / self.areas["nand2"] for cell, area in self.areas.items()}


@dataclass(frozen=True)
class Netlist:
    """What is kept of a synthesised module."""

    area: float
    cells: int
    nanoseconds: float
    start: str
    end: str
    """The ports or flip-flops at the ends of the critical path."""


def tool_versions() -> str:
    return f"{yosys_version()}, OpenSTA {OPENSTA.ask('-version')}"


def method(script: str | None) -> list[object]:
    """All of this file that decides a result. Without a script, that of `measure_cells`."""
    if script is None:
        return [_SAMPLES, _SAMPLING]
    return [_ABC_SCRIPTS[script], _MAPPING, _TIMING, _PERIOD_NS, _RESETS]


def map_samples(library: Library) -> dict[str, Mapped]:
    """The cells of the cost table. Each has the inputs a to d and the output y; c is the clock."""
    cells = library.cells()
    modules = (
        f"module {name}(input a, b, c, d, output logic y); {body} endmodule\n"
        for name, body in _SAMPLES.items()
    )
    with workshop() as shop:
        (shop.folder / "samples.sv").write_text("".join(modules), encoding="utf-8")
        task = f"map gates and a flip-flop to the cells of {library.name}"
        options = _write_library(shop, cells)
        found = _map(shop, [line.format(cells=options) for line in _SAMPLING], task)
    return {name: _only_cells(found[name], name, library) for name in _SAMPLES}


def measure_cells(library: Library) -> CellAreas:
    cells, samples = library.cells(), map_samples(library)
    areas = {name: _area(sample, cells) for name, sample in samples.items()}
    areas["buffer"] = cells.areas[cells.buffer.cell]
    return CellAreas(areas, samples["inverter"].instances[0].cell)


def synthesise(
    module: Module, clock: str | None, library: Library, inverter: str, script: str
) -> Netlist:
    with workshop() as shop:
        return synthesise_in(shop, module, clock, library, inverter, script)[0]


def synthesise_in(
    shop: Workshop,
    module: Module,
    clock: str | None,
    library: Library,
    inverter: str,
    script: str,
    keeps_stages: bool = False,
) -> tuple[Netlist, Mapped]:
    """`keeps_stages` also leaves the files of `STAGES` in the shop."""
    cells = library.cells()
    driver = f"set_driving_cell {inverter}\nset_load 0\n"
    (shop.folder / "driver.txt").write_text(driver, encoding="utf-8")
    # In place, with commas for spaces: ABC cannot open a script whose path holds a space.
    inline = _ABC_SCRIPTS[script].replace("; ", ";").replace(" ", ",")
    options = _write_library(shop, cells)
    lines = _with_stages() if keeps_stages else _MAPPING
    mapping = [line.format(cells=options, script=inline) for line in lines]
    found = _map(shop, [*shop.reading(module), *mapping], f"synthesise {module.name}")
    mapped = _only_cells(found[module.name], module.name, library)
    clocks = mapped.nets_of([clock] if clock else [])
    _refuse_clock_as_data(mapped, cells, clocks, module)
    ideal = ideal_nets(mapped, clock)
    mapped.buffer_flip_flops(cells, FAN_OUT, ideal)
    path = (0.0, "", "")
    if mapped.instances:
        commands = timing_commands(mapped, clock, cells, inverter)
        path = _critical_path(shop, mapped, commands, f"time {module.name}")
    return Netlist(_area(mapped, cells), len(mapped.instances), *path), mapped


def ideal_nets(mapped: Mapped, clock: str | None) -> set[Net]:
    """The clock and the resets, whose trees are left to the layout."""
    resets = [port for port in mapped.inputs.values() if port.lower() in _RESETS]
    return mapped.nets_of([clock, *resets] if clock else resets)


def timing_commands(mapped: Mapped, clock: str | None, cells: UsableCells, inverter: str) -> str:
    clocks = mapped.nets_of([clock] if clock else [])
    return _TIMING.format(
        files=" ".join(_library_files(cells)),
        period=_PERIOD_NS,
        clock="".join(f"[get_ports {net_name(net)}]" for net in clocks),
        untimed=" ".join(map(net_name, ideal_nets(mapped, clock))),
        driver=inverter,
    )


def _with_stages() -> list[str]:
    """Writing a design sorts it, which would change the mapping, so a copy is written last."""
    fork = _MAPPING.index("synth -flatten -noabc") + 1
    unset, rename, map_flip_flops = _MAPPING[fork : fork + 3]
    generic, legal = (f"write_json {name}" for name in STAGES)
    again = ["design -load generic", rename, generic, unset, map_flip_flops, legal]
    return [*_MAPPING[:fork], "design -save generic", *_MAPPING[fork:], *again]


def _library_files(cells: UsableCells) -> dict[str, str]:
    return {f"cells{number}.lib": text for number, text in enumerate(cells.texts)}


def _write_library(shop: Workshop, cells: UsableCells) -> str:
    """Returns the options that name it to Yosys."""
    files = _library_files(cells)
    for name, text in files.items():
        (shop.folder / name).write_text(text, encoding="utf-8")
    return " ".join(f"-liberty {name}" for name in files)


def _map(shop: Workshop, commands: Sequence[str], task: str) -> dict[str, Mapped]:
    shop.run(commands, task)
    modules = json.loads(shop.read("mapped.json"))["modules"]
    return {name: Mapped.from_json(module) for name, module in modules.items()}


def _only_cells(mapped: Mapped, name: str, library: Library) -> Mapped:
    areas = library.cells().areas
    if foreign := [one.cell for one in mapped.instances if one.cell not in areas]:
        raise InputError(f"{name} needs a {foreign[0]}, and {library.name} has none.")
    return mapped


def _area(mapped: Mapped, cells: UsableCells) -> float:
    return round(math.fsum(cells.areas[one.cell] for one in mapped.instances), 6)


def _refuse_clock_as_data(
    mapped: Mapped, cells: UsableCells, clocks: Collection[Net], module: Module
) -> None:
    """Even for an output that nothing reads: its path would start half of `_PERIOD_NS` late."""
    loads = mapped.loads(cells)
    for net in clocks:
        if any(pin not in cells.flip_flops.get(one.cell, ()) for one, pin in loads.get(net, ())):
            raise InputError(
                f"{module.origin}: {mapped.inputs[net]} is used as a value in {module.name}, "
                "which cannot be timed; let it only clock flip-flops."
            )


def _critical_path(
    shop: Workshop, mapped: Mapped, commands: str, task: str
) -> tuple[float, str, str]:
    (shop.folder / "netlist.v").write_text(mapped.verilog(), encoding="utf-8")
    (shop.folder / "timing.tcl").write_text(commands, encoding="utf-8")
    report = OPENSTA.run(["-no_init", "-no_splash", "-exit", "timing.tcl"], task, shop.folder)
    # OpenSTA goes on after an error, and would then time only a part of the design.
    trouble = re.search(r"^Error.*|^Warning.*(?:not found|black box).*", report, re.M)
    paths = _PATH.findall(report)
    if trouble or not paths:
        reason = trouble[0] if trouble else "OpenSTA finds no path with a delay"
        raise InputError(f"Cannot {task}: {reason.rstrip('.')}.")
    start, end, slack = min(paths, key=lambda path: float(path[2]))
    return round(_PERIOD_NS - float(slack), 3), mapped.own_name(start), mapped.own_name(end)
