"""Asks Z3 whether two terms are equal."""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from opgain.base.errors import InputError
from opgain.rewrite.proof.terms import Term, cone
from opgain.toolchain.cache import BuildCache, digest

EFFORT = 2_000_000
"""In Z3's own count of its steps, which no load on the host changes. It is about a second."""
_TACTIC = "(then simplify solve-eqs (using-params simplify :som true) qfbv)"


@cache
def solver_version() -> str:
    import importlib.metadata  # slow to import

    try:
        if find_spec("z3"):
            return f"Z3 {importlib.metadata.version('z3-solver')}"
    except (ImportError, ValueError):
        pass
    raise InputError(
        "Z3, which proves what rewrite and propose put in, is missing, so that is only tested; "
        f"run: {sys.executable} -m pip install 'opgain[solver]'"
    )


def installed_solver() -> str | None:
    try:
        return solver_version()
    except InputError:
        return None


def are_equal(a: Term, b: Term, answers: BuildCache) -> bool | None:
    """None if Z3 gives up. It takes each unknown function's value for a variable."""
    text = _question(a, b)

    def ask(scratch: Path) -> list[Path]:
        import z3  # slow to import

        # In a context of its own, the answer does not depend on what was asked before.
        context = z3.Context()
        answer = z3.Z3_eval_smtlib2_string(context.ref(), text)
        (scratch / "product").write_text(answer.strip())
        return []

    answer = answers.product(digest(solver_version(), text), ask)
    return {b"unsat": True, b"sat": False}.get(answer)


def _question(a: Term, b: Term) -> str:
    names: dict[Term, str] = {}
    declared, bound = [], []
    for term in cone([a, b], lambda term: term.op == "unknown"):
        if term.is_constant:
            names[term] = _number(term.value, term.width)
            continue
        name = names[term] = f"t{len(names)}"
        if term.op in ("variable", "unknown"):
            declared.append(f"(declare-const free_{name} (_ BitVec {term.width}))")
            most, ones = _number(term.most, term.width), _number(term.ones, term.width)
            value = f"(bvor (bvand free_{name} {most}) {ones})"
        else:
            is_sum = term.op in ("add", "sub")
            args = [_addend(arg, names) if is_sum else names[arg] for arg in term.args]
            value = _expression(term, args)
        bound.append(f"(let (({name} {value}))")
    claim = f"(assert {' '.join(bound)} (distinct {names[a]} {names[b]}){')' * len(bound)})"
    limit = f"(set-option :reproducible-resource-limit {EFFORT})"
    return "\n".join([limit, *declared, claim, f"(check-sat-using {_TACTIC})"])


def _addend(term: Term, names: dict[Term, str]) -> str:
    """Z3 regroups a sum only if its shifts are written as products."""
    if term.op == "shl" and term.args[1].is_constant:
        return f"(bvmul {names[term.args[0]]} {_number(1 << term.args[1].value, term.width)})"
    return names[term]


def _number(value: int, width: int) -> str:
    return f"(_ bv{value} {width})"


def _expression(term: Term, args: list[str]) -> str:
    op, grown = term.op, term.width - term.args[0].width
    if op == "resize":
        kind = f"zero_extend {grown}" if grown > 0 else f"extract {term.width - 1} 0"
        return f"((_ {kind}) {args[0]})"
    if op == "choose":
        return f"(ite (= {args[0]} #b1) {args[1]} {args[2]})"
    if op == "table":
        entries = [_number(value, term.width) for value in term.value]
        for bit in range(term.args[0].width):
            test = f"(= ((_ extract {bit} {bit}) {args[0]}) #b1)"
            pairs = zip(entries[::2], entries[1::2], strict=True)
            entries = [low if low == high else f"(ite {test} {high} {low})" for low, high in pairs]
        return entries[0]
    if op in ("eq", "ult"):
        return f"(ite ({'=' if op == 'eq' else 'bvult'} {args[0]} {args[1]}) #b1 #b0)"
    return f"(bv{op} {args[0]} {args[1]})"
