"""Liberty's Boolean expressions, as truth tables: an integer with a bit for each state."""

import re
from collections.abc import Mapping

_TOKEN = re.compile(r"[\w\[\].]+|[^\s\\]")


def variable(number: int, states: int) -> int:
    """The truth table of that bit of the state."""
    return sum(1 << state for state in range(states) if state >> number & 1)


def truth_table(text: str, names: Mapping[str, int], states: int) -> int:
    """Raises ValueError. Inversion binds first, and then XOR, AND and OR."""
    always = (1 << states) - 1
    known = {**names, "0": 0, "1": always}
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def takes(*wanted: str) -> bool:
        return tokens[-1] in wanted and bool(tokens.pop())

    def either() -> int:
        value = both()
        while takes("|", "+"):
            value |= both()
        return value

    def both() -> int:
        value = differ()
        while takes("&", "*") or tokens[-1] not in ("", "|", "+", ")"):  # a space is an AND too
            value &= differ()
        return value

    def differ() -> int:
        value = operand()
        while takes("^"):
            value ^= operand()
        return value

    def operand() -> int:
        if takes("!"):
            return operand() ^ always
        if takes("("):
            value = either()
            if not takes(")"):
                raise ValueError(f"'{text}' lacks a bracket")
        elif tokens[-1] in known:
            value = known[tokens.pop()]
        else:
            raise ValueError(f"'{text}' is no expression of its pins")
        while takes("'"):
            value ^= always
        return value

    table = either()
    if tokens != [""]:
        raise ValueError(f"'{text}' has a bracket too many")
    return table
