"""What an instruction gains, on which core, and whether a coprocessor would gain more."""
