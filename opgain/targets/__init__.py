"""One module for each instruction set, and the reading of its ELF files."""
