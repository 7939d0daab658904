"""Formula programs: the point formulas that coprocessors run, as small text files."""

from opgain.formula.operations import Operation, evaluate, flatten
from opgain.formula.parser import load_formulas, parse_formulas, shipped_formulas
from opgain.formula.syntax import ONE, ZERO, Formula

__all__ = [
    "ONE",
    "ZERO",
    "Formula",
    "Operation",
    "evaluate",
    "flatten",
    "load_formulas",
    "parse_formulas",
    "shipped_formulas",
]
