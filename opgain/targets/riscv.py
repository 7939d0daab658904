"""RISC-V's registers, the encodings that are taken, and the mnemonics that compilers write."""

import re

from opgain.targets.patterns import taken

REGISTER_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{number}" for number in range(8)),
    *(f"s{number}" for number in range(2, 12)),
    *(f"t{number}" for number in range(3, 7)),
)

CUSTOM_OPCODES = (0b0001011, 0b0101011, 0b1011011, 0b1111011)
OPCODE_BITS = 7
RESULT_FIELD = 7
SOURCE_FIELDS = (15, 20, 27)
"""The lowest bits of rs1, rs2 and rs3."""

# Zbc is not here: the extension of that name takes its patterns as any other would.
_STANDARD = (
    ("compressed instructions", "....... ..... ..... ... ..... ......0"),
    ("compressed instructions", "....... ..... ..... ... ..... .....01"),
    ("instructions of over 32 bits", "....... ..... ..... ... ..... ..11111"),
    ("LUI and AUIPC", "....... ..... ..... ... ..... 0.10111"),
    ("jumps", "....... ..... ..... ... ..... 110.111"),
    ("branches", "....... ..... ..... ... ..... 1100011"),
    ("loads and stores", "....... ..... ..... ... ..... 0.00011"),
    ("fences", "....... ..... ..... ... ..... 0001111"),
    ("system instructions", "....... ..... ..... ... ..... 1110011"),
    ("arithmetic with an immediate", "....... ..... ..... ..0 ..... 0010011"),
    ("arithmetic with an immediate", "....... ..... ..... .11 ..... 0010011"),
    ("SLLI", "0000000 ..... ..... 001 ..... 0010011"),
    ("SRLI and SRAI", "0.00000 ..... ..... 101 ..... 0010011"),
    ("arithmetic and M", "000000. ..... ..... ... ..... 0110011"),
    ("SUB", "0100000 ..... ..... 000 ..... 0110011"),
    ("SRA, XNOR, ORN and ANDN", "0100000 ..... ..... 1.. ..... 0110011"),
    ("SH1ADD and SH3ADD", "0010000 ..... ..... .10 ..... 0110011"),
    ("SH2ADD", "0010000 ..... ..... 100 ..... 0110011"),
    ("MIN and MAX", "0000101 ..... ..... 1.. ..... 0110011"),
    ("ROL and ROR", "0110000 ..... ..... .01 ..... 0110011"),
    ("RORI", "0110000 ..... ..... 101 ..... 0010011"),
    ("CLZ, CTZ, CPOP and SEXT", "0110000 00... ..... 001 ..... 0010011"),
    ("ZEXT.H", "0000100 00000 ..... 100 ..... 0110011"),
    ("ORC.B", "0010100 00111 ..... 101 ..... 0010011"),
    ("REV8", "0110100 11000 ..... 101 ..... 0010011"),
)
TAKEN = tuple(taken(f"RISC-V's {owner}", bits) for owner, bits in _STANDARD)

_MNEMONICS = (
    "lui auipc jal jalr beq bne blt bge bltu bgeu lb lh lw lbu lhu sb sh sw addi slti sltiu xori "
    "ori andi slli srli srai add sub sll slt sltu xor srl sra or and fence ecall ebreak "
    "mul mulh mulhsu mulhu div divu rem remu sh1add sh2add sh3add "
    "andn orn xnor clz ctz cpop max maxu min minu rol ror rori rev8 "
    "csrr csrw csrrw csrrs csrrc rdcycle rdcycleh rdinstret rdinstreth "
    "nop li la lla mv not neg seqz snez sltz sgtz sgt sgtu beqz bnez blez bgez bltz bgtz "
    "bgt ble bgtu bleu j jr ret call tail jump unimp"
)


def is_standard_mnemonic(mnemonic: str) -> bool:
    """Whether a macro of this name would catch what the compiler writes."""
    return mnemonic in _MNEMONICS.split()


def in_usual_syntax(text: str) -> str:
    """The simulator's disassembly of an extension's instruction, as objdump would write it."""
    mnemonic, _, operands = text.partition(" ")
    named = re.sub(r"\bx(\d+)", lambda number: REGISTER_NAMES[int(number[1])], operands)
    return f"{mnemonic} {named.replace('#', '').replace(', ', ',')}".strip()
