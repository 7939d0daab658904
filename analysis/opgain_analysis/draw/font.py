"""The figures' font. It comes with matplotlib, so a figure looks the same everywhere."""

import io
import zlib
from contextlib import suppress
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

    Each PDF file embeds the letters that it uses. To pick them out of all 6,000 makes a
    figure take a quarter longer.
    """
    revision = zlib.crc32(f"{matplotlib.__version__} {_CHARACTERS}".encode())
    path = Path(matplotlib.get_cachedir(), f"opgain-{revision:08x}.ttf")
    try:
        if not path.is_file():
            part = _part()
            # Never over one that another process has just made, and is reading.
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(part)
        font_manager.fontManager.addfont(path)
    except (OSError, RuntimeError):  # no room, or a damaged file: nothing is lost but time
        return [_WHOLE]
    return [_PART, _WHOLE]


def _part() -> bytes:
    from fontTools import subset

    options = subset.Options(name_IDs=["*"], glyph_names=True)
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]
    options.legacy_kern = True
    whole = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    part = io.BytesIO()
    with subset.load_font(whole, options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_CHARACTERS)
        subsetter.subset(font)
        for entry in font["name"].names:
            if entry.nameID in (*_FAMILY_NAMES, _POSTSCRIPT_NAME):
                entry.string = _PART if entry.nameID in _FAMILY_NAMES else _PART.replace(" ", "")
        font.save(part)
    return part.getvalue()
