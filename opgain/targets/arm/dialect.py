"""ARM's unified syntax as GCC writes it, for rewriting."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from opgain.targets.arm.syntax import CONDITIONS, ArmSyntax
from opgain.targets.dialect import Dialect

_NAMES = (*(f"r{number}" for number in range(11)), "fp", "ip", "sp", "lr")
# A symbol may have a register's name, but it stands only after `#:lower16:` and the like.
_WORD = re.compile(r"#[^,\]]*|[\w.$]+")
# These only look as if they ended in a condition.
_UNCONDITIONAL = re.compile(
    r"teq|svc|(sm)?mls|[us]m[la]al|(mov|lsl|bic|adc|[sr][bs]c|mul|[us]m[ul][la]l)s"
)
_RIGID = ("ldrd", "strd", "strex", "swp", "mr", "mc", "ms", "v")
_ONLY_READ = re.compile(r"(str|cmp|cmn|tst|teq).*")
_TWO_RESULTS = re.compile(r"[us]m(ull|lal|aal|lsld).*|ldrd")
_KEEPS_PART = re.compile(r"[us]m(lal|aal|lsld).*|bfi|bfc|movt")
_HAS_TWO_SOURCES = re.compile(r"(add|adc|sub|sbc|rsb|and|orr|eor|bic|lsl|lsr|asr|ror|mul)[sw]?")
_LONG_PRODUCT = re.compile(r"[us]m(ull|lal)s?")


class Line(NamedTuple):
    stem: str
    condition: str
    operands: tuple[str, ...]
    """The parts of an address count as several."""

    @property
    def results(self) -> int:
        """How many of its first operands it writes."""
        return 0 if _ONLY_READ.fullmatch(self.stem) else 1 + bool(_TWO_RESULTS.fullmatch(self.stem))

    @property
    def moves_base(self) -> bool:
        *others, last = self.operands or ("",)
        return last.endswith("!") or any(one.endswith("]") for one in others)


@lru_cache(1 << 14)
def parsed(line: str) -> Line:
    mnemonic, *rest = line.split(None, 1)
    stem = mnemonic.partition(".")[0]
    operands = tuple(one.strip() for one in rest[0].split(",")) if rest else ()
    if stem[-2:] in CONDITIONS and not _UNCONDITIONAL.fullmatch(stem):
        return Line(stem[:-2], stem[-2:], operands)
    return Line(stem, "", operands)


class ArmDialect(Dialect):
    comment = "@"
    names = dict(enumerate(_NAMES))  # noqa: RUF012  (nothing changes it)
    temporaries = frozenset(range(15, 21))
    stack_pointer = 13
    link = 14
    reserved = frozenset({13})
    preserved = frozenset(range(4, 12))
    system_call_reads = frozenset(range(8))
    unwinding = (".cfi_", ".save", ".vsave", ".pad", ".setfp", ".movsp")

    def renamed(self, line: str, reads: Mapping[int, int], writes: Mapping[int, int]) -> str:
        def rename(operand: str, chosen: Mapping[int, int]) -> str:
            def one(word: re.Match[str]) -> str:
                place = ArmSyntax.registers.get(word[0])
                return word[0] if place is None else _NAMES[chosen.get(place, place)]

            return _WORD.sub(one, operand)

        it = parsed(line)
        operands = (
            rename(operand, writes if index < it.results else reads)
            for index, operand in enumerate(it.operands)
        )
        return f"{line.split()[0]}\t{', '.join(operands)}"

    def is_rigid(self, line: str) -> bool:
        """A list goes by the registers' numbers, and a pair is an even one and the next."""
        return "{" in line or parsed(line).stem.startswith(_RIGID)

    def is_tied(self, line: str) -> bool:
        it = parsed(line)
        is_short = len(it.operands) == 2 and _HAS_TWO_SOURCES.fullmatch(it.stem)
        return bool(it.condition or it.moves_base or is_short or _KEEPS_PART.fullmatch(it.stem))

    def apart(self, line: str) -> Collection[int]:
        """Before ARMv6, a multiplier may overwrite its first factor while it still needs it."""
        it = parsed(line)
        if it.stem in ("mul", "muls", "mla", "mlas") or _LONG_PRODUCT.fullmatch(it.stem):
            return (ArmSyntax.registers[it.operands[it.results]],)
        return ()

    def copy(self, to: int, source: int) -> str:
        return f"mov\t{_NAMES[to]}, {_NAMES[source]}"

    def stays(self, line: str) -> bool:
        """The distance from `pc` to a symbol is counted from a label just before the line."""
        return any(one.strip("[]") == "pc" for one in parsed(line).operands)
