"""Users' own programs."""

from opgain.workloads.program.reading import program_from_path, program_from_table
from opgain.workloads.program.workload import UserProgram

__all__ = ["UserProgram", "program_from_path", "program_from_table"]
