"""The suite as workloads: from parameters to a program, and from its output to a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from opgain.base.errors import ImpossibleError, InputError
from opgain.base.keys import Key, Value
from opgain.base.wording import listed, shown
from opgain.curves.suite import activities, wire
from opgain.curves.suite.build import AccelVariant, Build, Family, Variant
from opgain.curves.suite.case import PUBLIC, Case, Curve
from opgain.curves.suite.curve_file import parse_hex, read_curve
from opgain.curves.suite.families import COMPOSITE, EDWARDS, GENUS2, HESSIAN
from opgain.curves.suite.parameters import PARAMETERS
from opgain.curves.suite.squaring import SQRGF
from opgain.curves.suite.tuned import TUNED
from opgain.curves.suite.weierstrass import WEIERSTRASS
from opgain.model.job import Machine
from opgain.model.workload import Launch, Params, Verdict

FAMILIES: tuple[Family, ...] = (WEIERSTRASS, EDWARDS, HESSIAN, COMPOSITE, GENUS2)

_ALWAYS = ("curve", "accel", "code", "seed", "warmup")
_FIELD = ("mul", "sqr", "inv")
_POINT = (*_FIELD, "coords")
_GROUP = (*_POINT, "method", "window")
_VARIANT_PARAMETERS = ("code", "sqr", "accel")
_SOFTWARE_VARIANTS: Mapping[tuple[str, str], Variant] = {
    ("code", "tuned"): TUNED,
    ("sqr", "sqrgf"): SQRGF,
}
_DECIDE_THE_ANSWER = ("seed", "scalar", "hash", PUBLIC)


@dataclass(frozen=True)
class Benchmark:
    name: str
    summary: str
    uses: tuple[str, ...]
    """The parameters that can apply, beside those that always do."""
    warmup: int = 0
    accelerators: Mapping[str, AccelVariant] = field(default_factory=dict, compare=False)
    standard: tuple[str, ...] = ()
    """Further values of `accel`, which need no driver: the compiler writes them if it can."""

    @cached_property
    def parameters(self) -> tuple[Key, ...]:
        names = tuple(name for family in FAMILIES for name in family.curves)
        curve = replace(PARAMETERS["curve"], choices=names, default=self._curve_names()[0])
        warmup = replace(PARAMETERS["warmup"], default=self.warmup)
        designs = tuple(dict.fromkeys(("none", *self.accelerators, *self.standard)))
        accel = replace(PARAMETERS["accel"], choices=designs, joins=True)
        return tuple({**PARAMETERS, "curve": curve, "accel": accel, "warmup": warmup}.values())

    def resolve(self, given: Mapping[str, Value]) -> Params:
        params = {
            key.name: given.get(key.name, key.default) if key.name in _ALWAYS + self.uses else None
            for key in self.parameters
        }
        if params["scalar"] is not None:
            params["scalar"] = _plain_scalar(str(params["scalar"]))
            if params["warmup"] == 0:
                params["seed"] = None
        family, case = self._case(params)
        case = case.without(family.unused(case))
        for parameter in _VARIANT_PARAMETERS:
            if variant := self._variant(parameter, case):
                case = case.without(variant.unused(case))
        return case.params

    def launch(self, params: Params, machine: Machine) -> Launch:
        return self.build(*self._case(params), machine).launch()

    def build(self, family: Family, case: Case, machine: Machine) -> Build:
        case = replace(case, accelerator=self.accelerators.get(case.text("accel")))
        build = family.build(case)
        for parameter in _VARIANT_PARAMETERS:
            if variant := self._variant(parameter, case):
                build = variant.adapt(build, case, machine)
        return build

    def check(self, params: Params, stdout: bytes) -> Verdict:
        family, case = self._case(params)
        inputs = tuple(params.get(name) for name in _DECIDE_THE_ANSWER)
        expected = _answer(family.name, self.name, case.curve, inputs)
        found = wire.parse_answer(stdout)
        output = {name: f"{value:x}" for name, value in found.items()}
        for name in (*expected, *found):
            if found.get(name) != expected.get(name):
                right = f"{expected[name]:x}" if name in expected else "none"
                reason = f"{name} is {output.get(name, 'missing')}, but the reference has {right}"
                return Verdict(False, output, reason)
        return Verdict(True, output)

    def activity(self, function: str) -> str:
        return activities.activity(function)

    def operation_counts(self, calls: Mapping[str, int]) -> Mapping[str, int]:
        return activities.operation_counts(calls)

    def _variant(self, parameter: str, case: Case) -> Variant | None:
        """None for a value that leaves the family's build as it is."""
        if parameter == "accel":
            return self.accelerators.get(case.text("accel"))
        return _SOFTWARE_VARIANTS.get((parameter, case.text(parameter)))

    def _curve_names(self) -> list[str]:
        serving = (family for family in FAMILIES if self.name in family.benchmarks)
        return [name for family in serving for name in family.curves]

    def _case(self, params: Params) -> tuple[Family, Case]:
        family, curve = find_curve(str(params["curve"]))
        if self.name not in family.benchmarks:
            raise ImpossibleError(
                f"{self.name} does not run on the curve {curve.name}; "
                f"choose {listed(self._curve_names())}."
            )
        return family, Case(self.name, family.name, curve, params)


def find_curve(name: str) -> tuple[Family, Curve]:
    """The curve behind a value of the parameter `curve`."""
    for family in FAMILIES:
        if name in family.curves:
            return family, family.curves[name]
    return WEIERSTRASS, read_curve(Path(name))


def problem_of(params: Params) -> str:
    """All of a benchmark's parameters that decide its answer, with the curve in full."""
    return repr((find_curve(str(params["curve"]))[1], *map(params.get, _DECIDE_THE_ANSWER)))


def _plain_scalar(text: str) -> str:
    value = parse_hex(text)
    if value is None or value >> wire.SCALAR_BITS:
        raise InputError(
            f"scalar must be a number in hex of at most {wire.SCALAR_BITS} bits, not {shown(text)}."
        )
    return f"{value:x}"


@lru_cache(maxsize=4096)
def _answer(
    family_name: str, benchmark: str, curve: Curve, inputs: tuple[Value | None, ...]
) -> Mapping[str, int]:
    family = next(family for family in FAMILIES if family.name == family_name)
    params = dict(zip(_DECIDE_THE_ANSWER, inputs, strict=True))
    return family.answer(Case(benchmark, family_name, curve, params))


_BENCHMARKS = (
    Benchmark("field-mul", "One field multiplication, with its reduction", ("mul",), warmup=1),
    Benchmark("field-sqr", "One field squaring, with its reduction", ("sqr",), warmup=1),
    Benchmark("field-reduce", "One reduction of a double-length product", (), warmup=1),
    Benchmark("field-inv", "One field inversion", _FIELD, warmup=1),
    Benchmark("point-add", "One addition of two points in coords", _POINT, warmup=1),
    Benchmark(
        "point-add-mixed", "One addition of an affine point to one in coords", _POINT, warmup=1
    ),
    Benchmark("point-double", "One doubling of a point in coords", _POINT, warmup=1),
    Benchmark(
        "kp",
        "One multiple of the base point, with precomputation and the return to affine coordinates",
        (*_GROUP, "scalar"),
    ),
    Benchmark(
        "ecdh",
        "One party's key exchange: two scalar multiplications, a compression and a decompression",
        _GROUP,
    ),
    Benchmark(
        "ecdsa-sign",
        "Hashing 128 bytes, one scalar multiplication, and the arithmetic modulo the order",
        (*_GROUP, "hash"),
    ),
    Benchmark(
        "ecdsa-verify",
        "Hashing 128 bytes, the arithmetic modulo the order, two scalar multiplications, a sum",
        (*_GROUP, "hash"),
    ),
    Benchmark(
        "elgamal-encrypt",
        "Two scalar multiplications, one addition and two compressions",
        _GROUP,
    ),
    Benchmark(
        "elgamal-decrypt",
        "Two decompressions, one scalar multiplication and one subtraction",
        _GROUP,
    ),
    Benchmark(
        "hecc-kp",
        "One multiple of a divisor on a genus-2 curve, with the return to affine coordinates",
        (*_GROUP, "scalar"),
    ),
)


def benchmarks(
    accelerators: Mapping[str, AccelVariant], standard: tuple[str, ...] = ()
) -> Mapping[str, Benchmark]:
    """The suite, with these values of `accel` beside `none`."""
    return {
        one.name: replace(one, accelerators=accelerators, standard=standard) for one in _BENCHMARKS
    }
