"""One benchmark on one curve, with its parameters and the inputs that they give."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from opgain.curves.suite.parameters import PARAMETERS
from opgain.model.job import Machine
from opgain.model.workload import Params

PUBLIC = "public"
"""A further parameter, for the search for leaks alone: the inputs that are those of seed 1."""
INPUTS = ("a", "b", "unreduced", "p", "q", "k", "secret", "peer", "message", "nonce")
"""Each draw's name starts with one of these."""


class Curve(Protocol):
    """Each family has its own class. Answers are cached by its hash."""

    def __hash__(self) -> int: ...

    @property
    def name(self) -> str: ...


class TunedArithmetic(NamedTuple):
    """How the files of benchmarks/tuned/ reach an accelerator."""

    multiplier: str
    """A value of their TUNED_MULTIPLIER."""
    prelude: str = ""
    """C to put before each of them."""


class Multiplier(Protocol):
    """What tuned code needs to know of the point's accelerator."""

    @property
    def multiplies_fast(self) -> bool:
        """Whether products are so cheap that formulas should avoid inversions."""

    def tuned_arithmetic(self, machine: Machine) -> TunedArithmetic | None:
        """None if it takes whole scalar multiplications."""


@dataclass(frozen=True)
class Draws:
    """Random integers that depend on a seed, a repetition and their own name alone.

    They come from SHAKE, and so are the same in every version of Python.
    """

    seed: int
    repetition: int
    public: tuple[str, ...] = ()

    def bits(self, name: str, count: int) -> int:
        seed = 1 if self.public and re.split("[ ']", name)[0] in self.public else self.seed
        label = f"{seed} {self.repetition} {name}".encode()
        stream = hashlib.shake_128(label).digest(count // 8 + 1)
        return int.from_bytes(stream, "little") % (1 << count)

    def nonzero_below(self, name: str, bound: int) -> int:
        """Uniform from 1 to bound - 1."""
        return 1 + self.bits(name, bound.bit_length() + 64) % (bound - 1)


@dataclass(frozen=True)
class Case:
    benchmark: str
    family: str
    curve: Curve
    params: Params
    accelerator: Multiplier | None = None

    def text(self, name: str) -> str:
        """A parameter's value, or its default where it does not apply."""
        value = self.params.get(name)
        return str(PARAMETERS[name].default if value is None else value)

    def integer(self, name: str) -> int:
        return int(self.text(name))

    def choice_index(self, name: str) -> int:
        """The value of the C enumeration that stands for this choice."""
        return PARAMETERS[name].choices.index(self.text(name))

    def draws(self, repetition: int = 0) -> Draws:
        """Repetition 0 is the measured one."""
        public = tuple(str(self.params.get(PUBLIC) or "").split())
        return Draws(self.integer("seed"), repetition, public)

    def multiplier(self, order: int, repetition: int = 0) -> int:
        """The k of kp: `scalar`, which may be 0 or `order` and above, or else from the seed."""
        if repetition == 0 and self.params.get("scalar") is not None:
            return int(self.text("scalar"), 16)
        return self.draws(repetition).nonzero_below("k", order)

    def without(self, names: Collection[str]) -> "Case":
        params = {name: None if name in names else value for name, value in self.params.items()}
        return replace(self, params=params)
