"""Small circuits for the gate-level simulator, in the OSU cells."""

import random
import re

from opgain.hardware.block import Block
from opgain.hardware.library import load_library
from opgain.hardware.synthesiser import Synthesiser
from opgain.hardware.verilog import Module

MULTIPLIER = "module mul (input [9:0] a, b, output [19:0] y); assign y = a * b; endmodule"
# Each kind of register: enabled, with a reset of either kind, free-running, and too small to gate.
ACCUMULATOR = """module mac (
    input clk, reset_n, load, add, clear, input [5:0] a, b,
    output logic [13:0] sum, output logic [3:0] adds, last, output logic [1:0] pair);
  logic [5:0] x;
  always_ff @(posedge clk) if (load) x <= a;
  always_ff @(posedge clk, negedge reset_n)
    if (!reset_n) sum <= 5; else if (add) sum <= sum + x * b;
  always_ff @(posedge clk) if (clear) adds <= 0; else if (add) adds <= adds + 1;
  always_ff @(posedge clk) last <= ~b[3:0];
  always_ff @(posedge clk) if (load && add) pair <= a[1:0];
endmodule"""


def block_of(folder, text):
    name = re.search(r"module (\w+)", text)[1]
    (file := folder / f"{name}.sv").write_text(f"{text}\n")
    return Block(name, Module(name, (file,)), "clk" if "clk" in text else None)


def osu():
    return Synthesiser(load_library())


def random_rows(circuit, count, seed=1):
    """The reset holds in the first row alone."""
    bits = random.Random(seed).getrandbits
    return [
        {name: bits(port.width) for name, port in circuit.inputs.items()}
        | ({"reset_n": int(row > 0)} if "reset_n" in circuit.inputs else {})
        for row in range(count)
    ]


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}
