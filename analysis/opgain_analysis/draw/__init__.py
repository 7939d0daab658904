"""Draws a chart into image files."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from opgain_analysis.content import Bars, Chart, Gantt, Lines, Scatter, Stack
from opgain_analysis.draw.bars import bars
from opgain_analysis.draw.boxes import gantt, stack
from opgain_analysis.draw.scatter import scatter
from opgain_analysis.draw.series import lines
from opgain_analysis.draw.style import SETTINGS

__all__ = ["draw", "images"]


def _compose(chart: Chart, data: pd.DataFrame) -> Figure:
    match chart:
        case Bars():
            return bars(chart, data)
        case Lines():
            return lines(chart, data)
        case Stack():
            return stack(chart, data)
        case Scatter():
            return scatter(chart, data)
        case Gantt():
            return gantt(chart, data)


@contextmanager
def _laid_out(chart: Chart, data: pd.DataFrame) -> Iterator[Figure]:
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _compose(chart, data.reset_index(drop=True).replace(dict(chart.words)))
        # Saving a figure that has a layout engine draws it twice, so it is laid out here, once.
        if engine := figure.get_layout_engine():
            figure.set_dpi(matplotlib.rcParams["savefig.dpi"])
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield figure


def _image(figure: Figure, ending: str) -> bytes:
    image, undated = io.BytesIO(), {"CreationDate": None} if ending == ".pdf" else None
    figure.savefig(image, format=ending.removeprefix("."), metadata=undated)
    return image.getvalue()


def images(chart: Chart, data: pd.DataFrame, endings: Iterable[str]) -> list[bytes]:
    """In the format that each ending names. The same data give the same bytes."""
    with _laid_out(chart, data) as figure:
        return [_image(figure, ending) for ending in endings]


def draw(chart: Chart, data: pd.DataFrame, files: Iterable[Path]) -> Figure:
    """Writes each file in the format that its ending names."""
    with _laid_out(chart, data) as figure:
        for file in files:
            file.write_bytes(_image(figure, file.suffix))
    return figure
