"""The output folder: a sweep's tables and its manifest. docs/experiments.md has the format."""
