"""Simulates a netlist of the OSU cells in Icarus Verilog, with the delays of OpenSTA's SDF."""

import re
import subprocess

from opgain.hardware import flow
from opgain.hardware.mapped import Mapped, net_name

PERIOD_PICOSECONDS = 100_000
_FLIP_FLOPS = """
module DFFPOSX1 (input CLK, D, output Q);
  reg q = 0; always @(posedge CLK) q <= D; buf (Q, q);
  specify (CLK => Q) = (0, 0); endspecify
endmodule
module DFFSR (input CLK, D, R, S, output Q);
  reg q = 0; always @(posedge CLK, negedge R, negedge S) q <= !R ? 0 : !S ? 1 : D; buf (Q, q);
  specify (CLK => Q) = (0, 0); endspecify
endmodule
"""


def as_mapped(gates):
    inputs = {net: name for name, nets in gates.inputs.items() for net in nets}
    inputs |= {net: "(clock)" for net in gates.ideal if net not in inputs}
    nets = (net for nets in gates.outputs.values() for net in nets if isinstance(net, int))
    return Mapped(list(gates.instances), inputs, {net: "" for net in nets if net not in inputs})


def opensta_sdf(gates, library, folder):
    mapped, cells = as_mapped(gates), library.cells()
    (folder / "netlist.v").write_text(mapped.verilog())
    for number, text in enumerate(cells.texts):
        (folder / f"cells{number}.lib").write_text(text)
    clock = "(clock)" if "(clock)" in mapped.inputs.values() else None
    commands = flow.timing_commands(mapped, clock, cells, gates.driver)
    (folder / "sdf.tcl").write_text(f"{commands}write_sdf -divider . -digits 3 top.sdf\n")
    flow.OPENSTA.run(["-no_init", "-no_splash", "-exit", "sdf.tcl"], "write SDF", folder)
    return (folder / "top.sdf").read_text()


def picoseconds(delays):
    """The falling and the rising delay of an SDF entry."""
    found = [round(float(one) * 1000) for one in re.findall(r"::(-?[\d.]+)", delays)]
    return [found[-1], found[0]]


def input_delays(sdf):
    entries = re.findall(r"INTERCONNECT n(\d+) \S+ (.*)", sdf)
    return {int(net): picoseconds(delays) for net, delays in entries}


def icarus_toggles(gates, library, rows, folder):
    """For each row of inputs, the toggles of the inputs and of the cells' outputs."""
    sdf, mapped = opensta_sdf(gates, library, folder), as_mapped(gates)
    # Icarus reads neither the delays of wires, nor timing checks, nor an arc with one edge.
    paths = re.sub(r"(?s)  \(TIMINGCHECK.*?\n  \)\n|    \(IOPATH [RS] Q [^\n]*\n", "", sdf)
    paths = re.sub(r'(?s) \(CELL\n  \(CELLTYPE "top"\).*?\n \)\n', "", paths, count=1)
    (folder / "paths.sdf").write_text(paths)
    bench = _bench(gates, library, input_delays(sdf), rows)
    # It takes the SDF's numbers in the cells' own unit of time.
    cells = f"`timescale 1ns/1ps\n{_cells(library)}{mapped.verilog()}"
    (folder / "bench.v").write_text(f"{cells}`timescale 1ps/1ps\n{bench}")
    # Without -Tmax it silently ignores the delays.
    build = ["iverilog", "-gspecify", "-Tmax", "-s", "bench", "-o", "bench", "bench.v"]
    subprocess.run(build, cwd=folder, check=True)
    ran = subprocess.run(["vvp", "bench"], cwd=folder, check=True, capture_output=True, text=True)
    assert "SDF" not in ran.stdout + ran.stderr, ran.stdout[:500]
    return [int(line) for line in ran.stdout.split()]


def _cells(library):
    modules = [_FLIP_FLOPS]
    for cell in library.groups()[0].groups("cell"):
        *inputs, output = cell.groups("pin")
        if output.name == "Y":
            names = [pin.name for pin in inputs]
            function = re.sub(r"(?<=[\w)]) (?=[\w(!])", "&", output.get("function"))
            paths = "".join(f"({name} => Y) = (0, 0); " for name in names)
            modules.append(
                f"module {cell.name} (input {', '.join(names)}, output Y);\n"
                f"  assign Y = {function.replace('+', '|')};\n"
                f"  specify {paths}endspecify\nendmodule\n"
            )
    return "".join(modules)


def _bench(gates, library, delays, rows):
    mapped, outputs = as_mapped(gates), library.cells().outputs
    clocks = [net for net, name in mapped.inputs.items() if name == "(clock)"]
    lines = ["module bench;", "integer toggles = 0;", *(f"reg n{net} = 0;" for net in clocks)]
    for name, nets in gates.inputs.items():
        lines.append(f"reg [{len(nets) - 1}:0] {name} = 0;")
        for bit, net in enumerate(nets):
            fall, rise = delays.get(net, (0, 0))
            lines.append(f"wire n{net}; buf #({rise}, {fall}) (n{net}, {name}[{bit}]);")
    lines.append(f"top top ({', '.join(f'.n{net}(n{net})' for net in mapped.inputs)});")
    driven = [one.pins[pin] for one in gates.instances for pin in outputs[one.cell]]
    counted = (net for net in (*mapped.inputs, *driven) if net not in clocks)
    lines += (f"always @(top.{net_name(net)}) toggles = toggles + 1;" for net in counted)
    half = f"#{PERIOD_PICOSECONDS // 2};"
    lines += ["initial begin", '$sdf_annotate("paths.sdf", top);', half, "toggles = 0;"]
    for number, row in enumerate(rows):
        lines += (f"n{net} = {int(number > 0)};" for net in clocks)
        lines += (f"{name} <= {len(gates.inputs[name])}'h{row[name]:x};" for name in row)
        lines += [half, *(f"n{net} = 0;" for net in clocks), half]
        lines.append('$display("%0d", toggles); toggles = 0;')
    return "\n".join([*lines, "end", "endmodule", ""])
