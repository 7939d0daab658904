"""Accelerators that replace the word multiply of generic code."""

from collections.abc import Collection
from dataclasses import dataclass

from opgain.errors import ImpossibleError
from opgain.job import Machine
from opgain.workloads.build import Build
from opgain.workloads.case import Case


@dataclass(frozen=True)
class WordMultiply:
    source: str
    """Defines `word_mul` and `word_mac`, and includes field/word_products.h."""

    def unused(self, case: Case) -> Collection[str]:
        if case.text("mul").startswith("comb"):
            raise ImpossibleError(
                f"mul={case.text('mul')} uses no word multiply for accel={case.text('accel')} to "
                "replace; choose karatsuba, schoolbook or montgomery, or accel=none."
            )
        return ()

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        return build.with_parts(word_mul=(self.source,))


MULGF = WordMultiply("field/word_mulgf.c")
MACGF = WordMultiply("field/word_macgf.c")
