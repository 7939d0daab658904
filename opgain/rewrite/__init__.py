"""Puts extensions' instructions into compiled code. docs/propose.md says what can be matched.

1. Each file's assembly is linked alone, and the simulator's decoder turns it into actions.
2. Flow analysis finds each function's live registers, known bits and demanded bits.
3. Each block becomes a graph of values, whose cuts are tried against each instruction.
4. The matches that save most are chosen. The block is reordered and gets its registers afresh.
5. The new block is assembled, decoded again, and held against the old one by the prover.
"""
