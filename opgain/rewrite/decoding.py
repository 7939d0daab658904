"""The simulator's decoder, for one machine and its plug-ins."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from opgain.backends.libraries import library_path
from opgain.base.compiled import load_simulator
from opgain.base.errors import InputError
from opgain.model.design_keys import for_simulator
from opgain.model.job import Machine, Plugin
from opgain.model.machine import isa_of
from opgain.targets import Target
from opgain.targets.dialect import Dialect

if TYPE_CHECKING:
    from opgain._simulator import Decoder


def decoder_for(machine: Machine, plugins: Sequence[Plugin]) -> "Decoder":
    """Both are as in a job."""
    settings = {key: value for key, value in for_simulator(machine).items() if value is not None}
    files = [(os.fsencode(library_path(one)), dict(one.parameters)) for one in plugins]
    try:
        decoder: Decoder = load_simulator().Decoder(settings | {"core.isa": isa_of(machine)}, files)
    except RuntimeError as error:
        raise InputError(str(error)) from None
    return decoder


def dialect_of(target: Target) -> Dialect:
    if target.dialect is None:
        raise InputError(f"opgain cannot rewrite {target.title} code; choose another core.isa.")
    return target.dialect
