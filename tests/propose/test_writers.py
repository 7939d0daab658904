"""A shape's C and Verilog compute what it says, for every operator."""

import ctypes
import random
import subprocess

import pytest
from support.shapes import A, B, C, shape_of

from opgain.hardware.verilator import VERILATOR
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.propose.folder import Named, write_extension
from opgain.propose.sentences import mnemonic, sentence
from opgain.propose.shape import DIVISIONS, Immediate, Memory, signed_digits
from opgain.propose.tidying import tidied
from opgain.rewrite.expressions import FULL, OPS
from opgain.rewrite.formulas import Formula

UNARY = ("clz", "ctz", "popcount", "bswap", "fillbytes")
BINARY = [op for op in OPS if op not in (*UNARY, *DIVISIONS, "select")]
EDGES = (0, 1, 2, 31, 32, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE, FULL)


def mixed(terms):
    """Each term at its own rotation, so that no two faults cancel."""
    total = terms[0]
    for term in terms[1:]:
        total = ("add", ("ror", total, 1), term)
    return total


SHAPES = {
    "x_binary": shape_of(mixed([(op, A, B) for op in BINARY])),
    "x_fixed": shape_of(mixed([(op, A, n) for op in BINARY for n in (7, -3327, -1)])),
    "x_divided": shape_of(mixed([(op, A, n) for op in DIVISIONS for n in (3, 7, 16, 2**31 - 1)])),
    "x_others": shape_of(
        mixed(
            [
                *((op, ("shr", A, B)) for op in UNARY),
                *(("sar", ("shl", B, n), n) for n in (8, 16, 24)),
                ("and", ("and", ("xor", C, ("xor", 5, -1)), 0xFF), 0xFF),
                ("select", ("and", A, 4), B, C),
                ("ltu", ("sub", ("eq", A, B), ("lts", B, C)), ("sar", C, 31)),
                ("table", ("and", ("shr", A, 3), 3), (9, 0xFFFF_FFF0, 0, 77)),
            ]
        )
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pair = shape_of(
        ("add", A, ("immediate", 0)),
        ("sub", ("shl", B, ("immediate", 1)), A),
        immediates=(Immediate(4, True), Immediate(5, False)),
        ties=((0, 1), (1, 0)),
    )
    named = [Named(name, tidied(shape)) for name, shape in (SHAPES | {"x_pair": pair}).items()]
    return write_extension(tmp_path_factory.mktemp("writers") / "proposed", named, None)


def test_the_c_computes_what_the_formula_does(folder, tmp_path):
    library = tmp_path / "meanings.so"
    flags = ("-Wall", "-Wextra", "-Werror", "-Wno-type-limits", "-shared", "-fPIC")
    subprocess.run(["cc", *flags, folder / "proposed.c", "-o", library], check=True)
    meanings, chance = ctypes.CDLL(library), random.Random(1)
    for name, shape in SHAPES.items():
        formula = Formula(shape.nodes, shape.outputs, shape.inputs)
        for _ in range(500):
            words = [chance.choice([*EDGES, *[chance.getrandbits(32)] * 9]) for _ in shape.sources]
            result = meanings[name](*map(ctypes.c_uint32, words)) & FULL
            assert (result,) == formula.evaluate(words), (name, words)

    meanings.x_pair.restype = ctypes.c_uint64
    # Rd, the low half, is the second input: Rd = 10 - 3 and Re = (1 << 4) - 10.
    assert meanings.x_pair(ctypes.c_uint64(10 << 32 | 1), -3, 4) == 6 << 32 | 7


def test_the_verilog_agrees_with_the_c(folder):
    # Building both compares them on 100,000 operands, and raises at a difference.
    plugins = load_plugins([folder])
    assert plugins.member("proposed").implementation == "both"
    assert "proposed" in [one.name for one in plugins.for_job(resolve_machine("ibex"))]


def test_the_verilog_passes_all_of_verilators_lint(folder):
    for name in ("x_binary", "x_divided", "x_others", "x_pair"):
        done = VERILATOR.attempt(["--lint-only", "-Wall", f"{name}.sv"], "lint", folder)
        assert (done.returncode, done.stderr) == (0, "")


def test_a_factor_takes_the_fewest_adders():
    assert signed_digits(-3327 & FULL) == [(0, 1), (8, -1), (10, 1), (12, -1)]


@pytest.mark.parametrize(
    ("shape", "syntax", "text"),
    [
        (
            shape_of(("xor", ("ror", A, 7), ("shr", A, 3))),
            "x_ror_shr Rd, Ra",
            "Sets Rd to (Ra rotated right by 7) XOR (Ra shifted right by 3).",
        ),
        (
            shape_of(("select", ("ltu", A, B), ("add", A, -1), B), ties=((0, 1),)),
            "x_cmp_sel Rd, Ra",
            "Sets Rd to (Ra minus 1) if Ra is below Rd, or else Rd.",
        ),
        (
            shape_of(("add", ("loaded",), A), memory=Memory(False, 2, constant=-2, moves="after")),
            "x_load16_step_add Rd, Ra, [Rp]!",
            "Loads the halfword at Rp, then sets Rd to it plus Ra, then adds -2 to Rp.",
        ),
        (
            shape_of(A, memory=Memory(True, 4, has_index=True, scale=4)),
            "x_store32_index Ra, [Rp, Rq]",
            "Stores Ra as the word at Rp plus 4 times Rq.",
        ),
    ],
)
def test_an_instruction_is_told_in_words(shape, syntax, text):
    assert Named(mnemonic(shape, ()), shape).syntax == syntax
    assert sentence(shape) == text
