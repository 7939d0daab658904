"""The terms that an instruction's Verilog computes, as Yosys reads it."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import groupby
from pathlib import Path

from opgain.base.errors import InputError
from opgain.hardware.netlist import Bit, Cell, Netlist
from opgain.hardware.snapshot import verilog_cache
from opgain.hardware.verilog import Module
from opgain.hardware.yosys import workshop, yosys_version
from opgain.model.job import Machine
from opgain.plugins.model import MAX_SOURCES, Extension, Instruction
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.operands import operand_ports
from opgain.rewrite.proof.terms import WORD, Term, binary, choose, const, joined
from opgain.rewrite.proof.verbs import UnsupportedError, divided, less
from opgain.toolchain.cache import digest

_PLAIN = {"$and": "and", "$or": "or", "$xor": "xor", "$add": "add", "$sub": "sub", "$mul": "mul"}
_SHIFTS = {"$shl": "shl", "$sshl": "shl", "$shr": "lshr", "$sshr": "ashr"}
_COMPARISONS = ("$eq", "$ne", "$lt", "$le", "$gt", "$ge")
# These stay whole, as a solver is lost in a multiplier's gates. All others become gates.
_WORD_CELLS = (*_PLAIN, *_SHIFTS, *_COMPARISONS, "$not", "$neg", "$mux", "$div", "$mod")
_GATES = {"$_AND_": "$and", "$_OR_": "$or", "$_XOR_": "$xor", "$_NOT_": "$not", "$_MUX_": "$mux"}
_COMMANDS = (
    *("opt_expr -keepdc", "opt_clean", "memory", "opt_clean"),
    "techmap t:* " + " ".join(f"t:{kind} %d" for kind in _WORD_CELLS),
    # A loop through whole words, such as a carry chain, is none through their bits.
    *("scc -select", "techmap", "select -clear"),
    *("opt_expr -keepdc", "opt_clean", "write_json netlist.json"),
)


class VerilogMeanings:
    def __init__(self, extension: Extension, machine: Machine) -> None:
        self._extension, self._machine = extension, machine
        self._netlists: dict[str, Netlist] = {}

    def outputs(self, instruction: Instruction, inputs: Sequence[Term]) -> list[Term]:
        """Both are laid out as for `Meaning`."""
        interface = instruction_interface(self._extension, instruction, self._machine)
        if interface.clock:
            raise UnsupportedError("a clocked module")
        if instruction.mnemonic not in self._netlists:
            self._netlists[instruction.mnemonic] = _read(interface.module)
        netlist = self._netlists[instruction.mnemonic]
        given = {
            "source": inputs[:MAX_SOURCES],
            "immediate": inputs[MAX_SOURCES:-2],
            "memory": [joined(inputs[-2:])],
        }
        ports = operand_ports(self._extension, instruction)
        values = {}
        for port in (port for port in ports if port.direction == "input"):
            name, value = interface.port(port.name), given[port.member][port.index or 0]
            values[name] = value.resized(port.bits).resized(
                netlist.ports[name].bits, port.is_signed
            )
        circuit, outputs = _Circuit(netlist, values), [const(0), const(0), *inputs[-2:]]
        for port in (port for port in ports if port.direction == "output"):
            value = circuit.word(netlist.bits(interface.port(port.name))).resized(2 * WORD)
            if port.member == "result":
                outputs[port.index or 0] = value.resized(WORD)
            elif port.member == "memory":
                outputs[2:] = value.resized(WORD), value.bits(WORD, WORD)
        return outputs


def _read(module: Module) -> Netlist:
    def convert(scratch: Path) -> list[Path]:
        with workshop() as shop:
            shop.run([*shop.reading(module), *_COMMANDS], f"read {module.name}")
            (scratch / "product").write_text(shop.read("netlist.json"), encoding="utf-8")
        return []

    try:
        key = digest(yosys_version(), _COMMANDS, module.content())
        return Netlist(verilog_cache().product(key, convert).decode(), module)
    except InputError as error:
        raise UnsupportedError(str(error)) from None


class _Circuit:
    def __init__(self, netlist: Netlist, inputs: Mapping[str, Term]) -> None:
        self._netlist = netlist
        self._values: dict[Cell | str | None, Term] = {name: inputs[name] for name in inputs}

    def word(self, bits: Sequence[Bit]) -> Term:
        waiting, started = self._missing(bits), set()
        while waiting:
            cell = waiting[-1]
            if missing := self._missing([bit for pin in cell.inputs.values() for bit in pin]):
                if cell in started:
                    raise UnsupportedError("a loop")
                started.add(cell)
                waiting += missing
            elif waiting.pop() not in self._values:
                pins = {name: self._gathered(pin) for name, pin in cell.inputs.items()}
                self._values[cell] = _computed(cell, pins).resized(len(cell.output))
        return self._gathered(bits)

    def _missing(self, bits: Sequence[Bit]) -> list[Cell]:
        cells = (self._netlist.drivers[bit][0] for bit in bits if bit in self._netlist.drivers)
        return [cell for cell in dict.fromkeys(cells) if cell not in self._values]

    def _gathered(self, bits: Sequence[Bit]) -> Term:
        """Neighbours from one word stay together. No x reaches a result, so any value serves."""
        netlist, parts = self._netlist, []
        sources = [netlist.drivers.get(bit) or netlist.inputs.get(bit, (None, 0)) for bit in bits]
        runs = groupby(range(len(bits)), lambda at: (sources[at][0], sources[at][1] - at))
        for (source, distance), run in runs:
            places = list(run)
            if source is None:
                parts.append(const(bits[places[0]] == "1", 1))
            else:
                parts.append(self._values[source].bits(places[0] + distance, len(places)))
        return joined(parts) if parts else const(0, 1)


def _computed(cell: Cell, pins: Mapping[str, Term]) -> Term:
    kind = _GATES.get(cell.kind, cell.kind)
    if kind == "$mux":
        return choose(pins["S"], pins["B"], pins["A"])
    if kind not in (*_WORD_CELLS, "$buf"):
        raise UnsupportedError(kind)
    signs = [int(cell.parameters.get(f"{pin}_SIGNED", "0"), 2) != 0 for pin in sorted(pins)]
    is_signed = signs[0] if kind in _SHIFTS else all(signs)
    width = len(cell.output)
    if kind not in _PLAIN:
        width = reduce(max, (pin.width for pin in pins.values()), width)
    a = pins["A"].resized(width, is_signed)
    if "B" not in pins:
        return {"$not": ~a, "$neg": -a, "$buf": a}[kind]
    if kind in _SHIFTS:
        op = "lshr" if kind == "$sshr" and not is_signed else _SHIFTS[kind]
        if op == "lshr":  # a wide amount must not widen what is shifted
            a = a.resized(max(len(cell.output), pins["A"].width)).resized(width)
        return binary(op, a, pins["B"].resized(width))
    b = pins["B"].resized(width, is_signed)
    if kind in _PLAIN:
        return binary(_PLAIN[kind], a, b)
    if kind in ("$div", "$mod"):
        return divided(a, b, is_signed)[kind == "$mod"]
    if kind in ("$gt", "$le"):
        a, b = b, a
    holds = a.equals(b) if kind in ("$eq", "$ne") else less(a, b) if is_signed else a.below(b)
    return holds ^ (kind in ("$ne", "$le", "$ge"))
