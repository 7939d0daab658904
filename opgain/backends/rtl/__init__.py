"""Ibex's own Verilog, under Verilator, as a back end."""

from opgain.backends.rtl.backend import RtlBackend

__all__ = ["RtlBackend"]
