"""Rewriting ARM and Thumb code."""

from pathlib import Path

import pytest
from support.rewriting import blocks_by_function

import opgain
from opgain.rewrite.cuts import cuts_of
from opgain.rewrite.flow import Flow
from opgain.rewrite.formulas import formula_of
from opgain.targets.arm.dialect import ArmDialect
from opgain.targets.thumb.dialect import ThumbDialect

MIXED = Path(__file__).parent / "mixed"
ARM, THUMB = ArmDialect(), ThumbDialect()
FOUND = {
    ("flags_inside", "distance"),
    ("from_a_pool", "substitute"),
    *((name, "scramble") for name in ("conditions_beside", "carry_across", "products")),
    *((name, "scramble") for name in ("lists", "moving", "cases", "skipped")),
}
on_both = pytest.mark.parametrize("machine", ["xscale", "cortex-m4"])


def run(machine, program=MIXED / "for_arm.c", **params):
    return opgain.run(program, machine=machine, extensions=[MIXED], params=params)


def used(measured):
    return {(place.function, place.instruction) for place in measured.rewriting.used}


@on_both
def test_instructions_are_found_among_all_that_arm_code_has(machine):
    plain, rewritten = run(machine), run(machine, accel="mixed", rewrite=True)
    assert used(rewritten) == FOUND
    assert {place.verdict for place in rewritten.rewriting.places} == {"proved"}
    assert rewritten.stdout == plain.stdout
    assert rewritten.cycles < plain.cycles


def test_a_block_that_would_put_a_label_out_of_reach_is_left_alone(monkeypatch, tmp_path):
    def padded(self, lines):
        return [".space 130", *[None] * (len(lines) - 1)] if len(lines) > 5 else [None] * len(lines)

    source = """#include <stdint.h>
    #define SCRAMBLE(x) ((x) ^= (x) << 13, (x) ^= (x) >> 17, (x) ^= (x) << 5)
    __attribute__((noipa)) void skipped(uint32_t *to, uint32_t x)
    { if (to) to[0] = SCRAMBLE(x), to[2] = x + 1, to[4] = x + 2, to[6] = x + 3; }
    __attribute__((noipa)) uint32_t plain(uint32_t x) { return SCRAMBLE(x); }
    int main(void) { uint32_t to[7]; skipped(to, 1); return plain(plain(1)) == to[0]; }
    """
    (tmp_path / "p.c").write_text(source)
    monkeypatch.setattr(ThumbDialect, "prefixes", padded)
    rewritten = run("cortex-m4", tmp_path / "p.c", accel="scramble", rewrite=True)
    assert used(rewritten) == {("plain", "scramble")}


SOURCE = """
int32_t chosen(int32_t a, int32_t b, int32_t c, int32_t junk) { return a < b ? 5 : 9; }
static __attribute__((noinline)) void bump(uint32_t *p, uint32_t n) { *p += n; }
void twice(uint32_t *p, uint32_t n) { bump(p, n); bump(p, n); bump(p + 1, n); *p ^= n; }
"""


@on_both
def test_flags_are_read_as_their_comparison_and_kept_arguments_are_noticed(machine, tmp_path):
    blocks = blocks_by_function(tmp_path, SOURCE, machine)
    (block,) = blocks["chosen"]
    (cut,) = (cut for cut in cuts_of(block, 2) if cut.roots[0].is_kept and len(cut.cone) == 1)
    formula, _ = formula_of(cut)
    assert {node[0] for node in formula.nodes} == {"in", "const", "lts", "select"}
    assert [formula.evaluate(pair) for pair in ([0xFFFF_FFFF, 0], [0, 0])] == [(5,), (9,)]
    # The compiler knows that bump leaves its pointer alone, so no rewritten block may use r0.
    assert 0 in Flow(blocks["twice"][0].function).live_across_calls()


@pytest.mark.parametrize(
    ("line", "renamed", "is_tied"),
    [
        ("eor\tr1, r1, r2, ror #7", "eor\tr8, r4, r5, ror #7", False),
        ("lsls\tr1, r1, r2", "lsls\tr8, r4, r5", False),
        ("lslls\tr1, r2, #1", "lslls\tr8, r5, #1", True),
        ("str\tr1, [r2, -r1]", "str\tr4, [r5, -r4]", False),
        ("ldr\tr1, [r2], #4", "ldr\tr8, [r5], #4", True),
        ("teq\tr1, r2", "teq\tr4, r5", False),
        ("umull\tr1, r2, r1, r2", "umull\tr8, lr, r4, r5", False),
        ("smlal\tr1, r2, r0, r0", "smlal\tr8, lr, r0, r0", True),
        ("movt\tr1, #:upper16:r2", "movt\tr8, #:upper16:r2", True),
    ],
)
def test_a_line_gets_other_registers(line, renamed, is_tied):
    assert ARM.renamed(line, {1: 4, 2: 5}, {1: 8, 2: 14}) == renamed
    assert ARM.is_tied(line) == is_tied


def test_what_only_one_of_the_two_forbids():
    assert [one.is_rigid("ldrd\tr0, r1, [r2]") for one in (ARM, THUMB)] == [True, False]
    assert [one.apart("umull\tr0, r1, r2, r3") for one in (ARM, THUMB)] == [(2,), ()]
    assert all(one.is_rigid("ldmia\tr0!, {r1, r2}") for one in (ARM, THUMB))


def test_neighbours_share_an_it_instruction():
    lines = [f"mov{name}\tr0, #1" if name else None for name in ("eq", "ne", "", *["cs"] * 5, "hi")]
    found = {at: prefix for at, prefix in enumerate(THUMB.prefixes(lines)) if prefix}
    assert found == {0: "ite\teq", 3: "itttt\tcs", 7: "it\tcs", 8: "it\thi"}
