"""The limits on what opens a report."""

from opgain_analysis.content import LONGEST_FINDING, MOST_FINDINGS


def assert_opens_at_a_glance(chapter):
    assert chapter.opening_table.data["cycles"].notna().any()
    assert chapter.opening_figure
    assert 1 <= len(chapter.headlines) <= MOST_FINDINGS == 5
    for text in chapter.headlines:
        assert len(text) <= LONGEST_FINDING, text
        assert ". " not in text.replace("Fig. ", ""), text
