"""Drives hecc and hybrid as their drivers do, with no core in between."""

from support.devices import BusDevice

START, STATUS, SCALAR, INPUTS, OUTPUTS, STRIDE = 0, 4, 0x80, 0x1000, 0x2000, 0x80


class Device(BusDevice):
    def __init__(self, name, parameters, machine=None):
        super().__init__(name, machine, parameters)
        self.words = (int(parameters["modulus"], 16).bit_length() + 30) // 32

    def run(self, inputs, outputs, scalar=0, bits=0):
        """The first `outputs` outputs, and the status."""
        for number, value in enumerate(inputs):
            self.write_words(INPUTS + STRIDE * number, value, self.words)
        self.write_words(SCALAR, scalar, (bits + 31) // 32)
        self.write(START, bits)
        status = self.read(STATUS)
        values = (self.read_words(OUTPUTS + STRIDE * n, self.words) for n in range(outputs))
        return tuple(values), status
