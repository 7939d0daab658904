"""The table and the few short findings that open a report."""
