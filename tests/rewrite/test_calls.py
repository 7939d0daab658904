"""Whole functions become instructions, if that is proved."""

import functools
from pathlib import Path

import pytest
from support.proofs import before_and_after

import opgain
from opgain.model.workload import Sources
from opgain.rewrite.calls.outline import Outline, Parameter

PRODUCTS = Path(__file__).parent / "products"
EQUAL = {
    *("shift_and_xor", "windowed", "built_in_place", "halves", "karatsuba", "until_zero"),
    *("with_holes", "accumulating", "double_words", "square"),
}
RARELY_UNEQUAL = {"wrong_for_one_pair", "wrong_for_one_product", "gives_up_late"}
CASES = [("cortex-m4", "mulgf", "-O2"), ("ibex", "zbc", "-Os")]


@functools.cache
def products(machine, accel, level):
    files = (PRODUCTS / "main.c", PRODUCTS / "products.c")
    return before_and_after(Sources(files, cflags=(level,), freestanding=True), machine, accel)


def line_of(place):
    return (PRODUCTS / place.file).read_text().splitlines()[place.line - 1]


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_each_way_to_write_a_carryless_product_is_replaced_and_no_lookalike(case):
    before, after, report = products(*case)
    assert after.stdout == before.stdout != b""
    # A place within a block lies further down.
    whole = {
        one.function: one.verdict for one in report.places if f" {one.function}(" in line_of(one)
    }
    assert {name for name in whole if whole[name] == "proved"} == EQUAL
    assert all(whole[name] == "refuted" for name in RARELY_UNEQUAL)


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_no_call_remains_whether_it_was_inlined_or_to_another_file(case):
    _, after, _ = products(*case)
    counters, passes = after.regions[1].counters, after.regions[1].entries
    assert counters["executed.mulgf" if "mulgf" in case else "executed.clmulh"] >= 2 * passes
    assert after.regions[1].instructions < 25 * passes


def test_the_suites_software_comes_within_a_tenth_of_the_intrinsic_by_hand():
    by_hand, rewritten = (
        opgain.run("field-mul", machine="ibex", params={"accel": "mulgf", "rewrite": rewrite})
        for rewrite in (False, True)
    )
    assert "word_mul" in {place.function for place in rewritten.rewriting.used}
    assert rewritten.cycles <= 1.1 * by_hand.cycles


@pytest.mark.parametrize(
    ("start", "latency", "reason"),
    [("", 200, "would take too long"), ("__extension__", 1, "the compiler refuses the new body")],
)
def test_a_function_that_fits_but_must_stay_is_the_nearest_miss(start, latency, reason, tmp_path):
    (source := tmp_path / "square.c").write_text(
        f"{start} unsigned spread(unsigned short a) {{\n"
        "unsigned s = 0; for (int i = 0; i < 16; i++) s |= (a & 1u << i) << i; return s; }\n"
        "int main(int count) { return spread(count - 1); }\n"
    )
    sources, settings = Sources((source,), freestanding=True), {"units.poly_mul.latency": latency}
    *_, report = before_and_after(sources, "ibex", "mulgf", (), settings)
    assert not report.places
    assert report.nearest_miss == f"mulgf fits the whole of spread (square.c:1), but {reason}"


def test_functions_are_told_from_all_else_in_a_file():
    outline = Outline(
        '# 1 "a.c"\ntypedef unsigned long word; typedef word *pointer;\n'
        'struct __attribute__((packed)) s { int f; } one = {1}; char *text = "};f(){";\n'
        "int (*table[])(int) = {0};\n"
        '# 20 "b.h"\nstatic inline __attribute__((aligned(4))) word\n'
        "f(const word a, word *restrict b, unsigned c[2]) { if (a) { return '}'; } return 0; }\n"
        "word g(word, pointer); word *h(word a) { return 0; }\n"
    )
    assert list(outline.definitions) == ["f", "h"]
    f, g, h = (one for one in outline.functions if one.name in "fgh")
    assert f.parameters == [
        *(Parameter("const word", False, "a"), Parameter("word", True, "b")),
        Parameter("unsigned", True, "c"),
    ]
    assert (g.parameters, h.parameters) == (None, None)
    assert outline.place(f.start) == ("b.h", 20, False)
    assert (outline.is_shared("f"), outline.is_shared("h")) == (False, True)
