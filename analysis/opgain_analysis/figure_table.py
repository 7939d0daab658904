"""A figure's data as a table, under a caption that says nothing of how they are drawn."""

import pandas as pd

from opgain_analysis.axes import count_points, uncapitalised
from opgain_analysis.chapters import plotted
from opgain_analysis.content import Bars, Figure, Lines, Stack, Table
from opgain_analysis.side_by_side import Headings, side_by_side
from opgain_analysis.stats import Mean, summarise
from opgain_analysis.wording import label, listed

_MOST_ACROSS = 7
_PANEL = "panel"


def table_of(figure: Figure) -> Table:
    chart, data = figure.chart, plotted(figure)
    worded = data.replace(dict(chart.words))
    mean: Mean = "arithmetic"
    if isinstance(chart, Bars | Lines):
        place, series, value, mean = chart.x, chart.colour, chart.y, chart.mean
        published, flag = chart.published, chart.flag
        if isinstance(chart, Lines) and chart.unmarked:
            worded = worded[~worded[chart.unmarked].astype(bool)]
    elif isinstance(chart, Stack):
        place, series, value, published, flag = chart.bar, chart.part, chart.value, None, None
    else:
        return Table(figure.name, figure.title, figure.facts, data, shown=worded)
    keys = list(dict.fromkeys(filter(None, (chart.row, chart.column, place))))
    spots = list(dict.fromkeys(filter(None, (*keys, series))))
    means = summarise(worded, spots, value, mean)
    shown = means["mean"].rename(value).reset_index()
    groups = worded.groupby(spots, sort=False, dropna=False)
    by = listed(uncapitalised(label(one)) for one in spots if one != _PANEL)
    facts = figure.facts or "Means of the runs." * (len(shown) < len(worded))
    if flag and worded[flag].any():
        shown["note"] = groups[flag].any().map({True: "flagged", False: None}).to_numpy()
    headings: Headings = {}
    if published and worded[published].notna().any():
        shown.insert(len(spots) + 1, published, groups[published].first().to_numpy())
    elif series and series not in keys and _is_grid(shown, keys, series):
        titles = {name: label(name) for name in (value, series)}
        shown, headings = side_by_side(_by_panel(shown, keys[:-1]), keys, series, [value], titles)
    headings[_PANEL] = "", "Setting"
    caption = f"{label(value)} by {by}. {facts}".strip()
    title = "" if figure.title == label(value) else figure.title
    return Table(figure.name, title, caption, data, shown=shown, headings=headings)


def _is_grid(rows: pd.DataFrame, keys: list[str], series: str) -> bool:
    count = rows[series].nunique()
    return 0 < count <= _MOST_ACROSS and 2 * len(rows) > count * count_points(rows, keys)


def _by_panel(rows: pd.DataFrame, panels: list[str]) -> pd.DataFrame:
    if not panels:
        return rows
    return rows.iloc[rows.groupby(panels, sort=False, dropna=False).ngroup().argsort(kind="stable")]
