"""Instruction or coprocessor, in energy."""

from opgain.studies.base import Study
from opgain.studies.energy import ghash, point_multiplication
from opgain.studies.energy.measured import is_answerable
from opgain.studies.recorded_energy import EXPERIMENTS

STUDY = Study(
    "energy",
    "Energy: instruction or coprocessor on Ibex",
    "Which design takes the least energy for a point multiplication and for GHASH, and whether it "
    "is also the fastest. Each run's own activity drives the synthesised gates of the core and of "
    "the design. Wires and the clock tree are left out, so ratios are sounder than joules.",
    EXPERIMENTS,
    (*point_multiplication.PARTS, *ghash.PARTS),
    concerns=is_answerable,
    break_evens=EXPERIMENTS,
)
