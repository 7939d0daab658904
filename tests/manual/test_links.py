"""Whatever points to a page of the manual finds it."""

import re
from pathlib import Path

import pytest
from support.assembly import ROOT
from support.markdown import anchors, links, pages, read, tracked


def leads_nowhere(page, link):
    name, _, anchor = link.partition("#")
    target = (ROOT / page).parent / name if name else ROOT / page
    return not target.exists() or bool(anchor and anchor not in anchors(read(target)))


def test_links_and_anchors_are_read_as_github_does():
    text = (
        "# gem5's `a.b`\n```sh\n# [no](x.md)\n```\n## A\n## A\n[`y`](y.md#z) `[a](b)` [c](http://d)"
    )
    assert list(anchors(text)) == ["gem5s-ab", "a", "a-1"]
    assert links(text) == ["y.md#z"]
    assert leads_nowhere("README.md", "docs/reference.md#no-such-heading")


@pytest.mark.parametrize("page", pages())
def test_every_link_leads_somewhere(page):
    assert [link for link in links(read(page)) if leads_nowhere(page, link)] == []


def test_every_page_that_the_source_names_exists():
    """Files that an earlier release wrote are kept as they were, and so are left out."""
    missing = [
        f"{name}: {link}"
        for name in tracked()
        if not name.startswith("tests/release/v")
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", read(name))
        if leads_nowhere("README.md", link) and ROOT / name != Path(__file__)
    ]
    assert missing == []
