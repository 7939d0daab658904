"""What the rewriter knows of compiled code."""

import random

import pytest
from support.rewriting import blocks_by_function

from opgain import _simulator
from opgain.rewrite.addresses import addresses_of
from opgain.rewrite.cuts import cuts_of, dying
from opgain.rewrite.expressions import FULL, OPS, signed
from opgain.rewrite.facts import common, demands, exactly, fact_of
from opgain.rewrite.formulas import formula_of

SOURCE = """
uint32_t step(uint32_t x) { uint32_t y = x >> 1; if (x & 1) y ^= 0x321; return y + 5; }
static const uint16_t SQUARES[8] = {0, 1, 4, 9, 16, 25, 36, 49};
uint32_t square(uint32_t x) { return SQUARES[x >> 4 & 7]; }
uint16_t CHANGING[8];
uint32_t changing(uint32_t x) { return CHANGING[x >> 4 & 7]; }
void scale(int16_t *p, int n) { for (int i = 0; i < n; i++) p[i] = p[i] * 12345 >> 3; }
uint32_t indexed(uint32_t *p, int i) { return p[i + 2]; }
uint32_t careless(void) { return *(uint32_t *)0xd0000000 + 1; }
uint32_t device(volatile uint32_t *p) { return *p + 1; }
"""


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    return blocks_by_function(tmp_path_factory.mktemp("analysis"), SOURCE)


def whole(blocks, inputs=1, memory=False):
    cuts = (cut for block in blocks for cut in cuts_of(block, inputs, memory))
    return max(cuts, key=lambda cut: len(cut.cone))


def test_a_short_branch_is_a_select(blocks):
    formula, _ = formula_of(whole(blocks["step"]))
    assert [formula.evaluate([x]) for x in (8, 9)] == [(9,), ((4 ^ 0x321) + 5,)]


def test_only_read_only_data_is_a_table(blocks):
    cut = whole(blocks["square"])
    assert formula_of(cut)[0].evaluate([0xF6F]) == (36,)
    assert len(dying(cut)) == len(blocks["square"][0].steps)
    assert not any(block.tables for block in blocks["changing"])


def test_a_constant_from_before_the_loop_is_known_and_a_store_demands_its_bytes_alone(blocks):
    cut = whole(blocks["scale"])
    formula, (leaf,) = formula_of(cut)
    assert formula.evaluate([8]) == (12345,)
    assert (leaf.fact.signs, cut.roots[0].demanded) == (17, 0xFFFF)


def test_an_address_is_taken_apart(blocks):
    (block,) = blocks["indexed"]
    forms = addresses_of(block.operations[-1].access)
    assert (block.entry[10], block.entry[11], 2, 8) in forms


@pytest.mark.parametrize("function", ["device", "careless"])
def test_an_access_to_a_device_is_in_no_cut(blocks, function):
    assert whole(blocks[function], memory=True).access is None


@pytest.mark.parametrize("op", OPS)
def test_known_and_demanded_bits_hold_of_real_words(op):
    chance = random.Random(op)
    count = {"select": 3}.get(op, 1 if op in _simulator.OPERATORS[-5:] else 2)

    def word():
        return (signed(chance.getrandbits(32)) >> chance.randrange(32)) << chance.randrange(
            9
        ) & FULL

    for _ in range(300):
        words = [word() for _ in range(count)]
        result = OPS[op](*words)
        facts = [common(exactly(one), exactly(chance.choice((one, word())))) for one in words]
        operands = [("in", at) for at in range(count)]
        fact = fact_of((op, *operands), dict(enumerate(facts)))
        assert common(fact, exactly(result)) == fact

        if count == 2 and chance.random() < 0.5:
            operands[1] = "const", words[1]
        bits, changed = word(), list(words)
        for at, wanted in demands((op, *operands), bits):
            changed[at] ^= chance.getrandbits(32) & ~wanted
        assert (OPS[op](*changed) ^ result) & bits == 0
