"""What the designs of a sweep compete in. A gain is the baseline's amount over theirs."""

from dataclasses import dataclass

from opgain_analysis.sweep import SweepResults


@dataclass(frozen=True)
class Goal:
    noun: str
    column: str | None
    """Of `results.csv`. None for time, which is in cycles while there is one clock."""
    gain_factors: tuple[str, ...]
    """The columns whose product is a run's gain."""
    gain_column: str
    gain_title: str
    better: str = "better"
    best: str = "best"
    beats: str = "betters"

    def column_of(self, sweep: SweepResults) -> str:
        return self.column or sweep.duration

    @property
    def qualifier(self) -> str:
        """` in energy`. Here and below, time goes without saying."""
        return f" in {self.noun}" if self.column else ""

    @property
    def prefix(self) -> str:
        """Of the names of its tables and figures."""
        return f"{self.noun}-" if self.column else ""

    def title(self, words: str) -> str:
        return (f"{self.noun} {words}" if self.column else words).capitalize()


TIME = Goal("time", None, ("speedup",), "speedup", "Speed-up", "faster", "fastest", "outruns")
ENERGY = Goal(
    "energy",
    "nanojoules",
    ("energy_gain",),
    "energy_gain",
    "Energy gain",
    "thriftier",
    "thriftiest",
)
ENERGY_DELAY = Goal(
    "energy-delay", "energy_delay", ("energy_gain", "speedup"), "energy_delay_gain", "Gain"
)
