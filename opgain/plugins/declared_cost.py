"""The `cost` of a description: a number, or arithmetic over the design's own keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgain.base.arithmetic import Arithmetic, parse_arithmetic
from opgain.base.errors import InputError
from opgain.base.keys import Key, Value
from opgain.base.wording import find_name, listed, shown, suggest

_GATES = Key("cost", "number", None, "", 0, 10**12)


@dataclass(frozen=True)
class DeclaredCost:
    arithmetic: Arithmetic
    keys: tuple[Key, ...]
    """What each of the arithmetic's names stands for."""

    def gates(self, machine: Mapping[str, Value | None]) -> float | None:
        """None while a key that it needs is unset."""
        values = {
            name: key.default if machine.get(key.name) is None else machine[key.name]
            for name, key in zip(self.arithmetic.names, self.keys, strict=True)
        }
        if None in values.values():
            return None
        gates = self.arithmetic.value(values)
        if gates is None or gates < 0:
            where = listed([f"{name} = {shown(value)}" for name, value in values.items()], "and")
            raise InputError(
                f"cost must be a number of at least 0, and {shown(self.arithmetic.text)} is not"
                f"{f' where {where}' if values else ''}; correct it."
            )
        return gates


def read_cost(
    entries: Mapping[str, Any], keys: Sequence[Key], nearest: Sequence[Key] = ()
) -> DeclaredCost | None:
    """A key goes by any ending of its name that no other has. `nearest` ones are tried first."""
    if "cost" not in entries:
        return None
    given = entries["cost"]
    try:
        given = _GATES.parse(given)
    except InputError:
        if not isinstance(given, str):
            raise
    arithmetic = parse_arithmetic(given, "cost")
    cost = DeclaredCost(arithmetic, tuple(_key(name, keys, nearest) for name in arithmetic.names))
    if not cost.keys:
        _GATES.parse(cost.gates({}))
    return cost


def _key(word: str, keys: Sequence[Key], nearest: Sequence[Key]) -> Key:
    for group in (nearest, keys):
        found = [key for key in group if find_name(word, _endings(key))]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"cost names {word}; write {listed(key.name for key in found)}.")
    names = list(dict.fromkeys(_endings(key)[-1] for key in keys))
    advice = suggest(word, names) or (f" It has {listed(names, 'and')}." if names else "")
    raise InputError(f"cost names {shown(word)}, which is no key of this design.{advice}")


def _endings(key: Key) -> list[str]:
    parts = key.name.split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]
