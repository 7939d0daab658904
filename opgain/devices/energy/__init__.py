"""The energy of a run: its units, its devices, their estimated parts and its memory."""
