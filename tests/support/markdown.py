"""The repository's Markdown pages: their links, their anchors and their code blocks."""

import re
import subprocess
from collections import Counter
from functools import cache

import pytest
from support.assembly import ROOT

_FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


@cache
def tracked():
    """Every file in git that has not been deleted."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout", allow_module_level=True)
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def pages():
    return [name for name in tracked() if name.endswith(".md")]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8", errors="replace")


def code_blocks(text, languages):
    return [code for language, code in _FENCE.findall(text) if language in languages]


def links(text):
    """The targets of its links and images, without those to other sites."""
    prose = re.sub(r"`[^`]*`", "code", _FENCE.sub("", text))
    return [one for one in re.findall(r"\]\(([^)\s]+)\)", prose) if not re.match(r"\w+:", one)]


def anchors(text):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.+)$", _FENCE.sub("", text), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading)
        anchor = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1
