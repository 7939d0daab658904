"""Designs given as Verilog: the ports that they must have, and the plug-ins made of them."""
