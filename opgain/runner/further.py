"""Runs the further points that narrow a sweep's break-evens. The analysis chooses them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from opgain.base.errors import InputError, RunError
from opgain.base.progress import progress_bar
from opgain.model.columns import EXTENSION_UNUSED, UNCHECKED
from opgain.model.results import OK
from opgain.runner.measure import SweepRunner
from opgain.runner.output.further import ENERGY_FIELDS, Further, FurtherRun
from opgain.runner.output.rows import Row, make_row
from opgain.runner.plan import Choice

if TYPE_CHECKING:
    from opgain_analysis.answer.answer import Answer
    from opgain_analysis.answer.entry import Entry

_Variation = tuple[int, str, float]
"""The number of one of the user's rows, an axis, and another value for it."""


class Origin(NamedTuple):
    """All that further points need of one of the user's rows."""

    choice: int
    output_hash: bytes
    baseline: int | None
    """The number of that row."""
    cleared: tuple[str, ...]
    """Flags that stay only where the comparison with its baseline left them on the row."""

    @classmethod
    def of(cls, row: Row) -> "Origin":
        baseline = row.baseline.slot.number if row.baseline else None
        return cls(row.slot.choice, row.output_hash, baseline, _cleared(row.flags, row.is_software))


@cache
def _cleared(flags: tuple[str, ...], is_software: bool) -> tuple[str, ...]:
    return tuple(
        flag for flag in (UNCHECKED, *[EXTENSION_UNUSED] * is_software) if flag not in flags
    )


class FurtherRunner:
    def __init__(
        self,
        measurement: SweepRunner,
        rows: Sequence[Origin],
        where: Callable[[Choice], bool] | None,
        progress: bool,
    ) -> None:
        self._measurement, self._rows = measurement, rows
        self._where, self._progress = where, progress
        self._unwanted: set[tuple[str, float]] = set()

    def narrow(self, answer: "Answer") -> Further:
        """Every round's points run together. It uses up `answer`."""
        from opgain_analysis.answer.narrowing import Narrowing

        answers, is_possible = answer.in_every_goal, cache(self._is_possible)
        narrowings = [Narrowing(one, is_possible) for one in answers]
        runs: list[FurtherRun] = []
        for points in chain.from_iterable(one.rounds() for one in narrowings):
            wanted = [(run, one.axis, one.value) for one in points for run in one.entry.runs]
            new = [
                self._described(number, variation, result)
                for number, (variation, result) in enumerate(self._checked(wanted), len(runs) + 1)
            ]
            for one in answers:  # a run serves both time and energy
                one.contest.add_further(run._asdict() for run in new)
            runs += new
        impossible = [
            (axis, low, high, design, rival)
            for axis, low, high, design, rival in set().union(
                *(one.impossible for one in narrowings)
            )
            if not any(name == axis and low < value < high for name, value in self._unwanted)
        ]
        return Further(runs, impossible)

    def _choice(self, run: int) -> Choice:
        """A row's values as the experiment states them: what it leaves unset stays unset."""
        return self._measurement.planner.choice(self._rows[run - 1].choice)

    def _varied(self, run: int, axis: str, value: float) -> Choice:
        """Raises InputError if the axis does not take the value."""
        planner, choice = self._measurement.planner, self._choice(run)
        key = planner.keys.get(axis) or planner.parameters_of(str(choice["workload"]))[axis]
        return {**choice, axis: key.parse(_plain(value))}

    def _is_possible(self, entry: "Entry", axis: str, value: float) -> bool:
        try:
            choice = self._varied(entry.runs[0], axis, value)
            self._measurement.planner.identity(choice)
        except InputError:
            return False
        with suppress(LookupError):  # `where` may know only the experiment's own values
            if not self._where or self._where(choice):
                return True
        self._unwanted.add((axis, value))
        return False

    def _checked(self, wanted: Sequence[_Variation]) -> Iterable[tuple[_Variation, Row | str]]:
        """As in the sweep, an answer that nothing else checks must equal the baseline's."""
        choices = [self._varied(*variation) for variation in wanted]
        results = self._run(choices)
        unchecked = []
        for (run, axis, _), choice, row in zip(wanted, choices, results, strict=True):
            if isinstance(row, Row) and row.status == OK and row.verified is None:
                # On another machine, the same output as before needs no second opinion.
                is_same = "." in axis and row.output_hash == self._rows[run - 1].output_hash
                if not is_same and (baseline := self._baseline_of(run, axis, choice)):
                    unchecked.append((row, baseline))
        baselines = self._run([baseline for _, baseline in unchecked])
        for (row, _), other in zip(unchecked, baselines, strict=True):
            if isinstance(other, str) or other.status != OK:
                row.status = "Its baseline did not finish, so its output cannot be checked."
            elif row.output_hash != other.output_hash:
                row.status = "The output differs from the baseline's."
        return zip(wanted, results, strict=True)

    def _baseline_of(self, run: int, axis: str, choice: Choice) -> Choice | None:
        baseline = self._rows[run - 1].baseline
        if baseline is None:
            return None
        own = self._choice(baseline)
        return {**own, axis: choice[axis], **self._measurement.experiment.baseline}

    def _run(self, choices: Sequence[Choice]) -> list[Row | str]:
        """For each, its row or else why it has none. The user's own rows stand in any case."""
        if not choices:
            return []
        runner = self._measurement.over(choices)
        rows, failure = {}, ""
        try:
            runner.synthesise(self._progress)
            with (
                progress_bar("break-evens", self._progress) as show,
                closing(runner.runs()) as runs,
            ):
                for slot, point, run, stdout in runs:
                    rows[slot] = make_row(slot, point, run, stdout, runner.experiment.plugins)
                    show(len(rows), len(choices))
        except (InputError, RunError) as error:
            failure = str(error)

        def result(choice: Choice) -> Row | str:
            with suppress(InputError, KeyError):
                return rows[runner.slots[runner.planner.identity(choice)]]
            reason = next((why for other, why in runner.skipped if other == choice), None)
            # One point's Verilog may have ended the round before the others had their turn.
            return reason or (failure if len(choices) == 1 else self._run([choice])[0])

        return list(map(result, choices))

    def _described(self, number: int, variation: _Variation, row: Row | str) -> FurtherRun:
        run, axis, value = variation
        place = number, run, axis, _plain(value)
        if isinstance(row, str) or row.status != OK:
            return FurtherRun(*place, row if isinstance(row, str) else row.status)
        cleared = self._rows[run - 1].cleared
        flags = " ".join(flag for flag in row.flags if flag not in cleared)
        figures = row.energy.figures(row.microseconds) if row.energy else {}
        energy = (figures.get(name) for name in ENERGY_FIELDS)
        return FurtherRun(*place, OK, row.regions[0].cycles, row.microseconds, flags, *energy)


def _plain(value: float) -> float:
    return int(value) if value == int(value) else value
