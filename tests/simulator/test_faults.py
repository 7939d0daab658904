"""A program that goes wrong ends with a sentence, and never takes the simulator with it."""

import random
import struct

import pytest
from support.assembly import assemble, job_for, link, measure, simulate

from opgain.backends.builtin import BuiltinBackend
from opgain.base.errors import InputError
from opgain.targets.elf import read_program

POINT = "ldr r1, ={}; "


@pytest.mark.parametrize(
    ("body", "phrases"),
    [
        (".inst 0xe7f000f0", ["0x00008000 in _start", "0xe7f000f0", "undefined"]),
        (".inst 0xe6ef0071", ["0xe6ef0071", "ARMv5TE"]),  # uxtb
        (".inst 0xe0500392", ["0xe0500392", "extension mulgf", "one register for two results"]),
        (".inst 0xe051039f", ["extension mulgf", "pc as an operand"]),
        (".inst 0xe1b0f00e", ["undefined"]),  # movs pc, lr
        (".inst 0xe4b11004", ["undefined"]),  # a load that writes its base twice
        ("svc 0x123456", ["svc 0"]),
        ("mov r7, #5; svc 0", ["system call 5 (open)"]),
        ("mov r1, #0; nop; ldr r0, [r1]", ["0x00008008 in _start", "reads 0x00000000"]),
        (POINT.format("0xfffffffc") + "ldm r1, {r2-r5}", ["reads 0xfffffffc"]),
        (POINT.format("0x50000000") + "strb r0, [r1]", ["writes to 0x50000000"]),
        (POINT.format("_start") + "ldr r0, [r1]; str r0, [r1]", ["read-only"]),
        ("ldr r0, [sp]; ldr r0, [sp, #2]", ["4 bytes at the misaligned address"]),
        ("strh r0, [sp, #1]", ["2 bytes at the misaligned address"]),
        ("ldrd r0, r1, [sp, #-4]", ["8 bytes at the misaligned address"]),
        ("1: push {r0-r7}; b 1b", ["past the end of the 8 MiB stack"]),
        ("adr r0, 1f + 1; bx r0; 1:", ["Thumb", "-marm"]),
        (".inst 0xfa000000", ["Thumb"]),
        ("mov pc, sp", ["0x00008000 in _start", "no code"]),
        ("mov r1, #0xd0000000; ldr r0, [r1]", ["0xd0000000", "no device"]),
        ("print 0x10, 4", ["reads 0x00000010"]),
        ("print _start, 0xffffffff", ["outside the program's memory"]),
        ("1: print _start, 4096; b 1b", ["16 MiB"]),
        ("begin; begin", ["Region 0", "while it is open"]),
        ("finish 3", ["Region 3", "without having been begun"]),
        ("begin 2", ["Region 2", "still open"]),
    ],
)
def test_the_error_says_what_went_wrong_and_where(body, phrases):
    outcome = simulate(body)
    assert not outcome.regions
    assert all(phrase in outcome.error for phrase in phrases), outcome.error


def test_an_undefined_word_whose_condition_fails_does_nothing():
    assert measure("begin; .inst 0x07f000f0; finish").instructions == 2


def test_output_before_a_fault_is_kept():
    assert simulate("print _start, 4; .inst 0xe7f000f0").stdout == struct.pack("<I", 0xE3A00001)


def test_the_instruction_limit_is_exact_and_ends_an_endless_loop():
    assert "instruction limit of 5000" in simulate("b .", instruction_limit=5000).error
    assert simulate("nop", instruction_limit=4).error is None
    assert "instruction limit" in simulate("nop", instruction_limit=3).error


def test_a_writable_program_may_keep_data_beside_its_code_but_not_rewrite_it():
    def store_to(label):
        elf = assemble(
            f"adr r1, {label}; str r0, [r1]; exit; spare: .word 0",
            "-Wl,-N,--no-warn-rwx-segments",
        )
        return BuiltinBackend().run([job_for(elf)])[0].error

    assert store_to("spare") is None
    assert "self-modifying" in store_to("_start")


def test_other_descriptors_do_not_reach_the_host():
    outcome = simulate("mov r0, #3; mov r1, sp; mov r2, #4; mov r7, #3; svc 0; mov r7, #1; svc 0")
    assert outcome.exit_code == -9 & 0xFF


def test_random_words_end_in_a_sentence_or_an_exit():
    rng = random.Random(1)
    marker = struct.pack("<I", 0x5EED5EED) * 8
    set_up = "; ".join(f"sub r{n}, sp, #{64 * n}" for n in range(13))
    template = assemble(f"{set_up}; .fill 8, 4, 0x5eed5eed; exit")
    errors = set()
    for _ in range(600):
        words = [rng.getrandbits(rng.choice([26, 28])) | rng.getrandbits(4) << 28 for _ in range(8)]
        elf = template.replace(marker, struct.pack("<8I", *words))
        (outcome,) = BuiltinBackend().run([job_for(elf, instruction_limit=1000)])
        assert outcome.error.endswith(".") if outcome.error else outcome.regions[0].cycles > 0
        errors.add(outcome.error)
    assert None in errors


def patched(elf, offset, value):
    return elf[:offset] + value + elf[offset + len(value) :]


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda elf: b"", "not an ELF file"),
        (lambda elf: elf[:30], "truncated"),
        (lambda elf: elf[:200], "truncated"),
        (lambda elf: elf[:-10], "truncated"),
        (lambda elf: patched(elf, 18, b"\x03"), "another processor (x86)"),
        (lambda elf: patched(elf, 16, b"\x03"), "dynamically linked"),
        (lambda elf: patched(elf, 16, b"\x01"), "not a linked executable"),
        (lambda elf: patched(elf, 24, b"\x01"), "Thumb"),
        (lambda elf: link("-mbig-endian", "-xc", "-", source="void _start(){}"), "big-endian"),
    ],
)
def test_a_bad_elf_file_is_refused_by_name(spoil, phrase):
    with pytest.raises(InputError, match=r"^x\.elf ") as refusal:
        read_program(spoil(assemble("exit")), "x.elf")
    assert phrase in str(refusal.value)


def test_a_damaged_elf_file_never_raises_anything_else():
    rng = random.Random(2)
    elf = assemble("exit")
    places = [*range(4, 120), *range(len(elf) - 700, len(elf))]
    outcomes = []
    for _ in range(300):
        damaged = elf
        for _ in range(3):
            damaged = patched(damaged, rng.choice(places), rng.randbytes(1))
        outcomes += BuiltinBackend().run([job_for(damaged, instruction_limit=1000)])
    assert {outcome.error is None for outcome in outcomes} == {True, False}
