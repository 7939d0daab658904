"""States that part at a branch, and become one again where their paths meet."""

import copy
from collections.abc import Sequence
from functools import reduce
from typing import Self, TypeVar

from opgain.rewrite.actions import Action
from opgain.rewrite.proof.terms import FALSE, TRUE, Term, choose
from opgain.rewrite.proof.verbs import GUARDS, State


class Path(State):
    def __init__(self) -> None:
        super().__init__()
        self.conditions: tuple[Term, ...] = ()
        """They all hold on this path. Those of two paths never hold together."""

    def copy(self) -> Self:
        other = copy.copy(self)
        other.places = dict(self.places)
        return other

    def absorb(self, other: Self, is_ours: Term) -> None:
        for place in self.places | other.places:
            self.places[place] = choose(is_ours, self[place], other[place])

    def step(self, actions: Sequence[Action]) -> tuple[Self | None, Self | None]:
        """Runs an instruction. Gives the path on which it passed its guard, and the other."""
        failed = None
        if actions and actions[0].verb in GUARDS:
            test, actions = self.passes(actions[0]), actions[1:]
            if test is FALSE or ~test in self.conditions:
                return None, self
            if test is not TRUE and test not in self.conditions:
                failed = self.copy()
                failed.conditions += (~test,)
                self.conditions += (test,)
        for action in actions:
            self.act(action)
        return self, failed


_Path = TypeVar("_Path", bound=Path)


def all_of(conditions: Sequence[Term]) -> Term:
    return reduce(Term.__and__, conditions, TRUE)


def merged(paths: Sequence[_Path], shared: int = 0) -> _Path:
    """Those that parted last meet first, so that each choice is by one branch's test alone."""
    if len(paths) == 1:
        return paths[0]
    while True:
        groups: dict[tuple[Term, ...], list[_Path]] = {}
        for path in paths:
            groups.setdefault(path.conditions[shared : shared + 1], []).append(path)
        if len(groups) > 1:
            break
        shared += 1
    whole, *others = (merged(group, shared + 1) for group in groups.values())
    for other in others:
        ours, theirs = whole.conditions[shared:], other.conditions[shared:]
        are_opposite = ours[0] is ~theirs[0]
        whole.absorb(other, ours[0] if are_opposite else all_of(ours))
        whole.conditions = whole.conditions[:shared]
        if not (are_opposite and len(ours) == len(theirs) == 1):
            whole.conditions += (all_of(ours) | all_of(theirs),)
    return whole
