"""The figure and the table of where the energy goes."""

from collections.abc import Iterator

import pandas as pd

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.exhibits import MOST_BARS, held, panel_name, panels, seed_means
from opgain_analysis.answer.shares import parts
from opgain_analysis.content import Figure, Stack, Table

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
    axis, shown = panels(main, answer.measured_rankings)
    by_run = parts(answer.sweep.with_energy.set_index("run"))
    rows = [
        (offer.name, part, amount, panel_name(axis, ranking))
        for ranking in shown
        for offer in ranking.offers[:MOST_BARS]
        for part, amount in by_run.loc[offer.entry.runs].mean().items()
    ]
    yield Figure(
        NAME,
        TITLE,
        "The energy of each design, by share."
        + " Each panel has its own scale." * bool(axis)
        + f" The first {MOST_BARS} designs are drawn." * (len(main.offers) > MOST_BARS)
        + left_out(answer)
        + held(axis, main)
        + seed_means(answer),
        pd.DataFrame(rows, columns=["design", "share", "nanojoules", "panel"]),
        Stack(
            bar="design",
            value="nanojoules",
            part="share",
            column="panel" if axis else None,
            share_x=False,
        ),
    )


def shares_table(answer: Answer) -> Table:
    return Table(
        "energy",
        "Energy, power and energy-delay product of every point",
        "The energy is the sum of the core's, the design's and memory's, and is empty if one of "
        f"them is unknown. Its interval is that of sampling.{seed_means(answer)}",
        answer.table("energy"),
    )
