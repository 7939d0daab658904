"""ARM's registers and conditions, and the mnemonics that an extension may not take."""

from opgain.targets.target import Syntax

CONDITIONS = {
    **{"": 14, "al": 14, "eq": 0, "ne": 1, "cs": 2, "hs": 2, "cc": 3, "lo": 3, "mi": 4, "pl": 5},
    **{"vs": 6, "vc": 7, "hi": 8, "ls": 9, "ge": 10, "lt": 11, "gt": 12, "le": 13},
}
_CONDITION_BITS = {ending: code << 28 for ending, code in CONDITIONS.items()}

_REGISTERS = {
    **{f"r{number}": number for number in range(15)},
    **{f"a{number + 1}": number for number in range(4)},
    **{f"v{number + 1}": number + 4 for number in range(8)},
    **{"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14},
}

_WITH_FLAGS = (
    "and eor sub rsb add adc sbc rsc tst teq cmp cmn orr mov bic mvn lsl lsr asr asl ror rrx neg "
    "mul mla umull umlal smull smlal"
)
_PLAIN = (
    "b bl bx blx svc swi bkpt udf nop adr adrl push pop clz mrs msr pld cpy it "
    "qadd qsub qdadd qdsub cdp cdp2 ldc ldc2 ldcl stc stc2 stcl mcr mcr2 mrc mrc2 mcrr mrrc"
)
_FORMS = (
    (_WITH_FLAGS, "s"),
    (_PLAIN, ""),
    ("ldr str", "b h d t bt sb sh"),
    ("ldm stm", "ia ib da db fd fa ed ea"),
    ("swp", "b"),
    ("smul smla smlal", "bb bt tb tt wb wt"),
)

_MACROS = r"""
@ An expression cannot start with '#'.
.macro opgain_immediate mnemonic, given, shift, limit
  opgain_collect "0+"
  .irpc character, "\given"
    .ifnc "\character", "#"
      .ifnc "\character", " "
        opgain_append "\character"
      .endif
    .endif
  .endr
  opgain_append
  opgain_value \mnemonic, "\given", \shift, \limit
.endm

@ The compiler's own .arch switches extensions off, so each use switches this one on. The macro
@ steps aside meanwhile, to let the assembler's instruction of the same name through.
.macro opgain_native extension, mnemonic
  .macro \mnemonic operands:vararg
    .purgem \mnemonic
    .arch_extension \extension
    \mnemonic \operands
    opgain_native \extension, \mnemonic
  .endm
.endm
"""


class ArmSyntax(Syntax):
    registers = _REGISTERS
    register_range = "r0 to r14"
    conditions = _CONDITION_BITS
    word_directive = ".inst"
    macros = _MACROS
    carry_from = ("cmp {0}, #1",)
    carry_to = ("mov {0}, #0", "adc {0}, {0}, #0")

    def clashing_mnemonic(self, mnemonic: str) -> str | None:
        """In the unified or the older syntax."""
        ours = self.spellings(mnemonic)
        for stems, endings in _FORMS:
            for stem in stems.split():
                if not (mnemonic.startswith(stem) or stem.startswith(mnemonic)):
                    continue
                for ending in ("", *endings.split()):
                    older = {name + ending for name in self.spellings(stem)}
                    if shared := ours & (older | self.spellings(stem + ending)):
                        return min(shared)
        return None
