"""What a study is.

A study names its experiment files and has parts. The frame runs the experiments and then calls
each part, which yields findings, figures, tables and the measurements of published claims::

    def multiplier(results: Results) -> Iterator[Item]:
        runs = results["ernst-field"]
        cycles = mean(runs, "cycles", {"accel": "ffcp"})
        yield Finding(f"A multiplication takes {cycles:,.0f} cycles.")
        yield Measurement("ernst.msk5.cycles", cycles)

    STUDY = Study("ernst", "Title", "Summary.", ("ernst-field",), (multiplier,))

A study opens with the table of `answers.at_a_glance`, and with the first five findings that are a
`headline` or have a `brief`. Its other findings are details.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from opgain_analysis.answer.answer import Answer
from opgain_analysis.content import Figure, Finding, Table
from opgain_analysis.sweep import without_too_fast

from opgain.base.keys import Value
from opgain.experiment import Experiment
from opgain.model.columns import TOO_FAST

Where = Mapping[str, Value | list[Value] | None]
"""Column to value. A list allows any of its values, and None asks for an empty cell."""


class MissingError(Exception):
    """The runs lack what a part needs. The report says so, and the other parts go on."""


@dataclass(frozen=True)
class Measurement:
    """Our value for a row of the claims table."""

    claim: str
    value: float
    note: str = ""
    """Always shown. Say `calibrated` here if a constant comes from the table compared with."""
    cause: str = ""
    """Why the value differs from the published one. Shown only if it is outside the band."""


Item = Finding | Figure | Table | Measurement


@dataclass(frozen=True)
class Question:
    """How the user's question departs from the studies as they are shipped."""

    backend: str = "builtin"
    machine: str | None = None
    settings: Mapping[str, Value] = field(default_factory=dict)
    params: Mapping[str, Value] = field(default_factory=dict)
    """May hold `workload`."""
    budget: float | None = None
    """The most NAND2 equivalents that an accelerator may cost."""
    costs: Path | None = None
    """The user's own cost table."""
    extensions: tuple[str | Path, ...] = ()
    """The user's own instructions and devices."""


@dataclass(frozen=True, eq=False)
class Results:
    """The runs of a study's experiments. Failed runs are left out, and the report lists them."""

    runs: Mapping[str, pd.DataFrame]
    """By experiment: the rows of `results.csv`."""
    read_table: Callable[[str, str], pd.DataFrame]
    question: Question = field(default_factory=Question)
    answers: Mapping[str, Answer] = field(default_factory=dict)
    own_designs: Collection[str] = ()
    """The values of `accel` that the user's extensions and devices bring."""

    def __getitem__(self, experiment: str) -> pd.DataFrame:
        """The runs of hardware that could be built, so that no other wins a verdict."""
        runs = self.at_any_clock(experiment)
        if "flags" in runs:
            runs = without_too_fast(runs).copy()
        if runs.empty:
            raise MissingError(f"every run of the experiment {experiment} is flagged {TOO_FAST}")
        return runs

    def at_any_clock(self, experiment: str) -> pd.DataFrame:
        """With the runs that are too fast, for figures that no clock changes."""
        if experiment not in self.runs or self.runs[experiment].empty:
            raise MissingError(f"the experiment {experiment} has no finished runs")
        return self.runs[experiment].copy()

    def answer(self, experiment: str) -> Answer:
        """Its break-evens, Pareto fronts and splits, as any sweep with a baseline has them."""
        if experiment not in self.answers:
            raise MissingError(f"the experiment {experiment} has no finished runs")
        return self.answers[experiment]

    def table(self, experiment: str, name: str) -> pd.DataFrame:
        """A further table, such as `regions`, with the parameters and keys of each row's run."""
        return self.read_table(experiment, name)


Part = Callable[[Results], Iterable[Item]]


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    summary: str
    """What it asks and on whose work it rests, in a short paragraph."""
    experiments: tuple[str, ...]
    """Files in `configs/experiments/`, without the ending."""
    parts: tuple[Part, ...]
    narrow: Callable[[Question], "Study"] | None = None
    """For a study of which a user's question may concern only some experiments and parts."""
    load: Callable[[str, Question], Experiment] | None = None
    """For a study that puts the user's own designs into its experiment files."""
    concerns: Callable[[Question], bool] | None = None
    """For a study of a program of its own: whether a question put to all studies is one for it."""
    break_evens: Collection[str] = ()
    """The experiments whose break-evens it tells, and which therefore run further points."""


def select(runs: pd.DataFrame, where: Where) -> pd.DataFrame:
    """The rows that match. Raises MissingError if there are none."""
    return runs[_matches(runs, where)]


def _matches(runs: pd.DataFrame, where: Where) -> NDArray[np.bool_]:
    matches = np.ones(len(runs), bool)
    for column, wanted in where.items():
        if column not in runs:
            if wanted is not None:
                raise MissingError(f"no run has a value for {column}")
        elif wanted is None:
            matches &= runs[column].isna().to_numpy(bool)
        else:
            allowed = wanted if isinstance(wanted, list) else [wanted]
            matches &= runs[column].isin(allowed).to_numpy(bool)
    if not matches.any():
        described = ", ".join(f"{column} = {wanted}" for column, wanted in where.items())
        raise MissingError(f"no finished run has {described}")
    return matches


def mean(runs: pd.DataFrame, column: str, where: Where | None = None) -> float:
    """The mean of a column over the rows that match, which are usually one point's seeds."""
    matches = _matches(runs, where or {})
    if column not in runs or (cells := runs[column][matches]).isna().any():
        raise MissingError(f"the runs do not measure {column}")
    return float(cells.mean())


def point(run: "pd.Series[Any]") -> dict[str, Value]:
    """The cells of a run that are not empty."""
    return {str(column): value for column, value in run.dropna().items()}
