"""Decides whether two terms are equal for all values of their variables."""

from enum import Enum, auto

from opgain.rewrite.proof import algebra, solver
from opgain.rewrite.proof.meaning import without_meanings
from opgain.rewrite.proof.samples import Samples, numbers_in
from opgain.rewrite.proof.terms import TESTS, Term, cone
from opgain.toolchain.cache import BuildCache

_SAMPLES = 4096


class Finding(Enum):
    EQUAL = auto()
    UNDECIDED = auto()
    """No test tells them apart."""
    RARELY_UNEQUAL = auto()
    """Or they may be, in a case that no test reached."""
    UNEQUAL = auto()


class Judge:
    def __init__(self, answers: BuildCache) -> None:
        self._answers = answers
        self._findings: dict[tuple[Term, Term, bool], Finding] = {}

    def compare(self, a: Term, b: Term, algebra_first: bool = False) -> Finding:
        """Without the solver, nothing but `algebra_first` finds them equal."""
        key = a, b, algebra_first
        if key not in self._findings:
            self._findings[key] = self._compared(*key)
        return self._findings[key]

    def _compared(self, a: Term, b: Term, algebra_first: bool) -> Finding:
        written = without_meanings([a, b])
        meanings = [term.value[0] for term in cone([a, b]) if term.op == "meaning"]
        numbers = numbers_in(written or [a, b]).union(*(one.numbers for one in meanings))
        samples = Samples(_SAMPLES, numbers)
        if failures := samples.differing(a, b):
            return Finding.UNEQUAL if failures > _SAMPLES // 8 else Finding.RARELY_UNEQUAL
        a, b = written or (a, b)
        equal = self._decided(a, b, algebra_first) if written else None
        if equal is None and _has_untried_case(a, b, samples):
            equal = False
        return {True: Finding.EQUAL, None: Finding.UNDECIDED, False: Finding.RARELY_UNEQUAL}[equal]

    def _decided(self, a: Term, b: Term, algebra_first: bool) -> bool | None:
        if algebra_first and (equal := algebra.are_equal(a, b)) is not None:
            return equal
        if not solver.installed_solver():
            return None
        equal = a is b or solver.are_equal(a, b, self._answers)
        return algebra.are_equal(a, b) if equal is None and not algebra_first else equal


def _has_untried_case(a: Term, b: Term, samples: Samples) -> bool:
    """Whether just one of them singles out a few values that no sample had."""
    ours, theirs = ({term for term in cone([root]) if term.op in TESTS} for root in (a, b))
    rare = ((test, _rare_outcome(test)) for test in ours ^ theirs)
    return any(outcome is not None and outcome not in samples.of(test) for test, outcome in rare)


def _rare_outcome(test: Term) -> int | None:
    """That of an equality, or of a comparison with a number near either end of the range."""
    if test.op == "eq":
        return 1
    for side, is_bound in zip(test.args, (0, 1), strict=True):
        if side.is_constant and min(side.value, side.mask - side.value) <= side.mask // _SAMPLES:
            return int(is_bound ^ side.sign.value)
    return None
