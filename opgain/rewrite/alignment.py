"""Keeps the code after a rewritten block aligned as it was.

A branch to a long instruction that straddles two words stalls fetch. Were all later code to move
by half a word, that would hide a small gain, or pass for one.
"""

from collections.abc import Sequence

from opgain.rewrite.checking import Code
from opgain.rewrite.placing import Plan
from opgain.rewrite.steps import Listing, Step
from opgain.rewrite.writing import Draft, step_of


def keep_alignment(
    listing: Listing, plans: Sequence[Plan], codes: Sequence[Code], draft: Draft
) -> None:
    """Writes a short instruction in its long form wherever that makes up the difference."""
    dialect = listing.dialect
    items = iter(zip(codes, draft.spans, strict=True))
    rewritten = {plan.block.steps[0]: plan for plan in plans}

    def widen(line: int, step: Step | None, code: Code) -> bool:
        is_short = code is not None and len(code) == 1 and code[0].size < dialect.code_alignment
        if not is_short or (step is not None and (step.arms or step.by_hand)):
            return False
        wide = dialect.widened(draft.lines[line].partition(dialect.comment)[0].strip())
        if wide is not None:
            draft.lines[line] = f"\t{wide}"
        return wide is not None

    for function in listing.functions:
        owed = 0
        for step in function.steps:
            if (plan := rewritten.get(step)) is not None:
                new = [(step_of(item), *next(items)) for item in plan.items]
                kept = {one for one, _, _ in new if one is not None and one.arms}
                owed += sum(one.size for one in plan.block.steps if one not in kept)
                owed -= sum(it.size for one, code, _ in new if one not in kept for it in code or ())
                owed %= dialect.code_alignment
                if owed and any(widen(span[0], one, code) for one, code, span in reversed(new)):
                    owed = 0
            elif owed and step.number in draft.moved:
                owed *= not widen(draft.moved[step.number], step, step.code)
