"""Why nothing matched: the part of a program that came nearest to an instruction."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opgain.rewrite.cuts import Cut
from opgain.rewrite.expressions import SHIFTS
from opgain.rewrite.formulas import formula_of
from opgain.rewrite.graph import Block
from opgain.rewrite.matching import Finder, question_of
from opgain.rewrite.values import Value

# From the furthest to the nearest. A miss by behaviour ranks by its share of right results.
ONE_SHIFT = NOT_CHEAPER = OFTEN_RIGHT = 1
NO_REGISTERS, REFUTED = 2, 3
WITH_A_CONSTANT = 1e-6
"""Many an instruction is a plain shift or sum, if one of its operands is zero."""
_BITS_SCALE = 33 * 64  # one right result of 64 ranks above any number of right bits
_MOST_SHAPES = 20_000
_MOST_VARIED = 1_000


class Miss(NamedTuple):
    rank: float
    steps: int
    """That it would replace. Of two misses of one rank, the larger tells more."""
    sentence: str


def source_of(block: Block, cone: Iterable[Value]) -> str:
    """The line at which a piece starts. The compiler gives some instructions none."""
    steps = sorted((one.maker.step for one in cone if one.maker), key=lambda step: step.line)
    return next((step.source for step in (*steps, *block.steps) if step.source), "")


def where(block: Block, cone: Iterable[Value]) -> str:
    source = source_of(block, cone)
    return block.function.name + (f" ({source})" if source else "")


def behavioural_misses(blocks: Iterable[Block], finder: Finder) -> Iterator[Miss]:
    seen: set[object] = set()
    matcher, varied = finder.repertoire.matcher, 0
    names = [output.mnemonic for output in matcher.outputs]
    for block in blocks:
        for cut in finder.cuts(block):
            (root,), (formula, leaves) = cut.roots, formula_of(cut)
            if len(cut.cone) < 2 or formula in seen:
                continue
            if len(seen) == _MOST_SHAPES:
                return
            seen.add(formula)
            place = f"in {where(block, cut.cone)}, {len(cut.cone)} instructions"
            output, share, bits = matcher.nearest(question_of(formula.nodes, leaves, root))
            if share:
                rarely = (
                    f"for {share:.0%} of random operands" if share < 1 else "but for corner cases"
                )
                sentence = f"{place} give the result of {names[output]} {rarely}"
                yield Miss(OFTEN_RIGHT if share > 1 / 4 else share, len(cut.cone), sentence)
            elif bits:
                alike = f"{bits} bit{'s' * (bits > 1)} of {names[output]}'s result"
                yield Miss(
                    bits / _BITS_SCALE, len(cut.cone), f"{place} give {alike}, or the opposite"
                )
            if varied < _MOST_VARIED and any(node[0] in SHIFTS for node in formula.nodes):
                varied += 1
                for output, old, new in _other_shifts(cut, finder):
                    sentence = (
                        f"{place} would be {names[output]} if they shifted by {new}, not {old}"
                    )
                    yield Miss(ONE_SHIFT, len(cut.cone), sentence)


def _other_shifts(cut: Cut, finder: Finder) -> Iterator[tuple[int, int, int]]:
    """An output that it would match, with one amount of a shift for another."""
    formula, leaves = formula_of(cut)
    nodes = formula.nodes
    amounts = {node[2] for node in nodes if node[0] in SHIFTS and nodes[node[2]][0] == "const"}
    for at in sorted(amounts):
        for amount in range(1, 32):
            other = (*nodes[:at], ("const", amount), *nodes[at + 1 :])
            hits = finder.repertoire.matcher.find(question_of(other, leaves, cut.roots[0]))
            if hits and amount != nodes[at][1]:
                yield hits[0].output, nodes[at][1], amount
                return
