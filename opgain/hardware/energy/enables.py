"""The enables of a design's flip-flops, which clock gating needs and the mapping dissolves.

Yosys finds them, as the conditions under which a register's multiplexers feed it back to itself.
Their logic is taken from before the mapping, as a function of the same inputs and flip-flops.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgain.hardware.mapped import Instance, Mapped, Net
from opgain.hardware.usable_cells import UsableCells

Multiplexer = tuple[int, int, int]
"""The numbers of its select, and of the signals that it gives for 0 and for 1."""

# Its letters: the clock's polarity, any resets' polarities and value, and the enable's polarity.
_ENABLED = re.compile(
    r"\$_(?P<kind>DFFE|DFFSRE|ALDFFE|SDFFC?E)_[NP](?P<reset>[NP])?\w*(?P<on>[NP])_"
)
_LOW, _HIGH = 0, 1


@dataclass(frozen=True)
class Enables:
    signals: Sequence[Net | Multiplexer] = ("0", "1")
    """A net of the mapped module, or a multiplexer of earlier signals."""
    banks: Sequence[tuple[int, Sequence[int]]] = ()
    """Each enable's signal, with the numbers of its flip-flops among the instances."""


def find_enables(
    generic: Mapping[str, Any], legal: Mapping[str, Any], mapped: Mapped, cells: UsableCells
) -> Enables:
    """`generic` and `legal` are the module in each of `flow.STAGES`."""
    same_net = {
        old: new
        for name, wire in generic["netnames"].items()
        if name in legal["netnames"]
        for old, new in zip(wire["bits"], legal["netnames"][name]["bits"], strict=True)
    }
    # A name that Yosys made up may mean another cell in the other copy of the design.
    numbers = {
        one.name: number
        for number, one in enumerate(mapped.instances)
        if one.cell in cells.flip_flops and not one.name.startswith("$")
    }
    logic = _Logic(Mapped.from_json(legal), mapped, numbers, cells)
    banks: dict[int, list[int]] = {}
    for one in Mapped.from_json(generic).instances:
        if not (found := _ENABLED.fullmatch(one.cell)) or one.name not in numbers:
            continue
        enable = logic.active(same_net.get(one.pins["E"]), found["on"])
        if found["kind"] == "SDFFE" and enable is not None:  # its reset needs the clock too
            reset = logic.active(same_net.get(one.pins["R"]), found["reset"])
            enable = None if reset is None else logic.choose(reset, enable, _HIGH)
        if enable is not None:
            banks.setdefault(enable, []).append(numbers[one.name])
    return Enables(list(logic.signals), list(banks.items()))


class _Logic:
    """Copies cones of Yosys's gates. What cannot be followed is None, and stays ungated."""

    def __init__(
        self, legal: Mapped, mapped: Mapped, numbers: Mapping[str, int], cells: UsableCells
    ) -> None:
        self.signals: dict[Net | Multiplexer, int] = {"0": _LOW, "1": _HIGH}
        self._found: dict[Net, int | None] = {"0": _LOW, "1": _HIGH}
        self._gates: dict[Net, Instance] = {}
        inputs = {name: net for net, name in mapped.inputs.items()}
        self._sources: dict[Net, Net] = {net: inputs[name] for net, name in legal.inputs.items()}
        for one in legal.instances:
            if one.cell not in cells.flip_flops:
                self._gates[one.pins.get("Y", "x")] = one
            elif not one.name.startswith("$"):
                # The mapping drops a flip-flop only if nothing depends on it.
                pins = mapped.instances[numbers[one.name]].pins if one.name in numbers else {}
                for pin in cells.outputs[one.cell] & one.pins.keys():
                    self._sources[one.pins[pin]] = pins.get(pin, "0")
        self._gates.pop("x", None)

    def active(self, net: Net | None, polarity: str) -> int | None:
        signal = None if net is None else self._copy(net)
        return signal if signal is None or polarity == "P" else self._inverse(signal)

    def choose(self, select: int, low: int, high: int) -> int:
        return self._signal((select, low, high))

    def _signal(self, signal: Net | Multiplexer) -> int:
        return self.signals.setdefault(signal, len(self.signals))

    def _inverse(self, signal: int) -> int:
        return self.choose(signal, _HIGH, _LOW)

    def _copy(self, root: Net) -> int | None:
        stack, opened = [root], set()
        while stack:
            net = stack.pop()
            if net in self._found:
                continue
            if net in self._sources:
                self._found[net] = self._signal(self._sources[net])
            elif not (gate := self._gates.get(net)):
                self._found[net] = _LOW if isinstance(net, str) else None  # as setundef has it
            elif net in opened:
                self._found[net] = self._gate(gate)
            else:
                opened.add(net)
                stack += [net, *(source for pin, source in gate.pins.items() if pin != "Y")]
        return self._found[root]

    def _gate(self, gate: Instance) -> int | None:
        found = [self._found.get(gate.pins[pin]) for pin in "ABS" if pin in gate.pins]
        match gate.cell, *found:
            case "$_BUF_", int(a):
                return a
            case "$_NOT_", int(a):
                return self._inverse(a)
            case "$_AND_", int(a), int(b):
                return self.choose(a, _LOW, b)
            case "$_OR_", int(a), int(b):
                return self.choose(a, b, _HIGH)
            case "$_XOR_", int(a), int(b):
                return self.choose(a, b, self._inverse(b))
            case "$_XNOR_", int(a), int(b):
                return self.choose(a, self._inverse(b), b)
            case "$_MUX_", int(a), int(b), int(select):
                return self.choose(select, a, b)
        return None
