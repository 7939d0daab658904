"""An extension's instruction in two forms: as it really runs, and as terms."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from opgain.plugins.model import MAX_IMMEDIATES, MAX_SOURCES, Extension, Instruction
from opgain.rewrite.proof.samples import Samples, Values, numbers_in
from opgain.rewrite.proof.terms import (
    WORD,
    Term,
    cone,
    const,
    output_of,
    rebuilt,
    substituted,
    variable,
)
from opgain.rewrite.proof.verbs import UnsupportedError

if TYPE_CHECKING:
    from opgain._simulator import Decoder

_CHECKS = 4096
_MOST_NUMBERS = 64
_NUMBER = re.compile(r"(?:\b0x|'s?h)([\da-f_]+)|(?:\b|'s?d)(\d{3,10})", re.IGNORECASE)


class Translation(Protocol):
    def outputs(self, instruction: Instruction, inputs: Sequence[Term]) -> list[Term]: ...


class Meaning:
    """It has ten inputs: four sources, four immediates, and two loaded words. Its outputs are two
    results and two stored words."""

    def __init__(
        self,
        extension: Extension,
        instruction: Instruction,
        decoder: "Decoder",
        translation: Translation,
    ) -> None:
        self.instruction = instruction
        self._extension, self._decoder, self._translation = extension, decoder, translation
        self._forms: dict[tuple[Term, ...], list[Term] | None] = {}

    def __repr__(self) -> str:
        return self.instruction.mnemonic

    def applied(
        self, sources: Sequence[Term], immediates: Sequence[int], loaded: Sequence[Term] = ()
    ) -> list[Term]:
        """Its outputs, as terms that stand for the real meaning."""
        inputs = self.inputs(sources, immediates, loaded)
        return [output_of(self, index, WORD, inputs) for index in range(4)]

    def inputs(
        self, sources: Sequence[Term], immediates: Sequence[int], loaded: Sequence[Term] = ()
    ) -> list[Term]:
        widths = self.instruction.immediates.values()
        fields = [const(value % 2**bits) for value, bits in zip(immediates, widths, strict=True)]
        groups = ((sources, MAX_SOURCES), (fields, MAX_IMMEDIATES), (loaded, 2))
        return [one for group, size in groups for one in (*group, *[const(0)] * size)[:size]]

    def run(self, inputs: Sequence[Values]) -> Values:
        rows = np.stack(inputs, axis=1).astype(np.uint32).tobytes()
        found = np.frombuffer(self._decoder.call(self.instruction.mnemonic, rows), np.uint32)
        *outputs, failed = found.reshape(-1, 5).T
        # Operands that would end the run must not seem to give the right answer.
        return (np.array(outputs) ^ failed * np.uint32(0x5A5A5A5B)).astype(np.uint64)

    @cached_property
    def numbers(self) -> list[int]:
        """Those in its source. They may single out operands in code that only the host compiles."""
        files = (*self._extension.sources, *self._extension.verilog)
        found = _NUMBER.findall("\n".join(path.read_text(errors="replace") for path in files))
        numbers = {
            int(f"0{digits}".replace("_", ""), 16) or int(plain or 0) for digits, plain in found
        }
        return sorted(numbers)[-_MOST_NUMBERS:]

    def written_out(self, output: int, inputs: Sequence[Term]) -> Term | None:
        """None if it has no terms, or if they are not what really runs."""
        immediates = tuple(inputs[MAX_SOURCES:-2])
        free = self._free(immediates)
        if immediates not in self._forms:
            self._forms[immediates] = self._checked(free)
        if (form := self._forms[immediates]) is None:
            return None
        given = {one: value for one, value in zip(free, inputs, strict=True) if not one.is_constant}
        return substituted([form[output]], given)[0]

    def _free(self, immediates: Sequence[Term]) -> list[Term]:
        memory, count = self.instruction.memory, len(self.instruction.sources)
        loaded = (1 << 8 * memory.bytes) - 1 if memory and not memory.stores else 0
        masks = [*[2**WORD - 1] * count, *[0] * (MAX_SOURCES - count), loaded, loaded >> WORD]
        free = [variable(f"operand {n}", zeros=~mask % 2**WORD) for n, mask in enumerate(masks)]
        return [*free[:MAX_SOURCES], *immediates, *free[MAX_SOURCES:]]

    def _checked(self, inputs: Sequence[Term]) -> list[Term] | None:
        try:
            form = self._translation.outputs(self.instruction, inputs)
        except UnsupportedError:
            return None
        samples = Samples(_CHECKS, {*self.numbers, *numbers_in(form)})
        real = self.run([samples.of(one) for one in inputs])
        memory = self.instruction.memory
        masks = [2**WORD - 1] * len(self.instruction.results) + [0, 0]
        stored = (1 << 8 * memory.bytes) - 1 if memory and memory.stores else 0
        masks[2:] = stored % 2**WORD, stored >> WORD
        differences = (
            (samples.of(term) ^ values) & np.uint64(mask)
            for term, values, mask in zip(form, real, masks, strict=True)
        )
        return None if any(map(np.any, differences)) else form


def without_meanings(roots: Sequence[Term]) -> list[Term] | None:
    """With each instruction written out, if all can be."""
    new: dict[Term, Term] = {}
    for term in cone(roots):
        args = [new[arg] for arg in term.args]
        if term.op != "meaning":
            new[term] = rebuilt(term, args)
        elif found := term.value[0].written_out(term.value[1], args):
            new[term] = found
        else:
            return None
    return [new[root] for root in roots]
