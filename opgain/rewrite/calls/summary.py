"""What a pure function computes: words that come out, as terms over words that go in."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from opgain.rewrite.calls.outline import Function
from opgain.rewrite.calls.probes import PORTS_EACH, RESULT
from opgain.rewrite.proof.execution import Memory, Run, Word, port
from opgain.rewrite.proof.image import Image
from opgain.rewrite.proof.terms import Term, cone, const, signed, variable
from opgain.rewrite.proof.verbs import UnsupportedError

_MOST_STEPS = 20_000
_TYPICAL = 0x9E3779B9


class Spot(NamedTuple):
    """A word of a parameter's value, of what a parameter points to, or of the result."""

    parameter: int | None
    word: int


@dataclass(frozen=True)
class Summary:
    inputs: dict[Spot, Term]
    outputs: dict[Spot, Term]
    apart: list[tuple[Spot, Spot]]
    """It holds only where the two of each pair are not the same word of memory."""
    steps: int
    """The instructions that it runs with typical operands."""


def summarise(image: Image, function: Function) -> Summary | None:
    """None unless it touches nothing but its stack, constants, and a few words by its pointers."""
    parameters = function.parameters or ()
    ports: dict[int, Term] = {}
    pointers: dict[Term | None, int] = {}
    for index, parameter in enumerate(parameters):
        for half in range(2):
            name = f"parameter {index}.{half}"
            ports[PORTS_EACH * index + half] = variable(name, zeros=3 * parameter.is_pointer)
        if parameter.is_pointer:
            pointers[ports[PORTS_EACH * index]] = index
    bases = [pointer for pointer in pointers if pointer]
    typical = {n: one if one in bases else const(_TYPICAL * (n + 1)) for n, one in ports.items()}
    run, trial = Run(image, _MOST_STEPS), Run(image, _MOST_STEPS)
    try:
        trial.call(image.probes[function.name], Memory(image, typical, bases))
        memory = run.call(image.probes[function.name], Memory(image, ports, bases))
    except UnsupportedError:
        return None

    def size(first_port: int) -> int:
        return int(memory.word(port(first_port + 2)).value)

    def spot(word: Word) -> Spot:
        return Spot(pointers[word[0]], signed(word[1]) // 4)

    if size(RESULT) > 8 or any(size(PORTS_EACH * index) < 4 for index in pointers.values()):
        return None
    stored = [word for word in memory.touched if word in memory.words]
    places = {Spot(None, half): port(RESULT + half) for half in range((size(RESULT) + 3) // 4)}
    places |= {spot(word): word for word in stored}
    outputs = dict(zip(places, run.results(memory, list(places.values())), strict=True))
    inputs = {
        Spot(index, half): memory.word(port(PORTS_EACH * index + half))
        for index, parameter in enumerate(parameters)
        for half in range(0 if parameter.is_pointer else (size(PORTS_EACH * index) + 3) // 4)
    }
    inputs |= {spot(word): first for word, first in memory.touched.items()}
    used = set(cone(outputs.values()))
    apart = [
        (spot(one), spot(other))
        for one, other in combinations(memory.touched, 2)
        if one[0] is not other[0] and (one in stored or other in stored)
    ]
    inputs = {at: term for at, term in inputs.items() if not used.isdisjoint(variables_of(term))}
    return Summary(inputs, outputs, apart, trial.steps)


def variables_of(term: Term) -> list[Term]:
    return [one for one in cone([term]) if one.op == "variable"]
