"""What opens a sweep's report and its summary in the terminal: the designs and the findings."""

from opgain_analysis.answer.answer import Answer
from opgain_analysis.content import Chapter
from opgain_analysis.designs_shape import shaped_designs
from opgain_analysis.glance.choice import glance
from opgain_analysis.sweep_findings import findings


def opening_chapter(answer: Answer) -> Chapter:
    designs = glance(answer)
    return Chapter("sweep", "", "", tuple(findings(designs)), (shaped_designs(designs),))
