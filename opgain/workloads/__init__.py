"""Users' own programs."""

from opgain.workloads.reading import program_from_table
from opgain.workloads.words import program_from_path
from opgain.workloads.workload import UserProgram

__all__ = ["UserProgram", "program_from_path", "program_from_table"]
