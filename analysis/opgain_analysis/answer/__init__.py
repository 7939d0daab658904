"""What a sweep with a baseline says of its designs: which is best, where, and at what cost.

docs/experiments.md gives the rules.
"""
