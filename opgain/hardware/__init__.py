"""Reading Verilog, Verilator, synthesis and cell libraries. docs/cost.md has the method."""
