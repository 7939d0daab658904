"""Puts extensions' instructions into compiled code. docs/rewrite.md describes the method."""
