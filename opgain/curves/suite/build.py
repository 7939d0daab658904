"""A benchmark program as named parts, and the two ways of adding to the suite."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from opgain.base.paths import data_path
from opgain.curves.suite.case import Case, Curve, Multiplier
from opgain.model.job import Machine
from opgain.model.workload import Launch, Sources

Parts = Mapping[str, Sequence[str]]
"""Source files, relative to benchmarks/, under the name by which a variant replaces them."""

FIELD_PARTS: Parts = {
    "harness": ("programs/harness.c", "programs/io.c", "scalar/scalar.c"),
    "driver": ("programs/no_driver.c",),
    "field": ("field/gf.c", "field/comb.c", "field/roots.c"),
    "word_mul": ("field/word_software.c",),
    "poly_sqr": ("field/sqr_table.c",),
    "gf_add": ("field/add.c",),
    "gf_mul": ("field/mul.c",),
    "gf_sqr": ("field/sqr.c",),
    "gf_reduce": ("field/reduce.c",),
    "gf_inv": ("field/inv.c",),
}

CURVE_PARTS: Parts = {
    **FIELD_PARTS,
    "curve": (
        "programs/curve_io.c",
        "curve/affine.c",
        "curve/coordinates.c",
        "curve/encoding.c",
        "curve/jacobian.c",
        "curve/ladder.c",
        "curve/lopez_dahab.c",
        "curve/methods.c",
    ),
    "ec_mul": ("curve/mul.c",),
}


def library_sources(files: Sequence[Path]) -> Sources:
    root = data_path("benchmarks")
    # Freestanding keeps loops from becoming calls of memset, which belong to no activity.
    paths = tuple(root / file for file in files)
    return Sources(paths, (root,), (), ("-ffreestanding",), freestanding=True)


@lru_cache(maxsize=1024)
def _named_sources(names: tuple[str, ...], defines: tuple[str, ...]) -> Sources:
    """Many points share a program, and paths are slow to make and to compare."""
    return replace(library_sources(list(map(Path, names))), defines=defines)


@dataclass(frozen=True)
class Build:
    """A program and its input, which is `header`, `driver_input` and `operands` in that order."""

    parts: Parts
    header: bytes
    """The field or the curve."""
    operands: bytes
    """What `harness_run` reads."""
    driver_input: bytes = b""
    """What `driver_setup` reads."""
    defines: tuple[str, ...] = ()
    """Each distinct set compiles every file again; prefer a file of its own for each variant."""
    devices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def with_parts(self, **parts: Sequence[str]) -> "Build":
        """Replaces or adds parts. A file may stand in several, and `()` removes one."""
        return replace(self, parts={**self.parts, **parts})

    def launch(self) -> Launch:
        names = dict.fromkeys(name for part in self.parts.values() for name in part)
        sources = _named_sources(tuple(names), self.defines)
        return Launch(sources, self.header + self.driver_input + self.operands, (), self.devices)


class Family(Protocol):
    """A kind of curve, with its programs in generic software and their answers."""

    @property
    def name(self) -> str: ...

    @property
    def curves(self) -> Mapping[str, Curve]: ...

    @property
    def benchmarks(self) -> Collection[str]: ...

    def unused(self, case: Case) -> Collection[str]:
        """The parameters that do not apply. Raises ImpossibleError if the case cannot run."""

    def build(self, case: Case) -> Build: ...

    def answer(self, case: Case) -> Mapping[str, int]:
        """Every line that the program must print. `case` holds only what decides them."""


@runtime_checkable
class Variant(Protocol):
    """A value of `code`, `sqr` or `accel`. They change a family's build in that order."""

    def unused(self, case: Case) -> Collection[str]:
        """The parameters that it overrides. Raises ImpossibleError if it cannot serve the case."""

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        """Raises ImpossibleError if the device that `machine` describes cannot serve the case."""


class AccelVariant(Variant, Multiplier, Protocol):
    """A value of `accel`."""
