"""ARMv5TE, in ARM state."""

from opgain.targets.arm.attributes import is_thumb
from opgain.targets.arm.dialect import ArmDialect
from opgain.targets.arm.encodings import ArmEncodings
from opgain.targets.arm.start_up import START_UP
from opgain.targets.arm.syntax import ArmSyntax
from opgain.targets.arm.toolchain import ArmToolchain
from opgain.targets.target import Target

_ARMV5TE = Target(
    name="armv5te",
    title="ARM",
    toolchain=ArmToolchain(),
    encodings=ArmEncodings(),
    syntax=ArmSyntax(),
    flags_with=lambda standard: ("-marm", "+".join(("-march=armv5te", *standard))),
    recognises=lambda file: file.machine == "EM_ARM" and not is_thumb(file),
    elf_flaw=lambda file: None,
    start_up=START_UP,
    dialect=ArmDialect(),
)

TARGETS = {_ARMV5TE.name: _ARMV5TE}
