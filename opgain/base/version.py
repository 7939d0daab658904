"""The release. Stated here because asking the package metadata would slow every start."""

VERSION = "1.0.0"
