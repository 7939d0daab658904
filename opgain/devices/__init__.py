"""Keeps a released import working. The code is in `opgain.accelerators`."""
