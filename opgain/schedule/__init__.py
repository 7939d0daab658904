"""Static schedules of formula programs, and the devices that run them.

The names exported here are the public ones; docs/device-bus.md shows their use.
"""

from opgain.schedule.datapath import Datapath, Unit
from opgain.schedule.programs import read_programs
from opgain.schedule.result import Schedule, ScheduledOperation, Span, schedule

__all__ = [
    "Datapath",
    "Schedule",
    "ScheduledOperation",
    "Span",
    "Unit",
    "read_programs",
    "schedule",
]
