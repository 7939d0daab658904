"""Proves a long block in short steps.

A solver cannot follow sixteen rounds of a hash. But simulation shows which inner values of the
old and the new code may be equal. Each such pair is proved from the nearest values that both share,
and then made one, so that all which follows from it is the same term in both.
"""

from collections.abc import Iterator, Sequence
from enum import Enum

from opgain.rewrite.proof.judge import Finding, Judge
from opgain.rewrite.proof.samples import Samples
from opgain.rewrite.proof.terms import Term, binary, cone, rebuilt, substituted, variable

_DEPTHS = (2, 3, 8)
"""By how much the shared values are opened up, each time that a pair differs without them."""
_MOST_FAILED_PROOFS = 2
"""All that follows from a refuted value is as hard to prove, and each attempt takes a second."""
_MOST_TWINS = 3
_FREE = ("variable", "unknown")


class Verdict(Enum):
    PROVED = "proved"
    TESTED = "only tested"
    REFUTED = "refuted"


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PROVED)


class Sweep:
    def __init__(self, judge: Judge, samples: Samples, old: Sequence[Term]) -> None:
        self._judge, self._samples = judge, samples
        self._old = dict.fromkeys(cone(old))
        self._failed_proofs = 0
        self._verdicts: dict[tuple[Term, Term], Verdict] = {}

    def compare(self, pairs: Sequence[tuple[Term, Term]]) -> Verdict:
        """The first of each pair is among the old terms."""
        if any(self._samples.differing(*pair) for pair in pairs):
            return Verdict.REFUTED
        twins: dict[tuple[int, bytes], list[Term]] = {}
        for term in reversed(self._old):  # of two that are equal, the later is used further on
            twins.setdefault(self._signature(term), []).append(term)
        verdicts, new = [], dict[Term, Term]()
        for term in cone((second for _, second in pairs), self._old.__contains__):
            if term in self._old:
                new[term] = term
                continue
            new[term] = rebuilt(term, [new[arg] for arg in term.args])
            values = self._samples.of(term)
            if new[term] not in self._old and values.min() != values.max():
                verdict, new[term] = self._joined(new[term], twins.get(self._signature(term), ()))
                verdicts.append(verdict)
        return worst(verdicts + [self._equal(first, new[second]) for first, second in pairs])

    def _joined(self, term: Term, twins: Sequence[Term]) -> tuple[Verdict, Term]:
        """The old term that it equals, or else itself."""
        best = Verdict.PROVED, term
        for twin in twins[:_MOST_TWINS]:
            verdict = self._equal(twin, term)
            if verdict is Verdict.PROVED:
                return verdict, twin
            if verdict is Verdict.TESTED and best[1] is term:
                best = verdict, twin
        return best

    def _signature(self, term: Term) -> tuple[int, bytes]:
        return term.width, self._samples.of(term).tobytes()

    def _equal(self, old: Term, new: Term) -> Verdict:
        if old is new:
            return Verdict.PROVED
        if (old, new) not in self._verdicts:
            if old.op == new.op == "unknown" and old.value == new.value:
                verdict = worst(list(map(self._equal, old.args, new.args)))
            else:
                verdict = self._judged(old, new)
            self._verdicts[old, new] = verdict
        return self._verdicts[old, new]

    def _judged(self, old: Term, new: Term) -> Verdict:
        """Once they have differed in a rare case, only a proof shows that it cannot arise here."""
        needs_proof = False
        for leaves in self._cuts(old, new) if self._failed_proofs < _MOST_FAILED_PROOFS else ():
            finding = self._judge.compare(*_abstracted(old, new, leaves))
            if finding is Finding.EQUAL:
                return Verdict.PROVED
            if finding is Finding.UNDECIDED:
                self._failed_proofs += needs_proof
                return Verdict.REFUTED if needs_proof else Verdict.TESTED
            needs_proof |= finding is Finding.RARELY_UNEQUAL
        return Verdict.REFUTED

    def _cuts(self, old: Term, new: Term) -> Iterator[list[Term]]:
        """Sets of terms to take for variables, each further back than the last."""
        below_old = set(cone([old]))

        def is_leaf(term: Term) -> bool:
            return term.op in _FREE or term in self._old

        leaves = [term for term in cone([new], is_leaf) if is_leaf(term) and not term.is_constant]

        def stays(term: Term) -> bool:
            """Folding may have taken an operand out of the old term, or out of a part of it."""
            return term in below_old and not (
                term.op in ("add", "xor") and term.args[1].is_constant
            )

        for _ in range(2):
            leaves = [one for term in leaves for one in ([term] if stays(term) else _opened(term))]
        yield leaves
        for depth in _DEPTHS:
            for _ in range(depth):
                leaves = list(dict.fromkeys(one for term in leaves for one in _opened(term)))
            yield leaves


def _opened(term: Term) -> list[Term]:
    return [term] if term.op in _FREE else [arg for arg in term.args if not arg.is_constant]


def _abstracted(old: Term, new: Term, leaves: Sequence[Term]) -> tuple[Term, Term]:
    """With variables for the leaves, and for whatever in the old term depends on none of them.

    The variables are numbered as they are met, so that one shape is one question wherever it is.
    """
    cut = set(leaves)

    def ends(term: Term) -> bool:
        return term in cut or term.op in _FREE

    linked = set(cone([new], ends))
    for term in cone([old], ends):
        if term in cut or (not ends(term) and any(a in linked for a in _opened(term))):
            linked.add(term)
    if old in linked:
        cut.update(term for term in cone([old], ends) if term not in linked)
    found = (term for term in cone([new, old], ends) if ends(term) and not term.is_constant)
    first, second = substituted([old, new], {t: _like(t, f"v{n}") for n, t in enumerate(found)})
    return first, second


def _like(term: Term, name: str) -> Term:
    """A variable of which as much is known."""
    if term.op == "ashr" and term.args[1].is_constant and not (term.zeros | term.ones):
        return binary("ashr", variable(name, term.width), term.args[1])
    return variable(name, term.width, term.zeros, term.ones)
