"""Runs jobs on the user's own gem5, which `OPGAIN_GEM5` names."""

from opgain.backends.gem5.backend import Gem5Backend

__all__ = ["Gem5Backend"]
