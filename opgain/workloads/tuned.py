"""code=tuned: the files of benchmarks/tuned/, compiled for one field and one multiplier."""

from collections.abc import Collection
from typing import Protocol, cast

from opgain.errors import ImpossibleError
from opgain.job import Machine
from opgain.paths import cache_dir
from opgain.reference.field import BinaryField
from opgain.toolchain.cache import BuildCache
from opgain.workloads.build import Build
from opgain.workloads.case import Case

FIELDS = (
    BinaryField(81, (4,)),
    BinaryField(83, (7, 4, 2)),
    BinaryField(113, (9,)),
    BinaryField(163, (7, 6, 3)),
    BinaryField(233, (74,)),
    BinaryField(283, (12, 7, 5)),
)

_MULTIPLIERS = {
    "none": "TUNED_COMB",
    "mulgf": "TUNED_MULGF",
    "macgf": "TUNED_MACGF",
    "ckm": "TUNED_LIBRARY",
}
"""Any other accel takes whole operations from the host, which does the rest in tuned software."""

_FIELD_PARTS = ("gf_add", "gf_mul", "gf_sqr", "gf_reduce", "gf_inv")


class _HasField(Protocol):
    @property
    def field(self) -> BinaryField: ...


def _fitted(name: str, field: BinaryField, multiplier: str) -> str:
    """A file that includes tuned/NAME. Unlike defines, it leaves the other objects reusable."""
    exponents = ", ".join(str(exponent) for exponent in (*field.middle, 0))
    text = (
        f"#define TUNED_M {field.m}\n#define TUNED_EXPONENTS {exponents}\n"
        f'#define TUNED_MULTIPLIER {multiplier}\n#include "tuned/{name}"\n'
    )
    return str(BuildCache(cache_dir() / "programs").generated({name: text}) / name)


class _Tuned:
    def unused(self, case: Case) -> Collection[str]:
        if cast(_HasField, case.curve).field not in FIELDS:
            degrees = ", ".join(str(field.m) for field in FIELDS)
            raise ImpossibleError(
                f"code=tuned has no arithmetic for the field of {case.curve.name}; use code=generic, "
                f"or a curve with one of the suite's polynomials of degree {degrees}."
            )
        return ("mul", "sqr", "inv", "coords") if case.family == "genus2" else ("mul", "sqr", "inv")

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        field = cast(_HasField, case.curve).field
        accel = case.text("accel")
        multiplier = _MULTIPLIERS.get(accel, "TUNED_COMB")
        arithmetic = [_fitted("field.c", field, multiplier)]
        helpers = ["tuned/spread.c"]
        if multiplier == "TUNED_COMB":
            helpers.append(_fitted("comb.c", field, multiplier))
        parts = {**dict.fromkeys(_FIELD_PARTS, ()), "tuned": arithmetic + helpers}
        if accel in _MULTIPLIERS:
            for part, name in (("ec_mul", "ladder.c"), ("genus2_formulas", "genus2.c")):
                if part in build.parts:
                    parts[part] = [_fitted(name, field, multiplier)]
        return build.with_parts(**parts)


TUNED = _Tuned()
