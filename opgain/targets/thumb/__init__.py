"""ARMv7E-M, the Thumb-2 of the Cortex-M4."""

from collections.abc import Mapping

from opgain.targets.arm.attributes import is_thumb
from opgain.targets.target import Target
from opgain.targets.thumb import firmware
from opgain.targets.thumb.dialect import ThumbDialect
from opgain.targets.thumb.encodings import ThumbEncodings
from opgain.targets.thumb.start_up import START_UP
from opgain.targets.thumb.syntax import ThumbSyntax
from opgain.targets.thumb.toolchain import CONVENTIONS, CORE, ThumbToolchain


def _target(convention: tuple[str, ...], others: Mapping[str, Target]) -> Target:
    return Target(
        name="armv7e-m",
        title="Thumb",
        toolchain=ThumbToolchain(convention),
        encodings=ThumbEncodings(),
        syntax=ThumbSyntax(),
        flags_with=lambda standard: (*CORE, *convention),
        recognises=is_thumb,
        elf_flaw=firmware.flaw,
        start_up=START_UP,
        wider_family="arm",
        at_reset=firmware.at_reset,
        conventions=others,
        dialect=ThumbDialect(),
    )


_ARMV7E_M = _target((), {flag: _target((flag,), {}) for flag in CONVENTIONS})

TARGETS = {_ARMV7E_M.name: _ARMV7E_M}
