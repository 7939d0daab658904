"""Turns an output folder into figures and a report."""
