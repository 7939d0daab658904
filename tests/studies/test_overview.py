"""What opens the report of several studies."""

import pandas as pd
from opgain_analysis.content import Bars, Chapter, Figure, Finding, Table

from opgain.studies import overview


def study(name, *findings):
    data = pd.DataFrame({"design": [name], "cycles": [1]})
    chart = Bars(x="design", y="cycles")
    exhibits = (
        Figure(f"{name}-first", "", "", data, chart),
        Figure(f"{name}-main", "", "", data, chart, opens=True),
        Table(f"{name}-at-a-glance", "", "", data, opens=True),
    )
    return Chapter(name, name, "", findings, exhibits)


def test_the_projects_question_and_the_ipc_sweep_lead():
    studies = [
        study("bartolini", Finding("Other.", True), Finding("IPC.", True, topic=overview.IPC)),
        study("versus", Finding("Long.", brief="Device.", topic=overview.COPROCESSOR)),
        study("tuned", Finding("Gain.", True, topic=overview.GAIN)),
    ]
    first, *others = overview.with_opening(studies)
    assert others == studies
    assert first.headlines == ("Gain.", "IPC.", "Device.")
    assert first.opening_figure.name == "bartolini-main"
    assert (first.opening_table.name, first.opening_table.data["design"][0]) == (
        "designs",
        "versus",
    )


def test_otherwise_the_first_study_gives_the_table_of_designs():
    chapters = overview.with_opening([study("ernst"), study("versus")])
    assert [one.opening_table.name for one in chapters] == ["designs", "versus-at-a-glance"]
