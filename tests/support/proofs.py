"""A prover for a machine, and programs built with whole functions replaced."""

import functools
from pathlib import Path

from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.rewrite.decoding import decoder_for
from opgain.rewrite.proof import Prover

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
