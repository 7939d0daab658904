"""The output folder: a sweep's tables and its manifest. docs/output.md describes the format."""
