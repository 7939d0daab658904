"""Area and critical path of Verilog, from Yosys and OpenSTA. docs/synthesis.md has the method."""
