"""What a sweep with a baseline says of its designs: which is best, where, and at what cost.

docs/answers.md gives the rules.
"""
