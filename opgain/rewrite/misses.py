"""Why nothing matched: the part of a program that came nearest to an instruction."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opgain.rewrite.cuts import Cut
from opgain.rewrite.expressions import SHIFTS
from opgain.rewrite.formulas import formula_of
from opgain.rewrite.graph import Block
from opgain.rewrite.matching import Finder, question_of
from opgain.rewrite.steps import Step

# From the furthest to the nearest. A miss by behaviour ranks by its share of right results.
ONE_SHIFT, NOT_CHEAPER, NO_REGISTERS, REFUTED = 1, 2, 3, 4
_MOST_SHAPES = 20_000
_MOST_VARIED = 1_000


class Miss(NamedTuple):
    rank: float
    steps: int
    """That it would replace. Of two misses of one rank, the larger tells more."""
    sentence: str


def where(block: Block, step: Step) -> str:
    return block.function.name + (f" ({step.source})" if step.source else "")


def behavioural_misses(blocks: Iterable[Block], finder: Finder) -> Iterator[Miss]:
    seen: set[object] = set()
    matcher, varied = finder.repertoire.matcher, 0
    names = [output.mnemonic for output in matcher.outputs]
    for block in blocks:
        for cut in finder.cuts(block):
            (root,), (formula, leaves) = cut.roots, formula_of(cut)
            if len(cut.cone) < 2 or formula in seen or root.maker is None:
                continue
            if len(seen) == _MOST_SHAPES:
                return
            seen.add(formula)
            place = f"in {where(block, root.maker.step)}, {len(cut.cone)} instructions"
            output, share = matcher.nearest(question_of(formula.nodes, leaves, root))
            if share:
                rarely = (
                    f"for {share:.0%} of random operands" if share < 1 else "but for corner cases"
                )
                sentence = f"{place} give the result of {names[output]} {rarely}"
                yield Miss(share, len(cut.cone), sentence)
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
