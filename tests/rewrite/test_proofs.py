"""Blocks are proved, refuted or only tested, from their actions alone."""

import sys

import pytest
from support.proofs import MACHINES, new_prover, shared_prover

from opgain.cli.health import examine
from opgain.plugins import load_plugins
from opgain.rewrite.actions import Action, Source
from opgain.rewrite.proof import Known, Step, Use, Verdict, algebra, prover_identity, solver
from opgain.rewrite.proof.from_verilog import VerilogMeanings
from opgain.rewrite.proof.meaning import without_meanings
from opgain.rewrite.proof.terms import joined, variable

PROVED, TESTED, REFUTED = Verdict
ALL = 0xFFFF_FFFF
BOX = bytes([12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2])


def r(number, shift="none", amount=0):
    return Source(number, shift, amount)


def k(value):
    return Source(value=value)


def do(verb, rd, a, b, **more):
    return Step([Action(verb, rd, a=a, b=b, **more)])


def access(verb, register, base, offset=0, size=4):
    return Step([Action(verb, a=r(base), b=k(offset), registers=(register,), bytes=size)])


def use(mnemonic, *operands):
    instruction = shared_prover()[1][mnemonic]
    return Use(instruction, dict(zip(instruction.operands, operands, strict=True)))


def verdict(before, after, live, *more, prover=None):
    return (prover or shared_prover()[0]).block(before, after, live, *more)


SCRAMBLE = [
    do("xor", 1, r(1), r(1, "left", 13)),
    do("xor", 1, r(1), r(1, "right", 17)),
    do("xor", 1, r(1), r(1, "left", 5)),
]
LOADMIX = [
    access("load", 3, 2),
    do("xor", 4, r(1), r(3)),
    do("add", 4, r(4), r(3, "right", 7)),
    do("add", 1, r(4), r(1, "left", 9)),
]


@pytest.fixture
def no_solver(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    solver.solver_version.cache_clear()
    yield
    solver.solver_version.cache_clear()


@pytest.mark.parametrize("machine", MACHINES)
def test_a_meaning_with_a_loop_and_branches_is_proved_on_each_instruction_set(machine):
    before = [
        do("and", 4, r(1), r(2)),
        do("or", 5, r(1), r(2)),
        do("and", 5, r(5), r(3)),
        do("or", 1, r(4), r(5)),
    ]
    prover, _ = shared_prover(machine)
    assert verdict(before, [use("vote", 1, 2, 3)], {1: ALL}, prover=prover) is PROVED


def test_each_live_register_and_flag_counts_and_no_other():
    before = [do("xor", 3, r(1), r(2), sets=("sign_and_zero",)), do("rotate", 1, r(3), k(7))]
    after = [use("xorrot", 1, 2, 1, 7)]
    assert verdict(before, after, {1: ALL, 2: ALL, "carry": 1}) is PROVED
    assert verdict(before, after, {1: ALL, 3: 1}) is REFUTED
    assert verdict(before, after, {1: ALL, "zero": 1}) is REFUTED
    assert verdict(before, [use("xorrot", 1, 2, 1, 8)], {1: ALL}) is REFUTED


def test_known_input_bits_and_unused_result_bits_are_taken_into_account():
    before = [
        do("add", 3, r(1), r(1, "left", 2)),
        do("subtract", 3, r(3), r(2)),
        do("move", 4, k(0), r(3, "right_signed", 3)),
        do("xor", 1, r(4), r(3, "right_signed", 5)),
    ]
    after = [use("halfmix", 1, 1, 2)]
    halves = dict.fromkeys((1, 2), Known(sign_bits=17))
    assert verdict(before, after, {1: 0xFFFF}, halves) is PROVED
    assert verdict(before, after, {1: 0xFFFF}, dict.fromkeys((1, 2), Known(0xFFFF8000))) is PROVED
    assert verdict(before, after, {1: 0x1FFFF}, halves) is REFUTED
    assert verdict(before, after, {1: 0xFFFF}, halves | {2: Known(sign_bits=16)}) is REFUTED


@pytest.mark.parametrize(("test", "expected"), [("below", PROVED), ("less", REFUTED)])
def test_a_branch_and_a_guard_are_followed_both_ways(test, expected):
    forth, back = Action("subtract", 3, a=r(1), b=r(2)), Action("subtract", 3, a=r(2), b=r(1))
    branchy = [
        Step([Action("if_compared", a=r(1), b=r(2), test=test)], skips_to=3),
        *(Step([forth]), Step([], skips_to=4), Step([back])),
    ]
    guarded = [
        Step([forth._replace(sets=("sign_and_zero", "carry", "overflow"))]),
        Step([Action("if_flags", test=test), back]),
    ]
    for before in (branchy, guarded):
        assert verdict(before, [use("distance", 3, 1, 2)], {3: ALL}) is expected


def test_the_last_branch_must_go_the_same_way():
    def leaving(register):
        return Step([Action("if_compared", a=r(register), b=r(5), test="below")], leaves=True)

    before = [*SCRAMBLE, leaving(1)]
    assert verdict(before, [use("scramble", 2, 1), leaving(2)], {}) is PROVED
    assert verdict(before, [use("scramble", 2, 1), leaving(1)], {}) is REFUTED


@pytest.mark.parametrize(
    ("base", "offset", "expected"),
    [(2, 4, PROVED), (2, -1, PROVED), (2, 3, REFUTED), (6, 4, REFUTED)],
)
def test_a_load_may_pass_only_a_store_that_cannot_reach_it(base, offset, expected):
    store = access("store", 5, base, offset & ALL, size=1)
    assert verdict([*LOADMIX, store], [store, use("loadmix", 1, 1, 2)], {1: ALL}) is expected


def test_what_is_stored_is_compared():
    before = [
        do("xor", 3, r(1), r(1, "right", 11)),
        do("add", 3, r(3), r(1, "left", 6)),
        access("store", 3, 2),
    ]
    beside, anywhere = access("store", 5, 2, 4), access("store", 5, 6)
    assert verdict([*before, beside], [beside, use("storemix", 1, 2)], {}) is PROVED
    assert verdict([*before, anywhere], [anywhere, use("storemix", 1, 2)], {}) is REFUTED
    assert verdict(before, [use("storemix", 1, 4)], {}) is REFUTED
    assert verdict(before, [], {}) is REFUTED


@pytest.mark.parametrize(("box", "expected"), [(BOX, PROVED), (BOX[:-1] + b"\3", REFUTED)])
def test_a_constant_table_is_compared_entry_by_entry(box, expected):
    before = [
        *(do("and", 3, r(1), k(15)), do("and", 4, k(15), r(1, "right", 4))),
        *(do("add", 3, r(3), r(2)), do("add", 4, r(4), r(2))),
        *(access("load", 3, 3, size=1), access("load", 4, 4, size=1)),
        do("or", 1, r(3), r(4, "left", 4)),
    ]

    def read_only(address, size):
        return box[address - 0x1234 :][:size] if 0 <= address - 0x1234 < 16 else None

    known = {2: Known(ALL ^ 0x1234, 0x1234)}
    assert verdict(before, [use("substitute", 1, 1)], {1: ALL}, known, read_only) is expected


def test_a_long_chain_is_proved_link_by_link():
    glue = [do("multiply", 2, r(2), r(1)), do("add", 1, r(1), r(2, "right", 9))]
    after = [use("scramble", 1, 1), *glue] * 100
    assert verdict([*SCRAMBLE, *glue] * 100, after, {1: ALL}) is PROVED


@pytest.mark.parametrize("has_solver", [True, False])
@pytest.mark.parametrize("fault", [1, 2], ids=["inner value", "only on the host"])
def test_a_meaning_that_is_wrong_for_one_operand_is_refuted(fault, has_solver, request):
    if not has_solver:
        request.getfixturevalue("no_solver")
    prover, _ = new_prover(settings={"extension.mixed.fault": fault})
    # No test or solver could find the operands that lead there through these products.
    hashing = [do("multiply", 2, r(2), r(1)), do("xor", 1, r(1), r(2, "right", 9))] * 8
    after = [*hashing, use("scramble", 1, 1)]
    assert verdict([*hashing, *SCRAMBLE], after, {1: ALL}, prover=prover) is REFUTED


@pytest.mark.parametrize(("test", "bound"), [("equal", 0), ("below", 1), ("above", ALL - 3)])
def test_without_a_proof_a_case_that_no_test_reaches_is_left_alone(test, bound, no_solver):
    before = [
        *(do("multiply", 2, r(1), k(0x2545F491)), do("add", 2, r(2), k(0x1BADB002))),
        *(do("compare", 2, r(2), k(bound), test=test), *SCRAMBLE, do("xor", 1, r(1), r(2))),
    ]
    assert verdict(before, [use("scramble", 1, 1)], {1: ALL}, prover=new_prover()[0]) is REFUTED


def test_terms_that_are_not_what_runs_prove_nothing():
    prover, instructions = new_prover(settings={"extension.mixed.fault": 2})
    result = prover.meaning(instructions["scramble"]).applied([variable("n")], [])[0]
    assert without_meanings([result]) is None


def test_without_the_solver_a_block_is_only_tested_and_doctor_says_so(request):
    with_solver = prover_identity()
    assert verdict(SCRAMBLE, [use("scramble", 1, 1)], {1: ALL}) is PROVED
    request.getfixturevalue("no_solver")
    assert prover_identity() != with_solver
    assert verdict(SCRAMBLE, [use("scramble", 1, 1)], {1: ALL}, prover=new_prover()[0]) is TESTED
    finding = next(one for one in examine() if one.subject == "solver")
    assert (finding.present, finding.required) == (False, False)
    assert "opgain[solver]" in finding.detail


@pytest.mark.parametrize(
    ("name", "mnemonic"), [("mulgf", "macgf"), ("zkne", "aes32esmi"), ("zbkx", "xperm8")]
)
def test_verilog_and_c_are_proved_to_be_one_function(name, mnemonic):
    extensions = () if name == "mulgf" else (name,)
    prover, instructions = new_prover(extensions=extensions)
    instruction = instructions[mnemonic]
    operands = [variable(one) for one in instruction.sources], [2] * len(instruction.immediates)
    results = prover.meaning(instruction).applied(*operands)[: len(instruction.results)]
    verilog = VerilogMeanings(load_plugins(extensions).member(name), {})
    from_verilog = verilog.outputs(instruction, results[0].args)[: len(results)]
    assert algebra.are_equal(joined(from_verilog), joined(without_meanings(results))) is True
