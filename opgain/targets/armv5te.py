"""ARM's encodings and the mnemonics that an extension may not take."""

from opgain.targets.patterns import taken

CONDITIONS = {
    **{"": 14, "al": 14, "eq": 0, "ne": 1, "cs": 2, "hs": 2, "cc": 3, "lo": 3, "mi": 4, "pl": 5},
    **{"vs": 6, "vc": 7, "hi": 8, "ls": 9, "ge": 10, "lt": 11, "gt": 12, "le": 13},
}

# A comparison that sets no flags is not data processing; the rows after these fill that gap.
_OPERATIONS = ("0 ....", "1 1...", "1 0..1")

# Bits 27..0. A field that should be zero or one is taken whatever it holds.
_ARMV5TE = (
    *(("data processing", f"000{op} .... .... .... ...0 ....") for op in _OPERATIONS),
    *(("data processing", f"000{op} .... .... .... 0..1 ....") for op in _OPERATIONS),
    *(("data processing", f"001{op} .... .... .... .... ....") for op in _OPERATIONS),
    ("MRS and MSR", "0001 0..0 .... .... .... 0000 ...."),
    ("MSR", "0011 0.10 .... .... .... .... ...."),
    ("BX and BLX", "0001 0010 .... .... .... 00.1 ...."),
    ("CLZ", "0001 0110 .... .... .... 0001 ...."),
    ("saturating arithmetic", "0001 0..0 .... .... .... 0101 ...."),
    ("BKPT", "0001 0010 .... .... .... 0111 ...."),
    ("halfword multiplies", "0001 0..0 .... .... .... 1..0 ...."),
    ("MUL and MLA", "0000 00.. .... .... .... 1001 ...."),
    ("long multiplies", "0000 1... .... .... .... 1001 ...."),
    ("SWP", "0001 0.00 .... .... .... 1001 ...."),
    ("LDRH and STRH", "000. .... .... .... .... 1011 ...."),
    ("LDRSB, LDRSH, LDRD and STRD", "000. .... .... .... .... 11.1 ...."),
    ("LDR and STR", "010. .... .... .... .... .... ...."),
    ("LDR and STR", "011. .... .... .... .... ...0 ...."),
    ("LDM and STM", "100. .... .... .... .... .... ...."),
    ("B and BL", "101. .... .... .... .... .... ...."),
    ("SVC", "1111 .... .... .... .... .... ...."),
)
# The other coprocessors are ARM's own door for extensions.
_COPROCESSORS = (
    ("coprocessor 1, which holds the region marks", "0001"),
    ("ARMv5TE's floating-point coprocessors 10 and 11", "101."),
    ("ARMv5TE's system coprocessors 14 and 15", "111."),
)

TAKEN = (
    *(taken(f"ARMv5TE's {owner}", bits) for owner, bits in _ARMV5TE),
    *(
        taken(owner, f"{group} .... .... .... {number} .... ....")
        for owner, number in _COPROCESSORS
        for group in ("110.", "1110")
    ),
)
TRAP = taken("ARMv5TE's UDF, which compilers use as a trap", "0111 1111 .... .... .... 1111 ....")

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


def spellings(mnemonic: str) -> set[str]:
    return {mnemonic + condition for condition in CONDITIONS}


def clashing_mnemonic(mnemonic: str) -> str | None:
    """An ARM mnemonic that this one's macros would hide, in the unified or the older syntax."""
    ours = spellings(mnemonic)
    for stems, endings in _FORMS:
        for stem in stems.split():
            if not (mnemonic.startswith(stem) or stem.startswith(mnemonic)):
                continue
            for ending in ("", *endings.split()):
                older = {name + ending for name in spellings(stem)}
                if shared := ours & (older | spellings(stem + ending)):
                    return min(shared)
    return None
