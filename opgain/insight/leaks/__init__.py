"""Whether a program's branches, addresses and latencies depend on its seed."""

from opgain.insight.leaks.findings import Finding
from opgain.insight.leaks.search import Leaks, leaks

__all__ = ["Finding", "Leaks", "leaks"]
