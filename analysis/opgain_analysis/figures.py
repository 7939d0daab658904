"""Keeps `figures/` current: draws what changed, and removes what is stale."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from opgain_analysis.chapters import encode, plotted, to_json
from opgain_analysis.content import Figure
from opgain_analysis.drawers import ENDINGS, Drawers

_LEDGER = ".drawn.json"
_BLOCK_ROWS = 16384
"""A figure may have a row for every run, and as text those would fill the memory."""
_LIBRARIES = ("matplotlib", "seaborn", "pandas", "numpy", "pillow", "fonttools", "kiwisolver")


@cache
def _drawing_code() -> bytes:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    code = b"".join(source.read_bytes() for source in sources)
    versions = " ".join([sys.version, *map(version, _LIBRARIES)])
    return hashlib.sha256(code + versions.encode()).digest()


def _fingerprint(figure: Figure) -> str:
    data, digest = plotted(figure), hashlib.sha256(_drawing_code())
    digest.update(to_json(list(map(repr, data.dtypes))).encode())
    for start in range(0, len(data) or 1, _BLOCK_ROWS):
        stored = encode(replace(figure, data=data.iloc[start : start + _BLOCK_ROWS]))
        digest.update(to_json([stored["chart"], stored["columns"], stored["rows"]]).encode())
    return digest.hexdigest()


def _files(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}{ending}" for ending in ENDINGS]


def _read_ledger(folder: Path) -> dict[str, str]:
    try:
        ledger = json.loads((folder / _LEDGER).read_text(encoding="utf-8"))
        return {name: mark for name, mark in ledger.items() if Path(name).name == name}
    except (OSError, ValueError, AttributeError):
        return {}


def _changed(figures: Sequence[Figure], now: Mapping[str, str], folder: Path) -> list[Figure]:
    before = _read_ledger(folder)
    return [
        figure
        for figure in figures
        if before.get(figure.name) != now[figure.name]
        or not all(file.is_file() for file in _files(folder, figure.name))
    ]


def draw_ahead(figures: Sequence[Figure], folder: Path, drawers: Drawers) -> None:
    """Starts on what `refresh` will need, and writes nothing."""
    now = {figure.name: _fingerprint(figure) for figure in figures}
    drawers.start({now[one.name]: one for one in _changed(figures, now, folder)})


def refresh(figures: Sequence[Figure], folder: Path, drawers: Drawers | None = None) -> None:
    """Removes no file but those that an earlier call drew."""
    folder.mkdir(exist_ok=True)
    now = {figure.name: _fingerprint(figure) for figure in figures}
    changed = _changed(figures, now, folder)
    for name in _read_ledger(folder).keys() - now.keys():
        for file in _files(folder, name):
            file.unlink(missing_ok=True)
    # Until the drawing ends, the ledger must not vouch for a file that may be half written.
    unvouched = {**now, **{figure.name: "" for figure in changed}}
    (folder / _LEDGER).write_text(json.dumps(unvouched), encoding="utf-8")
    with nullcontext(drawers) if drawers else Drawers() as busy:
        busy.start({now[figure.name]: figure for figure in changed})
        for figure in changed:
            images = busy.finish(now[figure.name], figure)
            for file, image in zip(_files(folder, figure.name), images, strict=True):
                file.write_bytes(image)
    (folder / _LEDGER).write_text(json.dumps(now), encoding="utf-8")
