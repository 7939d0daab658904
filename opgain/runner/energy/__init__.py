"""Measures the energy of finished runs."""
