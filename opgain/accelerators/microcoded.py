"""Coprocessors that run whole scalar multiplications, from formulas compiled for the curve."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import ClassVar, Generic, Protocol, TypeVar

from opgain.accelerators.accelerator import Accelerator, FieldUnknownError
from opgain.accelerators.cells import Bill
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.structure import Structure, whole_structure
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.workloads.benchmarks import find_curve
from opgain.workloads.build import Build
from opgain.workloads.case import Case, Curve


class Firmware(Protocol):
    """A device as it is built and programmed for one curve."""

    @property
    def parameters(self) -> Mapping[str, int | str]:
        """What its model needs beyond its machine keys."""

    def driver_input(self) -> bytes:
        """What its `driver_setup` reads."""


OwnFirmware = TypeVar("OwnFirmware", bound=Firmware)


class Microcoded(Accelerator, Generic[OwnFirmware]):
    usual_curve: ClassVar[str | None] = None
    """The curve that its cost is for where none is given."""

    def compile(self, curve: Curve, keys: DeviceKeys) -> OwnFirmware:
        """Raises ImpossibleError if the device that `keys` describe cannot serve the curve."""
        raise NotImplementedError

    def cells(self, curve: Curve, firmware: OwnFirmware, keys: DeviceKeys) -> Bill:
        raise NotImplementedError

    def unused(self, case: Case) -> Collection[str]:
        # A protocol's other steps are still software.
        software = ("mul", "sqr", "inv") if case.benchmark.endswith("kp") else ()
        return (*super().unused(case), *software)

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        firmware = self.compile(case.curve, DeviceKeys(self.name, machine))
        parameters = {name: str(value) for name, value in firmware.parameters.items()}
        return replace(
            super().adapt(build, case, machine),
            driver_input=firmware.driver_input(),
            devices={self.plugin.name: parameters},
        )

    def hardware(self, curve: Curve, firmware: OwnFirmware, keys: DeviceKeys) -> Structure | None:
        """Its `verilog`, with the firmware's parameters. Override it if only parts have any."""
        parameters = {name: str(value) for name, value in firmware.parameters.items()}
        machine = {name: value for name, value in keys.machine.items() if value is not None}
        return whole_structure(self.plugin, machine, parameters)

    def bill(self, params: Params, machine: Machine) -> Bill:
        return self.cells(*self._built(params, machine))

    def structure(self, params: Params, machine: Machine) -> Structure | None:
        return self.hardware(*self._built(params, machine))

    def _built(self, params: Params, machine: Machine) -> tuple[Curve, OwnFirmware, DeviceKeys]:
        name = params.get("curve") or self.usual_curve
        if name is None:
            raise FieldUnknownError(
                f"The cost of accel={self.name} depends on the field; give a curve."
            )
        curve, keys = find_curve(str(name))[1], DeviceKeys(self.name, machine)
        return curve, self.compile(curve, keys), keys
