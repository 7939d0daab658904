"""The tables that all cells of one kind share: what each change of state does."""

from typing import NamedTuple

from opgain.hardware.energy.cell_model import CellModel, Mix, Way
from opgain.hardware.energy.circuit import FEMTOWATTS

PIN_BITS = 4
_BY_DATA, _BY_RESET = 1, 2


class PinEnergy(NamedTuple):
    pin: str
    edge: int
    mix: Mix


def fixed_energies(model: CellModel, pin: str) -> list[Mix] | None:
    """What an input pin spends itself, by edge. None if that depends on the cell's state."""
    cases = dict.fromkeys(_pin_energies(model, pin))
    return [case.mix for case in cases] if len(cases) == 2 else None


def _pin_energies(model: CellModel, pin: str) -> list[PinEnergy]:
    bit = model.logic.inputs.index(pin)
    mixes = enumerate(model.pin_energies[pin])
    return [PinEnergy(pin, state >> bit & 1, mix) for state, mix in mixes]


class States:
    """Of one output of a cell. The first output stands for the cell's pins and its leakage."""

    def __init__(self, model: CellModel, output: str) -> None:
        logic = model.logic
        is_first = output == next(iter(logic.outputs))
        self.ways: list[tuple[str, Way]] = []
        """With their pins. `arc_choices` counts them from 1, and `pin_choices` the next."""
        self.pin_energies: list[PinEnergy] = []
        self.arc_choices = [0] * (logic.states << PIN_BITS)
        self.pin_choices = [0] * (logic.states << PIN_BITS)
        for bit, pin in enumerate(logic.inputs):
            places = slice(bit, None, 1 << PIN_BITS)
            numbers, ways = model.choices[output, pin]
            self.arc_choices[places] = [number and number + len(self.ways) for number in numbers]
            self.ways += [(pin, way) for way in ways]
            if is_first and pin in model.pin_energies and not fixed_energies(model, pin):
                cases = _pin_energies(model, pin)
                self.pin_energies += dict.fromkeys(cases)
                self.pin_choices[places] = [1 + self.pin_energies.index(case) for case in cases]
        leakages = (is_first and model.leakages) or [0.0] * logic.states
        self.leakages = [round(nanowatts * FEMTOWATTS) for nanowatts in leakages]
        self.edges = [
            (
                energy,
                (_BY_RESET if logic.resets >> state & 1 else _BY_DATA) * (logic.flips >> state & 1),
            )
            for state, energy in enumerate(model.clock_energies)
        ]

    @property
    def has_conditions(self) -> bool:
        return bool(self.pin_energies) or len(set(self.leakages)) > 1
