"""The energy of Ibex and its added instructions, from a replay of the run on its netlist."""
