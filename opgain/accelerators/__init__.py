"""What each design is: its kind, its label, what it replaces in the suite, and its cost."""

from opgain.accelerators.accelerator import Accelerator
from opgain.accelerators.registry import Accelerators, suite

__all__ = ["Accelerator", "Accelerators", "suite"]
