"""Puts the designs' names into a figure that was laid out by the sweep's axes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opgain_analysis.axes import brief
from opgain_analysis.chapters import plotted
from opgain_analysis.content import Figure
from opgain_analysis.sweep import SweepResults
from opgain_analysis.wording import label


def worded(sweep: SweepResults, figure: Figure) -> Figure:
    """For an axis that marks designs, alone or as a part of a joined category."""
    axes = {"accel", *(axis for values in sweep.names.values() for axis in values)}
    words = {}
    for column, cells in plotted(figure).items():
        title = str(column).lower()
        is_joined = column not in sweep.results and any(label(a).lower() in title for a in axes)
        if column in axes or is_joined or title.endswith(" and its settings"):
            texts = [cell for cell in cells.dropna().unique() if isinstance(cell, str)]
            if names := {text: name for text in texts if (name := _named(sweep, text)) != text}:
                words[str(column)] = names
    return replace(figure, chart=replace(figure.chart, words=words))


def _named(sweep: SweepResults, category: str) -> str:
    """`FIR-4, bus latency 10 cycles` for `fir, lanes 4, bus latency 10 cycles`."""
    parts = category.split(", ")
    for name, values in sorted(sweep.names.items(), key=lambda item: -len(item[1])):
        varied = {axis: value for axis, value in values.items() if axis in sweep.axes}
        spelt = [_spellings(axis, value) for axis, value in varied.items()]
        if spelt and all(forms.intersection(parts) for forms in spelt):
            covered = set[str]().union(*spelt)
            return ", ".join(dict.fromkeys(name if part in covered else part for part in parts))
    return ", ".join(sweep.accel_names.get(part, part) for part in parts)


def _spellings(axis: str, value: Any) -> set[str]:
    """Beside another key that ends in the same word, a key is written in full."""
    points: list[Mapping[str, Any]] = [{axis: value}, {axis: value, f"other.{axis}": value}]
    return {brief(point).split(", ")[0] for point in points}
