"""The designs of one setting side by side, and which of them are the best."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.doubts import Score, close_calls, doubt_of
from opgain_analysis.answer.entry import Setting
from opgain_analysis.answer.estimates import caveat
from opgain_analysis.answer.pareto import Ranking, doubt_of_order
from opgain_analysis.answer.units import GATES
from opgain_analysis.glance.marks import GUESSED
from opgain_analysis.glance.rows import AREA, CLOCK, ENERGY, Row

_FIGURES = ("cycles", "speedup", "microseconds", GATES.column, AREA, CLOCK, ENERGY)
COLUMNS = ("design", *_FIGURES, "best", GUESSED, "note")


@dataclass(frozen=True)
class Verdict:
    """The best designs in one respect: several if they tie, and none if there is no contest."""

    rows: tuple[Row, ...] = ()
    doubt: str = ""
    """Sentences that say what could overturn it."""


def _least(scores: Mapping[Row, Score]) -> Verdict:
    if len(scores) < 2:
        return Verdict()
    least = min(score.amount for score in scores.values())
    best = tuple(row for row, score in scores.items() if math.isclose(score.amount, least))
    return Verdict(best, doubt_of(close_calls(map(scores.__getitem__, best), scores.values())))


@dataclass(frozen=True, eq=False)
class Glance:
    answer: Answer
    setting: Setting
    rows: tuple[Row, ...]
    ranking: Ranking | None = None
    """Of the same designs, if a baseline ranks them."""
    is_contest: bool = True
    """False where the rows do different work, so that the fastest is merely the smallest."""

    @cached_property
    def fastest(self) -> Verdict:
        return _least({row: row.time for row in self.rows if row.time and self.is_contest})

    @cached_property
    def thriftiest(self) -> Verdict:
        return _least({row: row.energy for row in self.rows if row.energy and self.is_contest})

    @cached_property
    def within_budget(self) -> Verdict:
        ranking, budget = self.ranking, self.answer.budget
        if ranking is None or budget is None:
            return Verdict()
        best = ranking.within(budget)
        affordable = [offer for offer in ranking.priced if offer.price.gates <= budget]
        return Verdict(
            tuple(row for row in self.rows if row.name in {offer.name for offer in best}),
            caveat(ranking.doubts_within(budget)) + doubt_of_order(best, affordable),
        )

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """By the words that mark them."""
        return {
            "fastest": self.fastest,
            "thriftiest": self.thriftiest,
            "best in budget": self.within_budget,
        }

    @property
    def baseline_name(self) -> str:
        answer = self.answer
        return answer.baseline_name(self.ranking) if self.ranking else answer.sweep.baseline_name

    def _titles(self) -> Iterator[str | None]:
        """Of each row."""
        titles: dict[Row, list[str]] = {}
        for title, verdict in self.verdicts.items():
            for row in verdict.rows:
                titles.setdefault(row, []).append(title + " (unsure)" * bool(verdict.doubt))
        return (", ".join(titles.get(row, ())) or None for row in self.rows)

    @cached_property
    def data(self) -> pd.DataFrame:
        """As `tables/designs.csv`."""
        unit = self.answer.contest.unit
        columns = [unit.column if column == GATES.column else column for column in _FIGURES]
        figures = pd.DataFrame([row.figures for row in self.rows], columns=columns, dtype=float)
        texts = {
            "best": list(self._titles()),
            GUESSED: [" ".join(row.guessed) or None for row in self.rows],
            "note": ["; ".join(row.notes) or None for row in self.rows],
        }
        table = figures.convert_dtypes().join(pd.DataFrame(texts))
        table.insert(0, "design", [row.name for row in self.rows])
        return table
