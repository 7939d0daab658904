"""Finds instructions for programs, builds them and measures them. See docs/propose.md."""
