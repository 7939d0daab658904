"""Whether a stack's bars are drawn to one scale, which its caption must know too."""

import pandas as pd

from opgain_analysis.content import Stack

_MOST_READABLE_RATIO = 10


def as_shares(chart: Stack, data: pd.DataFrame) -> bool:
    """Beside a much longer bar, a bar's parts could not be seen. Each then fills the width."""
    panels = [name for name in (chart.row, chart.column) if name]
    bars = [*panels, chart.bar]
    parts = data.groupby([*bars, chart.part], dropna=False)[chart.value].mean().reset_index()
    totals = parts.groupby(bars, dropna=False)[chart.value].sum().reset_index()
    totals = totals[totals[chart.value] > 0]
    scales = [totals]
    if panels and not chart.share_x:
        scales = [rows for _, rows in totals.groupby(panels, dropna=False)]
    return any(
        rows[chart.value].max() > _MOST_READABLE_RATIO * rows[chart.value].min() for rows in scales
    )


def scale_remark(chart: Stack, data: pd.DataFrame) -> str:
    """For a caption."""
    if as_shares(chart, data):
        return " Each bar shows the shares of its own total, which stands at its end."
    has_panels = chart.column is not None and data[chart.column].nunique() > 1
    return " Each panel has its own scale." * (has_panels and not chart.share_x)
