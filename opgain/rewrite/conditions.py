"""Reads flags and conditional instructions as the comparisons and choices that they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from opgain.rewrite.actions import FLAGS
from opgain.rewrite.effects import TESTS, compared, holds
from opgain.rewrite.expressions import OPS, Expression, const, make, parts_of, substituted
from opgain.rewrite.steps import Step
from opgain.rewrite.values import Value

# Keys for operands that a term takes over from an earlier operation.
_COMPARED, _OTHERWISE = 1 << 8, 1 << 9


@cache
def _tests() -> Mapping[Expression, str]:
    return {holds(test): test for test in TESTS}


def _are_opposites(a: Expression | None, b: Expression | None) -> bool:
    first, second = (
        TESTS.index(_tests()[one]) if one and one in _tests() else -1 for one in (a, b)
    )
    return min(first, second) >= 0 and first ^ second == 1


def forget_overwritten(steps: Sequence[Step]) -> None:
    """After `moveq r0, #1`, a `movne r0, #2` leaves nothing of what the register held before.

    So the first need not keep it, and a constant stands in for it, which nothing will read.
    """
    targets = {target for step in steps for target in step.jumps_to}
    for index, step in enumerate(steps):
        effect = step.effect
        if effect.guard is None or step.is_barrier or step.arms or not effect.keeps:
            continue
        open_places = set(effect.keeps) if effect.writes.keys().isdisjoint(FLAGS) else set()
        for at in range(index + 1, len(steps)):
            later = steps[at]
            is_reached = later.starts_block or later.is_entry or later in targets
            if not open_places or is_reached or later.is_barrier or later.arms:
                break
            open_places -= later.effect.reads
            if _are_opposites(effect.guard, later.effect.guard):
                for place in open_places & later.effect.keeps:
                    _forget(step, place)
            open_places -= later.effect.writes.keys()
            if not later.effect.writes.keys().isdisjoint(FLAGS):
                break


def _forget(step: Step, place: int) -> None:
    effect = step.effect
    # With the very constant that it writes, the register would pass for a constant.
    filler = const(const(0) in parts_of(effect.writes[place]))
    writes = {**effect.writes, place: substituted(effect.writes[place], {place: filler})}
    step.effect = replace(effect, writes=writes, keeps=effect.keeps - {place})


def without_flags(
    step: Step, place: int, reads: Mapping[int, Value]
) -> tuple[Expression, Mapping[int, Value]]:
    """What the step writes there, with its operands. A test of flags becomes the comparison."""
    term, operands = step.effect.writes[place], dict(reads)
    makers = {value.maker for key, value in reads.items() if key in FLAGS}
    comparer = makers.pop() if len(makers) == 1 else None
    if comparer is None or comparer.step.effect.compares is None or comparer.step.relocated:
        return term, reads
    old = reads.get(place) if place in step.effect.keeps else None
    if old and old.maker and _are_opposites(old.maker.step.effect.guard, step.effect.guard):
        other = old.maker.step.effect.writes[place]
        same_flags = all(old.maker.reads.get(key) is reads.get(key) for key in FLAGS)
        if (
            same_flags
            and old.term is not None
            and other[:2] == ("select", old.maker.step.effect.guard)
        ):
            moved = _taken_over(other[2], old.maker.reads, _OTHERWISE, operands)
            term = substituted(term, {place: moved})
    a, b = (
        _taken_over(side, comparer.reads, _COMPARED, operands)
        for side in comparer.step.effect.compares
    )
    return _with_comparisons(term, a, b), operands


def _taken_over(
    term: Expression, reads: Mapping[int, Value], first: int, operands: dict[int, Value]
) -> Expression:
    operands |= {first + key: value for key, value in reads.items()}
    return substituted(term, {key: ("in", first + key) for key in reads})


def _with_comparisons(term: Expression, a: Expression, b: Expression) -> Expression:
    if term in _tests():
        return compared(_tests()[term], a, b)
    if term[0] not in OPS:
        return term
    return make(term[0], *(_with_comparisons(one, a, b) for one in term[1:]))
