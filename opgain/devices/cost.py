"""The released place of `design_cost`."""

from opgain.accelerators.cost import Cost, design_cost

__all__ = ["Cost", "design_cost"]
