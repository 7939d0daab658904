"""The figure and the table of where the energy goes."""

from collections.abc import Iterator

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.exhibits import (
    MOST_BARS,
    held,
    panel_name,
    seed_means,
    settings_left_out,
    stacked_panels,
)
from opgain_analysis.answer.shares import parts
from opgain_analysis.content import Figure, Stack, Table
from opgain_analysis.stacks import scale_remark

NAME, TITLE = "energy-shares", "Where the energy goes"


def left_out(answer: Answer) -> str:
    """For a caption."""
    is_whole = answer.sweep.with_energy["nanojoules"].notna().all()
    return "" if is_whole else " Runs that lack a share are not drawn."


def shares_figure(answer: Answer) -> Iterator[Figure]:
    """By design, in the settings that the findings name. `answer` is in energy."""
    main = answer.most_usual(answer.measured_rankings)
    if main is None or len(main.offers) < 2:
        return
    axis, shown = stacked_panels(main, answer.measured_rankings)
    by_run = parts(answer.sweep.with_energy.set_index("run"))
    rows = [
        (offer.name, part, amount, panel_name(axis, ranking))
        for ranking in shown
        for offer in ranking.offers[:MOST_BARS]
        for part, amount in by_run.loc[offer.entry.runs].mean().items()
    ]
    data = pd.DataFrame(rows, columns=["design", "share", "nanojoules", "panel"])
    column = "panel" if axis else None
    chart = Stack(bar="design", value="nanojoules", part="share", column=column, share_x=False)
    facts = held(axis, main) + seed_means(answer)
    yield Figure(
        NAME,
        TITLE,
        "The energy of each design, by share."
        + scale_remark(chart, data)
        + f" The first {MOST_BARS} designs are drawn." * (len(main.offers) > MOST_BARS)
        + left_out(answer)
        + settings_left_out(shown, answer.measured_rankings)
        + facts,
        data,
        chart,
        facts=facts.strip(),
    )


def shares_table(answer: Answer) -> Table:
    return Table(
        "energy",
        "Energy, power and energy-delay product of every point",
        "The energy is the sum of the core's, the design's and memory's, and is empty if one of "
        f"them is unknown. Its interval is that of sampling.{seed_means(answer)}",
        answer.table("energy"),
    )
