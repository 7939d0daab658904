"""Bit patterns that something already owns."""

from typing import NamedTuple


class Taken(NamedTuple):
    owner: str
    mask: int
    match: int


def taken(owner: str, bits: str) -> Taken:
    """`bits` goes from the highest down, with a dot for each that may be anything."""
    bits = bits.replace(" ", "")
    mask = bits.replace("0", "1").replace(".", "0")
    return Taken(owner, int(mask, 2), int(bits.replace(".", "0"), 2))
