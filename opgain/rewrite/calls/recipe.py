"""Looks for instructions that give a function's results, alone or joined by exclusive ors."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice, product
from math import prod
from typing import NamedTuple

import numpy as np

from opgain.rewrite.calls.summary import Spot, Summary, variables_of
from opgain.rewrite.proof.meaning import Meaning
from opgain.rewrite.proof.samples import Samples, Values
from opgain.rewrite.proof.terms import Term, const

_SAMPLES = 64
_MASKS = (0xFF, 0xFFFF, 0xFFFF_FFFF)
_MOST_INPUTS = 8
_MOST_USES = 8
_MOST_TRIALS = 1024
"""Of one instruction, over its operands and its immediates."""


class Call(NamedTuple):
    mnemonic: str
    sources: tuple[int | None, ...]
    """The number of an input, or None for zero."""
    immediates: tuple[int, ...]


class Part(NamedTuple):
    """A result of a call, or with no call, an input."""

    call: Call | None
    number: int


class Recipe(NamedTuple):
    inputs: list[tuple[Spot, int]]
    """Each with the mask of its bits that count."""
    outputs: list[tuple[Spot, int, list[Part]]]
    """Each is the exclusive or of its parts, under a mask."""
    apart: list[tuple[Spot, Spot]]

    @property
    def calls(self) -> list[Call]:
        parts = (part for _, _, parts in self.outputs for part in parts)
        return list(dict.fromkeys(part.call for part in parts if part.call))

    @property
    def joins(self) -> int:
        return sum(max(len(parts) - 1, 0) for _, _, parts in self.outputs)


class Search:
    def __init__(self, summary: Summary, meanings: Mapping[str, Meaning]) -> None:
        self._summary, self._meanings = summary, meanings
        self._samples = Samples(_SAMPLES)
        self._inputs = [(at, self._input_mask(term)) for at, term in summary.inputs.items()]
        self._operands = [summary.inputs[at] & mask for at, mask in self._inputs]
        self._plain_parts = {
            Part(None, number): _vector(self._samples.of(operand))
            for number, operand in enumerate(self._operands)
        }
        self._wanted: list[tuple[Spot, int, int, int]] = []
        """Each output with its mask, and as vectors that mask and its values."""
        for at, term in summary.outputs.items():
            values = self._samples.of(term)
            mask = next(mask for mask in _MASKS if values.max() <= mask)
            self._wanted.append((at, mask, _vector(np.full(_SAMPLES, mask)), _vector(values)))

    def recipes(self) -> list[Recipe]:
        """Those that fit the samples. They are yet to be proved."""
        if not (0 < len(self._inputs) <= _MOST_INPUTS and self._summary.outputs):
            return []
        calls = [call for meaning in self._meanings.values() for call in self._calls(meaning)]
        plain = [call for call in calls if len(call.sources) <= 2 and not call.immediates]
        found = (self._solved(choice) for choice in (*([call] for call in calls), plain))
        return [recipe for recipe in found if recipe and 0 < len(recipe.calls) <= _MOST_USES]

    def terms(self, recipe: Recipe) -> list[Term]:
        return [
            reduce(Term.__xor__, map(self._term, parts), const(0)) & mask
            for _, mask, parts in recipe.outputs
        ]

    def _input_mask(self, operand: Term) -> int:
        """A product of halfwords, say, ignores the upper half."""
        outputs = self._summary.outputs.values()
        needed = _MASKS[-1]
        for mask in reversed(_MASKS[:-1]):
            trial = Samples(_SAMPLES)
            trial.values |= {v: trial.of(v) & np.uint64(mask) for v in variables_of(operand)}
            if not all(np.array_equal(trial.of(one), self._samples.of(one)) for one in outputs):
                break
            needed = mask
        return needed

    def _calls(self, meaning: Meaning) -> Iterator[Call]:
        instruction = meaning.instruction
        operands: list[int | None] = list(range(len(self._inputs)))
        # An accumulator may start as zero.
        sources = [operands + [None] * (one in instruction.results) for one in instruction.sources]
        immediates = [
            range(-(2**bits) // 2, 2**bits // 2) if name in instruction.signed else range(2**bits)
            for name, bits in instruction.immediates.items()
        ]
        if prod(map(len, immediates)) <= _MOST_TRIALS // 4:
            choices = product(product(*sources), product(*immediates))
            yield from (Call(instruction.mnemonic, *one) for one in islice(choices, _MOST_TRIALS))

    def _sources(self, call: Call) -> list[Term]:
        return [const(0) if number is None else self._operands[number] for number in call.sources]

    def _term(self, part: Part) -> Term:
        if (call := part.call) is None:
            return self._operands[part.number]
        meaning = self._meanings[call.mnemonic]
        return meaning.applied(self._sources(call), call.immediates)[part.number]

    def _solved(self, calls: Sequence[Call]) -> Recipe | None:
        """By Gaussian elimination over GF(2)."""
        parts = dict(self._plain_parts)
        for call in calls:
            meaning = self._meanings[call.mnemonic]
            inputs = meaning.inputs(self._sources(call), call.immediates)
            results = meaning.run([self._samples.of(one) for one in inputs])
            for number in range(len(meaning.instruction.results)):
                parts[Part(call, number)] = _vector(results[number])
        outputs = []
        for at, mask, masks, wanted in self._wanted:
            basis: list[tuple[int, int]] = []  # each vector, with the parts that it is made of
            for index, whole in enumerate([*parts.values(), wanted]):
                vector, made_of = whole & masks, 1 << index
                for other, others_parts in basis:
                    if vector ^ other < vector:
                        vector, made_of = vector ^ other, made_of ^ others_parts
                basis.append((vector, made_of))
            if vector:
                return None
            outputs.append((at, mask, [part for n, part in enumerate(parts) if made_of >> n & 1]))
        return Recipe(self._inputs, outputs, self._summary.apart)


def _vector(values: Values) -> int:
    """All of a word's samples, as one number."""
    return int.from_bytes(values.astype(np.uint32).tobytes())
