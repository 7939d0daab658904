"""The figures' font. It comes with matplotlib, so a figure looks the same everywhere."""

import os
import zlib
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager

_WHOLE = "DejaVu Sans"
_PART = "DejaVu Sans Basic"
_CHARACTERS = "".join(map(chr, range(0x20, 0x7F))) + "\N{NO-BREAK SPACE}\N{FIGURE SPACE}ó²µ×–−…"
_FAMILY_NAMES = (1, 4, 16)  # entries of a font's table of names
_POSTSCRIPT_NAME = 6


@cache
def families() -> list[str]:
    """A small part of the font, then the whole for any other character.

    Each PDF file embeds the letters that it uses. To pick them out of all 6,000 would take a
    quarter of a figure's time.
    """
    revision = zlib.crc32(f"{matplotlib.__version__} {_CHARACTERS}".encode())
    path = Path(matplotlib.get_cachedir(), f"opgain-{revision:08x}.ttf")
    try:
        if not path.is_file():
            _write_part(path)
        font_manager.fontManager.addfont(path)
    except (OSError, RuntimeError):  # no room, or a damaged file: nothing is lost but time
        return [_WHOLE]
    return [_PART, _WHOLE]


def _write_part(path: Path) -> None:
    from fontTools import subset

    options = subset.Options(name_IDs=["*"], glyph_names=True)
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]
    options.legacy_kern = True
    whole = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    draft = path.with_suffix(f".{os.urandom(6).hex()}")
    with subset.load_font(whole, options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_CHARACTERS)
        subsetter.subset(font)
        for entry in font["name"].names:
            if entry.nameID in (*_FAMILY_NAMES, _POSTSCRIPT_NAME):
                entry.string = _PART if entry.nameID in _FAMILY_NAMES else _PART.replace(" ", "")
        try:
            font.save(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
