"""The energy of a synthesised netlist, from the gates that switch."""
