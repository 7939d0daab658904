"""What a driver may replace in the suite. docs/benchmarks.md gives the rules."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from opgain.accelerators.driver import DriverSource
from opgain.base.errors import ImpossibleError, InputError
from opgain.base.wording import listed
from opgain.curves.suite.build import FIELD_PARTS, Build
from opgain.curves.suite.case import Case, TunedArithmetic

_SETUP = "driver_setup"
# Each has a part of its own name, and may make a parameter pointless.
_FIELD_FUNCTIONS = {
    "gf_add": (),
    "gf_mul": ("mul",),
    "gf_sqr": ("sqr",),
    "gf_reduce": (),
    "gf_inv": ("inv",),
}
# For each family of curves, the function that multiplies and the part that holds it.
_SCALAR_FUNCTIONS = {
    "weierstrass": ("ec_mul", "ec_mul"),
    "edwards": ("edwards_mul", "edwards_mul"),
    "hessian": ("hessian_mul", "hessian_mul"),
    "composite": ("composite_mul", "composite_mul"),
    "genus2": ("g2_mul", "genus2_mul"),
}
_ALWAYS_INLINE = "inline __attribute__((always_inline, unused)) "


class Hook:
    """One driver in one kind of place."""

    functions: ClassVar[tuple[str, ...]]
    """It must define at least one of these."""
    inlined: ClassVar[Mapping[str, str]] = {}
    """The declarations of those that the library includes."""

    def __init__(self, accel: str, sources: Sequence[DriverSource], is_instruction: bool) -> None:
        self.accel = accel
        self.sources = sources
        self.is_instruction = is_instruction

    @property
    def multiplies_fast(self) -> bool:
        return False

    def defining(self, function: str) -> DriverSource | None:
        return next((source for source in self.sources if function in source.functions), None)

    def unused(self, case: Case) -> Collection[str]:
        """The parameters that it overrides. Raises ImpossibleError if it cannot serve the case."""
        raise NotImplementedError

    def tuned(self) -> TunedArithmetic | None:
        return None

    def adapt(self, build: Build, case: Case) -> Build:
        raise NotImplementedError

    def _linked(
        self, build: Build, replacing: Mapping[str, DriverSource], files: Mapping[DriverSource, str]
    ) -> Build:
        """`replacing` has a source for each part, and `files` all that are to be compiled."""
        parts = {part: [files[source]] for part, source in replacing.items()}
        rest = [
            file
            for source, file in files.items()
            if source not in replacing.values() or _SETUP in source.functions
        ]
        if any(_SETUP in source.functions for source in files):
            of_others = (one for one in build.parts["driver"] if one not in FIELD_PARTS["driver"])
            parts["driver"] = [*of_others, *rest]
        elif rest:
            parts["driver"] = [*build.parts["driver"], *rest]
        return build.with_parts(**parts)


def _files(sources: Sequence[DriverSource]) -> dict[DriverSource, str]:
    return {source: str(source.file) for source in sources}


class WordMultiply(Hook):
    """The library's loops include the driver, so that an instruction is inlined into them."""

    functions = ("word_mul",)
    inlined: ClassVar[Mapping[str, str]] = {
        "word_mul": "uint64_t word_mul(uint32_t, uint32_t)",
        "word_mac": "uint64_t word_mac(uint64_t, uint32_t, uint32_t)",
    }

    @property
    def multiplies_fast(self) -> bool:
        return self.is_instruction

    def defining(self, function: str) -> DriverSource | None:
        source = super().defining(function)
        if source and source.path.suffix != ".c":
            raise InputError(
                f"{source.path}: {function} must be in C, to be inlined; it may call this."
            )
        return source

    @property
    def _source(self) -> DriverSource:
        source = self.defining("word_mul")
        assert source is not None
        return source

    def unused(self, case: Case) -> Collection[str]:
        if case.text("mul").startswith("comb"):
            raise ImpossibleError(
                f"mul={case.text('mul')} uses no word multiply for accel={self.accel} to "
                "replace; choose karatsuba, schoolbook or montgomery, or accel=none."
            )
        return ()

    def tuned(self) -> TunedArithmetic:
        if _SETUP in self._source.functions:  # it may keep state, so there must be one copy of it
            return TunedArithmetic("TUNED_LIBRARY")
        driver = self._included(_ALWAYS_INLINE)
        if not self.is_instruction:
            return TunedArithmetic("TUNED_DEVICE", driver)
        accumulates = "word_mac" in self._source.functions
        return TunedArithmetic("TUNED_MAC" if accumulates else "TUNED_MUL", driver)

    def adapt(self, build: Build, case: Case) -> Build:
        source = self._source
        text = self._included("")
        if "word_mac" not in source.functions:
            text += "#define WORD_MAC_FROM_MUL\n"
        files = _files(self.sources)
        files[source] = str(source.compiled_as(text + '#include "field/word_products.h"\n'))
        return self._linked(build, {"word_mul": source}, files)

    def _included(self, attributes: str) -> str:
        """The declarations make the driver's definitions static, however those are written."""
        defined = (text for name, text in self.inlined.items() if name in self._source.functions)
        declared = "".join(f"static {attributes}{text};\n" for text in defined)
        return f"#include <stdint.h>\n{declared}{self._source.included}"


class _FieldHook(Hook):
    """Beside the function that it must define, the driver may define any other of the five."""

    @property
    def multiplies_fast(self) -> bool:
        return self.is_instruction and self.defining("gf_mul") is not None

    def unused(self, case: Case) -> Collection[str]:
        return [name for function in self._replacing() for name in _FIELD_FUNCTIONS[function]]

    def tuned(self) -> TunedArithmetic:
        multiplier = "TUNED_DRIVER" if self.defining("gf_mul") else "TUNED_COMB"
        squares = "#define TUNED_DRIVER_SQUARES\n" if self.defining("gf_sqr") else ""
        inverts = "#define TUNED_DRIVER_INVERTS\n" if self.defining("gf_inv") else ""
        return TunedArithmetic(multiplier, squares + inverts)

    def adapt(self, build: Build, case: Case) -> Build:
        return self._linked(build, self._replacing(), _files(self.sources))

    def _replacing(self) -> dict[str, DriverSource]:
        return {name: source for name in _FIELD_FUNCTIONS if (source := self.defining(name))}


class FieldMultiply(_FieldHook):
    functions = ("gf_mul",)


class FieldSquare(_FieldHook):
    functions = ("gf_sqr",)


class ScalarMultiply(Hook):
    """It serves the families whose function it defines."""

    functions = tuple(function for function, _ in _SCALAR_FUNCTIONS.values())

    def unused(self, case: Case) -> Collection[str]:
        if case.benchmark.startswith(("field-", "point-")):
            raise ImpossibleError(
                f"accel={self.accel} does only whole scalar multiplications, and {case.benchmark} "
                "has none; choose kp, hecc-kp or a protocol, or another accel."
            )
        served = [
            name for name, (function, _) in _SCALAR_FUNCTIONS.items() if self.defining(function)
        ]
        if case.family not in served:
            raise ImpossibleError(
                f"accel={self.accel} cannot work on {case.curve.name}, a curve of the family "
                f"{case.family}; it serves {listed(served, 'and')} curves."
            )
        return "method", "coords", "window"

    def adapt(self, build: Build, case: Case) -> Build:
        function, part = _SCALAR_FUNCTIONS[case.family]
        own = self.defining(function)
        assert own is not None
        # Another family's file would need code that this program lacks.
        sources = [
            one for one in self.sources if one is own or one.functions.isdisjoint(self.functions)
        ]
        return self._linked(build, {part: own}, _files(sources))


HOOKS: Mapping[str, type[Hook]] = {
    "word-multiply": WordMultiply,
    "field-multiply": FieldMultiply,
    "field-square": FieldSquare,
    "scalar-multiply": ScalarMultiply,
}
