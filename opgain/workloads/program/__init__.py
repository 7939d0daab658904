"""Users' own programs."""

from opgain.workloads.program.reading import program_from_path, program_from_table
from opgain.workloads.program.workload import Program

__all__ = ["Program", "program_from_path", "program_from_table"]
