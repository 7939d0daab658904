"""Proves rewritten code equal to the original."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from opgain.model.job import Machine
from opgain.model.machine import isa_of
from opgain.plugins import PluginSet
from opgain.plugins.build import plugin_cache
from opgain.plugins.model import Instruction
from opgain.rewrite.proof.blocks import Block, Known, ReadOnly, Step, Surroundings, Use
from opgain.rewrite.proof.from_c import CompiledMeanings
from opgain.rewrite.proof.judge import Finding, Judge
from opgain.rewrite.proof.meaning import Meaning, Translation
from opgain.rewrite.proof.samples import Samples
from opgain.rewrite.proof.solver import installed_solver
from opgain.rewrite.proof.sweep import Sweep, Verdict
from opgain.rewrite.proof.terms import Term, joined
from opgain.rewrite.proof.verbs import Place, UnsupportedError
from opgain.targets import TARGETS
from opgain.toolchain.cache import digest

if TYPE_CHECKING:
    from opgain._simulator import Decoder

_SAMPLES = 128


def prover_identity() -> str:
    """It belongs in the key of whatever is kept that depends on a verdict."""
    return digest(installed_solver(), _own_source())


@cache
def _own_source() -> str:
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


class Prover:
    """`decoder` has the meanings as they run on this machine."""

    def __init__(self, plugins: PluginSet, machine: Machine, decoder: "Decoder") -> None:
        self.decoder = decoder
        self._extensions, self._machine = plugins.encoded(isa_of(machine)), machine
        self._judge = Judge(plugin_cache())
        self._meanings: dict[str, Meaning] = {}

    def block(
        self,
        before: Sequence[Step | Use],
        after: Sequence[Step | Use],
        live: Mapping[Place, int],
        known: Mapping[int, Known] | None = None,
        read_only: ReadOnly = lambda address, size: None,
    ) -> Verdict:
        """Whether both leave the same in memory and in the `live` bits, and go on alike."""
        samples = Samples(_SAMPLES)
        shared = Surroundings(known or {}, read_only, samples)
        try:
            old = Block(shared).run(before, self.meaning)
            addresses = [address for address, _ in shared.tables.values()]
            new = Block(shared).run(after, self.meaning)
        except UnsupportedError:
            return Verdict.REFUTED
        pairs = [(old[place] & bits, new[place] & bits) for place, bits in live.items()]
        pairs += [(old.memory, new.memory), (old.leaving, new.leaving)]
        sweep = Sweep(self._judge, samples, [*addresses, *(first for first, _ in pairs)])
        return sweep.compare(pairs)

    def function(self, before: Sequence[Term], after: Sequence[Term]) -> Verdict:
        """Whether a whole function's results are equal. Algebra may prove it without the solver."""
        finding = self._judge.compare(joined(before), joined(after), algebra_first=True)
        verdicts = {Finding.EQUAL: Verdict.PROVED, Finding.UNDECIDED: Verdict.TESTED}
        return verdicts.get(finding, Verdict.REFUTED)

    def meaning(self, instruction: Instruction) -> Meaning:
        if instruction.mnemonic not in self._meanings:
            extension = next(
                one
                for one in self._extensions
                if any(own.mnemonic == instruction.mnemonic for own in one.instructions)
            )
            translation: Translation
            if extension.implementation_on(self._machine) == "verilog":
                from opgain.rewrite.proof.from_verilog import VerilogMeanings  # slow to import

                translation = VerilogMeanings(extension, self._machine)
            else:
                target = TARGETS[isa_of(self._machine)]
                translation = CompiledMeanings(extension, self._machine, target, self.decoder)
            for own in extension.instructions:
                self._meanings[own.mnemonic] = Meaning(extension, own, self.decoder, translation)
        return self._meanings[instruction.mnemonic]
