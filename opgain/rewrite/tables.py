"""Takes a load from read-only data for a function of its index, if that has few values."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from opgain.rewrite.addresses import sums_of
from opgain.rewrite.effects import Transfer
from opgain.rewrite.expressions import FULL, OPS, Expression, const, low_bits, make, trailing_zeros
from opgain.rewrite.image import Image
from opgain.rewrite.values import Value

MOST_INDEX_BITS = 8


class _Entries(tuple[int, ...]):
    """Formulas are hashed all the time, and a tuple would go through its words on each occasion."""

    @cached_property
    def _hash(self) -> int:
        return tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash


class Table(NamedTuple):
    term: Expression
    """Over ("in", 0)."""
    index: Value  # type: ignore[assignment]
    address: int
    content: bytes


def table_of(
    load: Transfer, result: Expression, operands: Mapping[int, Value], image: Image
) -> Table | None:
    """`result` says what becomes of the loaded bytes."""
    # The sums that reach furthest back come last, and leave the least to do before the table.
    for terms, constant in reversed(list(sums_of(load.address, operands))):
        if len(terms) != 2:
            continue
        for (base, one), (index, factor) in (terms, terms[::-1]):
            free = FULL ^ (index.fact.zeros | index.fact.ones)
            low = trailing_zeros(free)
            bits = free.bit_length() - low
            if base.fact.address is None or one != 1 or not 0 < bits <= MOST_INDEX_BITS:
                continue
            first = index.fact.ones & ~(low_bits(bits) << low)
            address, stride = base.fact.address + constant + first * factor & FULL, factor << low
            content = image.read_only(address, low_bits(bits) * stride + load.bytes)
            if content is not None:
                position = make("and", make("shr", ("in", 0), const(low)), const(low_bits(bits)))
                entries = _entries(content, stride, load.bytes, result)
                return Table(("table", position, entries), index, address, content)
    return None


@lru_cache(256)
def _entries(content: bytes, stride: int, size: int, result: Expression) -> tuple[int, ...]:
    words = (content[at : at + size] for at in range(0, len(content), stride))
    return _Entries(_with(result, int.from_bytes(word, "little")) for word in words)


def _with(result: Expression, loaded: int) -> int:
    if result[0] in OPS:
        return OPS[result[0]](*(_with(one, loaded) for one in result[1:]))
    return loaded if result[0] == "loaded" else int(result[1])
