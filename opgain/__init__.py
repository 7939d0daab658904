"""What an instruction gains, on which core, and whether a coprocessor would gain more.

docs/experiments.md describes these names. Whatever the docs do not name is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from opgain.base.address_space import economise as _economise
from opgain.base.errors import ChangedInputError, ImpossibleError, InputError, OpgainError, RunError
from opgain.base.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from opgain.execution.pruning import cache_usage, prune_cache
    from opgain.experiment import Experiment, load_experiment, parse_experiment
    from opgain.insight import AnnotatedInstruction, annotate, trace
    from opgain.insight.comparison import Comparison, compare
    from opgain.insight.leaks import Leaks, leaks
    from opgain.model.results import Run
    from opgain.reproduction import reproduce
    from opgain.runner.one_run import run
    from opgain.runner.sweep import Sweep, run_sweep, sweep

__all__ = [
    "AnnotatedInstruction",
    "ChangedInputError",
    "Comparison",
    "Experiment",
    "ImpossibleError",
    "InputError",
    "Leaks",
    "OpgainError",
    "Run",
    "RunError",
    "Sweep",
    "__version__",
    "annotate",
    "cache_usage",
    "compare",
    "leaks",
    "load_experiment",
    "parse_experiment",
    "prune_cache",
    "reproduce",
    "run",
    "run_sweep",
    "sweep",
    "trace",
]

_economise()  # before any thread starts, in a worker too

# Imported on first use, since each worker process and each command starts with this file.
_HOMES = {
    "insight.comparison": ("Comparison", "compare"),
    "insight.leaks": ("Leaks", "leaks"),
    "experiment": ("Experiment", "load_experiment", "parse_experiment"),
    "insight": ("AnnotatedInstruction", "annotate", "trace"),
    "execution.pruning": ("cache_usage", "prune_cache"),
    "model.results": ("Run",),
    "runner.one_run": ("run",),
    "reproduction": ("reproduce",),
    "runner.sweep": ("Sweep", "run_sweep", "sweep"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"opgain.{module}"), name)
        raise AttributeError(f"module 'opgain' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
