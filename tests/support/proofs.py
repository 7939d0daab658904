"""A prover for a machine, and programs as they are before and after rewriting."""

import functools
from dataclasses import replace
from pathlib import Path

from opgain.backends.builtin import BuiltinBackend
from opgain.model.job import Job
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.rewrite.decoding import decoder_for
from opgain.rewrite.program import rewritten_program
from opgain.rewrite.proof import Prover
from opgain.toolchain import compile_program

MIXED = Path(__file__).parents[1] / "rewrite" / "mixed"
MACHINES = ("ibex", "xscale", "cortex-m4")


def new_prover(machine="ibex", extensions=(MIXED,), settings=None):
    """With all instructions, by their mnemonics."""
    plugins = load_plugins(extensions)
    resolved = resolve_machine(machine, settings or {}, plugins.keys())
    encoded = plugins.encoded(resolved["core.isa"])
    instructions = {one.mnemonic: one for extension in encoded for one in extension.instructions}
    return Prover(plugins, resolved, decoder_for(resolved, plugins.for_job(resolved))), instructions


shared_prover = functools.cache(new_prover)


def before_and_after(sources, machine, accel, extensions=(), settings=None):
    """The outcomes of a program as compiled and as rewritten, and the report. Nothing here falls
    back to the first if the second is wrong or slower."""
    plugins = load_plugins(extensions)
    resolved = resolve_machine(machine, settings or {}, plugins.keys())
    built = plugins.for_job(resolved)
    plain = compile_program(sources, plugins, isa=resolved["core.isa"])
    elf, report = rewritten_program(replace(sources, rewrite=(accel,)), plugins, resolved, built)
    before, after = BuiltinBackend().run(
        [Job(one, resolved, plugins=built) for one in (plain, elf)]
    )
    assert (before.error, after.error) == (None, None)
    return before, after, report
