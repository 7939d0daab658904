"""What an extension's file may say of memory, banks and the carry, and what is refused."""

import pytest
from support.contest import CARRYING, OPERANDS, job_for
from support.plugins import write_extension, write_main

import opgain
from opgain.base.errors import InputError
from opgain.plugins import load_plugins
from opgain.plugins.glue import meaning_prototype
from opgain.plugins.intrinsics import intrinsic_prototype


def described(syntax, reads, writes, more="", state=("x[4]",)):
    return (
        f"state = {list(state)}\n[[instruction]]\nsyntax = '{syntax}'\n"
        f"reads = {reads.split()}\nwrites = {writes.split()}\nunit = 'alu'\n{more}"
    )


@pytest.mark.parametrize(
    ("description", "complaint"),
    [
        (described("op Rd, [Ra], [Rb]", "[Ra] [Rb]", "Rd"), "2 memory operands; the most is 1"),
        (described("op Rd, [Ra]", "", "Rd"), "add [Ra] to reads or to writes"),
        (described("op Rd, [Ra]", "Ra", "Rd"), "it can name Rd, [Ra], x or carry"),
        (described("op [Ra]", "[Ra]", "[Ra]"), "a load or a store, not both"),
        (described("op [Ra]", "", "[Ra]", "bytes = 3"), "bytes must be 1, 2, 4 or 8, not 3"),
        (described("op Rd", "", "Rd", "bytes = 4"), "bytes needs a memory operand"),
        (described("op Rd", "x[Rd]", "Rd"), "an immediate, or a register under reads"),
        (described("op Rd", "x[2]", "Rd"), "the index of x names '2'"),
        (described("op Rd", "y[Rd]", "Rd"), "state has no such bank"),
        (described("op Rd", "extra_latency", "Rd"), "reads names 'extra_latency'"),
        (described("op Rd", "Rd", "extra_latency"), "it writes nothing"),
        (described("op Rd", "", "Rd", state=["x[60]", "y[5]"]), "65 words; the most is 64"),
        (described("op Rd", "", "Rd", state=["x[0]"]), "the size of x"),
        (described("op Rd", "", "Rd", state=["x[4]!"]), "a name in state"),
    ],
)
def test_a_wrong_description_is_refused(description, complaint, tmp_path):
    with pytest.raises(InputError) as refusal:
        load_plugins([write_extension(tmp_path / "op", description)])
    assert complaint in str(refusal.value)


def test_a_hidden_word_may_still_be_called_carry(tmp_path):
    description = described("op Rd", "carry", "Rd carry", state=["carry"])
    (extension,) = load_plugins([write_extension(tmp_path / "op", description)]).added
    (instruction,) = extension.instructions
    assert (instruction.state_writes, instruction.writes_carry) == (("carry",), False)


def test_the_prototypes_put_each_operand_in_its_place(tmp_path):
    description = described(
        "op Rd, [Rp]!, #i, Rn", "Rn carry x[i] [Rp]", "Rd carry extra_latency", "immediates.i = 2"
    )
    (extension,) = load_plugins([write_extension(tmp_path / "op", description)]).added
    (instruction,) = extension.instructions
    assert meaning_prototype(extension, instruction) == (
        "uint32_t op(uint32_t x_i, uint32_t Rn, uint32_t i, uint32_t loaded, uint32_t *carry, "
        "uint32_t *extra_latency)"
    )
    assert intrinsic_prototype(instruction) == (
        "uint32_t op(uint32_t Rn, uint32_t i, const T **Rp, uint32_t *carry)"
    )


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("ldnext r0, r1, [r2]", "takes an address such as [a1]!, not [r2]"),
        ("ldnext r0, r1, [r0]!", "needs different registers for Rp and Rd"),
        ("xget r0, #10", "takes an immediate from 0 to 9"),
        ("sumccs r0, r1, r2", "sets the carry, and so takes no condition"),
    ],
)
def test_the_assembler_refuses_what_would_be_undefined(line, complaint, tmp_path):
    program = write_main(tmp_path / "p.c", f'__asm__("{line}");')
    with pytest.raises(opgain.OpgainError) as refusal:
        job_for(program, [OPERANDS, CARRYING])
    assert complaint in str(refusal.value)


def test_risc_v_has_no_carry(tmp_path):
    with pytest.raises(opgain.OpgainError, match="RISC-V has no carry flag"):
        job_for(write_main(tmp_path / "p.c", ""), [CARRYING], "ibex")
