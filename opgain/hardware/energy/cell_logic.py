"""What a library's cell computes, as truth tables over the states of its inputs."""

import re
from collections.abc import Iterator

from opgain.hardware.energy.functions import truth_table, variable
from opgain.hardware.liberty import Group

STORED = "(stored)"
"""A flip-flop's bit, which stands among its inputs in the clock's place."""
_MOST_INPUTS = 12


class CellLogic:
    """A state has a bit for each of `inputs`. Raises ValueError for a cell that it cannot hold."""

    def __init__(self, cell: Group) -> None:
        self.pins = dict(_pins(cell))
        ways = {name: pin.get("direction") for name, pin in self.pins.items()}
        self.inputs = [name for name in ways if ways[name] == "input"]
        self.clock = None
        if any(map(cell.groups, ("latch", "statetable", "ff_bank", "latch_bank"))):
            raise ValueError("it is neither a gate nor a plain flip-flop")
        if flip_flop := next(iter(cell.groups("ff")), None):
            self.clock = flip_flop.get("clocked_on").strip("() ")
            if self.clock not in self.inputs:
                raise ValueError("it is not clocked on the rising edge of a pin")
            self.inputs[self.inputs.index(self.clock)] = STORED
        if len(self.inputs) > _MOST_INPUTS:
            raise ValueError(f"it has more than {_MOST_INPUTS} inputs")
        self.states = 1 << len(self.inputs)
        # The tables go on for as many states again, in which the clock is high.
        self._names = {
            name: variable(bit, 2 * self.states)
            for bit, name in enumerate([*self.inputs, self.clock or ""])
            if name
        }
        self.flips = self.resets = 0
        """Where the next edge changes the stored bit, and where a set or a reset holds."""
        if flip_flop:
            self._read_flip_flop(flip_flop)
        self.outputs = {
            name: self.table(self.pins[name].get("function"))
            for name in ways
            if ways[name] == "output"
        }
        self._names |= self.outputs
        for name in (name for name in ways if ways[name] == "internal"):
            if function := self.pins[name].get("function"):
                self._names.setdefault(name, self.table(function))

    def table(self, expression: str) -> int:
        return truth_table(expression, self._names, 2 * self.states)

    def _read_flip_flop(self, flip_flop: Group) -> None:
        true, inverse = re.findall(r"\w+", flip_flop.arguments)
        always = self.table("1")
        clear, preset = (self.table(flip_flop.get(name) or "0") for name in ("clear", "preset"))
        following = self.table(flip_flop.get("next_state"))
        # The stored bit is as the data pin gave it, so that 0 is the design's own 0.
        held = self._names[STORED] ^ (always if following & 1 else 0)
        is_high = [flip_flop.get(f"clear_preset_var{one}") == "H" for one in "12"]
        self._names[true] = (held | preset) & ~clear | (clear & preset if is_high[0] else 0)
        self._names[inverse] = (held ^ always | clear) & ~preset
        self._names[inverse] |= clear & preset if is_high[1] else 0
        self.resets = clear | preset
        self.flips = (following & ~self.resets | self._names[true] & self.resets) ^ held


def _pins(cell: Group) -> Iterator[tuple[str, Group]]:
    for pin in cell.groups("pin"):
        for name in pin.arguments.split(","):
            yield name.strip().strip('"'), pin
