"""Folding, known bits, samples, gates and the solver's text all give a term one meaning."""

import random

import pytest

from opgain.plugins.build import plugin_cache
from opgain.rewrite.proof import algebra, solver
from opgain.rewrite.proof.samples import Samples
from opgain.rewrite.proof.terms import (
    FOLDS,
    TESTS,
    binary,
    choose,
    const,
    joined,
    select,
    signed,
    substituted,
    variable,
)

ROWS = 32


def random_terms(seed, width, count=25, ops=tuple(FOLDS)):
    """Each with its values, worked out with no term's help."""
    chance, samples, mask = random.Random(seed), Samples(ROWS), (1 << width) - 1
    zeros, ones = (chance.getrandbits(min(width, 64)) & chance.getrandbits(64) for _ in range(2))
    free = [variable("a", min(width, 64)), variable("b", min(width, 64), zeros, ones & ~zeros)]
    made = [(one.resized(width), samples.of(one).tolist()) for one in free]
    for _ in range(count):
        number = chance.choice([0, 1, mask, chance.randrange(width), chance.getrandbits(width)])
        operands = [*made[-4:], *made[:2], *[(const(number, width), [number] * ROWS)] * 3]
        (a, xs), (b, ys), (c, zs) = chance.choices(operands, k=3)
        op = chance.choice([*ops, "choose", "narrow", "table"])
        if op == "choose":
            term = choose(~c.bits(1), a, b)
            values = [y if z & 2 else x for x, y, z in zip(xs, ys, zs, strict=True)]
        elif op == "narrow":
            bits, is_signed = chance.randrange(1, width), chance.random() < 0.5
            term = a.resized(bits).resized(width, is_signed)
            values = [signed(x % 2**bits, bits) if is_signed else x % 2**bits for x in xs]
        elif op == "table":
            entries = [chance.getrandbits(width) for _ in range(4)]
            term = select(a.bits(1, 2), [const(entry, width) for entry in entries])
            values = [entries[x >> 1 & 3] for x in xs]
        else:
            term = binary(op, a, b).resized(width) if op in TESTS else binary(op, a, b)
            values = [FOLDS[op](x, y, width) for x, y in zip(xs, ys, strict=True)]
        made.append((term, [value & mask for value in values]))
    return free, made, samples


@pytest.mark.parametrize("width", [3, 8, 32, 64, 70])
def test_simplified_terms_keep_their_values_and_their_known_bits_hold(width):
    for seed in range(60):
        free, made, samples = random_terms(seed, width)
        for term, values in made:
            assert samples.of(term).tolist() == values
            assert not any(value & term.zeros or ~value & term.ones for value in values)
        row = {one: const(int(samples.of(one)[seed % ROWS]), one.width) for one in free}
        folded = substituted([term for term, _ in made], row)
        assert [term.value for term in folded] == [values[seed % ROWS] for _, values in made]


@pytest.mark.parametrize("decide", ["algebra", "solver"])
def test_a_term_equals_its_own_truth_table_and_no_other(decide):
    ops = [op for op in FOLDS if decide == "solver" or op not in ("udiv", "urem")]
    are_equal = {
        "algebra": algebra.are_equal,
        "solver": lambda a, b: solver.are_equal(a, b, plugin_cache()),
    }[decide]
    for seed in range(12):
        (a, b), made, _ = random_terms(seed, 3, 20, ops)
        whole = joined([term for term, _ in made])
        rows = [{a: const(n, 3), b: const(n >> 3 & b.most | b.ones, 3)} for n in range(64)]
        entries = [substituted([whole], row)[0] for row in rows]
        assert are_equal(whole, select(joined([a, b]), entries)) is True
        entries[b.ones << 3 | 5] ^= 1 << 40
        assert are_equal(whole, select(joined([a, b]), entries)) is False


def test_a_product_is_the_sum_of_its_halves_products():
    a, b, c, d = (variable(name, 2) for name in "abcd")
    high = (a.resized(4) * c.resized(4)).bits(2, 2) + a * d
    whole = joined([a, b]) * joined([c, d])
    assert algebra.are_equal(joined([a * c, high + b * c]), whole) is True
    assert algebra.are_equal(joined([a * c, high]), whole) is False


def test_the_solver_gives_up_after_a_count_of_steps():
    a, b = variable("a"), variable("b")
    assert solver.are_equal(a * b, (a & b) * (a | b) + (a & ~b) * (~a & b), plugin_cache()) is None
