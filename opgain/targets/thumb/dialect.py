"""Thumb-2 as GCC writes it, for rewriting. The assembler picks each instruction's width."""

import re
from collections.abc import Collection, Sequence

from opgain.targets.arm.dialect import ArmDialect, parsed
from opgain.targets.arm.syntax import CONDITIONS, ArmSyntax

_LONGEST_IT_BLOCK = 4
_IF_THEN = re.compile(r"it[te]{0,3}\s")
_HAS_BOTH_WIDTHS = re.compile(
    r"(add|adc|sub|sbc|rsb|and|orr|eor|bic|mov|mvn|lsl|lsr|asr|ror)s?"
    r"|cmp|cmn|tst|[su]xt[bh]|rev|(ldr|str)s?[bh]?"
)


class ThumbDialect(ArmDialect):
    preamble = (".syntax unified", ".thumb")
    filler = "nop"

    def is_rigid(self, line: str) -> bool:
        it = parsed(line)
        if it.stem in ("ldrd", "strd"):  # any two will do, but GCC may name only the first
            return it.operands[1] not in ArmSyntax.registers
        # These have only a short form, in which the result replaces a source.
        is_only_short = it.stem == "muls" or (it.stem == "add" and it.operands[-1] == "sp")
        return is_only_short or super().is_rigid(line)

    def apart(self, line: str) -> Collection[int]:
        return ()

    def is_prefix(self, line: str) -> bool:
        return bool(_IF_THEN.match(line))

    def prefixes(self, lines: Sequence[str | None]) -> list[str | None]:
        """Neighbours with one condition or its opposite share an IT instruction."""
        found: list[str | None] = [None] * len(lines)
        conditions = [parsed(line).condition if line else "" for line in lines]
        start = 0
        while start < len(lines):
            first, letters = conditions[start], ""
            for other in conditions[start + 1 : start + _LONGEST_IT_BLOCK] if first else ():
                difference = CONDITIONS[first] ^ CONDITIONS[other]
                if difference > 1:
                    break
                letters += "te"[difference]
            if first:
                found[start] = f"it{letters}\t{first}"
            start += 1 + len(letters)
        return found

    def widened(self, line: str) -> str | None:
        mnemonic, *rest = line.split(None, 1)
        if not _HAS_BOTH_WIDTHS.fullmatch(mnemonic) or re.search(r"\b(sp|pc)\b", line):
            return None
        return f"{mnemonic}.w\t{rest[0]}"
