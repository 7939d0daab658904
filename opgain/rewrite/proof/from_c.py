"""The terms that an instruction's C computes, found by running its compiled code on terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.model.job import Machine
from opgain.plugins.build import plugin_cache
from opgain.plugins.glue import extension_glue
from opgain.plugins.model import Extension, Instruction
from opgain.rewrite.proof.execution import Memory, Run, port
from opgain.rewrite.proof.image import FLAGS, PORTS, PROBE, Image, link_alone
from opgain.rewrite.proof.terms import Term
from opgain.rewrite.proof.verbs import UnsupportedError
from opgain.targets import Target
from opgain.toolchain import cross
from opgain.toolchain.cache import Compilation
from opgain.toolchain.program import INT32_AS_INT

if TYPE_CHECKING:
    from opgain._simulator import Decoder

_MOST_STEPS = 100_000
_PROBE = f"""
void {PROBE}NAME(void)
{{
    uint32_t *const opgain_port = (uint32_t *){PORTS:#x};
    opgain_operands opgain_io = {{
        .source = {{opgain_port[0], opgain_port[1], opgain_port[2], opgain_port[3]}},
        .immediate = {{opgain_port[4], opgain_port[5], opgain_port[6], opgain_port[7]}},
        .memory = (uint64_t)opgain_port[9] << 32 | opgain_port[8]}};
    opgain_execute_NAME(&opgain_io);
    opgain_port[0] = opgain_io.result[0];
    opgain_port[1] = opgain_io.result[1];
    opgain_port[2] = opgain_io.memory;
    opgain_port[3] = opgain_io.memory >> 32;
}}
"""


class CompiledMeanings:
    def __init__(
        self, extension: Extension, machine: Machine, target: Target, decoder: "Decoder"
    ) -> None:
        self._extension, self._machine = extension, machine
        self._target, self._decoder = target, decoder

    def outputs(self, instruction: Instruction, inputs: Sequence[Term]) -> list[Term]:
        """Both are laid out as for `Meaning`."""
        if self._image is None:
            raise UnsupportedError("C that only the host can compile")
        run, memory = (
            Run(self._image, _MOST_STEPS),
            Memory(self._image, dict(enumerate(inputs)), ()),
        )
        memory = run.call(self._image.probes[instruction.symbol], memory)
        return run.results(memory, [port(index) for index in range(4)])

    @cached_property
    def _image(self) -> Image | None:
        extension, target, cache = self._extension, self._target, plugin_cache()
        probes = (_PROBE.replace("NAME", one.symbol) for one in extension.instructions)
        text = extension_glue(extension, "") + "".join(probes)
        flags = ["-O2", "-std=gnu11", "-fsigned-char", *target.flags, *FLAGS, *INT32_AS_INT]
        flags += [f"-D{name}={value}" for name, value in extension.constants(self._machine).items()]
        for source in ("opgain/plugin.h", *extension.sources):
            flags += ["-include", str(source)]
        include = (data_path("include"), extension.file.parent, *extension.include)
        try:
            flags += cross.runtime(target).compiler_flags
            source = cache.generated({"probes.c": text}) / "probes.c"
            (compiled,) = cache.objects(
                [Compilation(cross.compiler(target), source, tuple(flags), include)]
            )
            return Image(link_alone(compiled, target, cache), self._decoder)
        except InputError:
            return None
