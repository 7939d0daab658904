"""`report.html`: one page that needs no other file and no network."""

import base64
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
import pandas as pd

from opgain_analysis.content import Chapter, Figure
from opgain_analysis.flames import Flame
from opgain_analysis.provenance import Provenance
from opgain_analysis.table_view import view, view_of
from opgain_analysis.wording import counted, exact

_MOST_ROWS = 300
_SCREEN_SCALE = 0.64  # of a figure's pixels, so that its 8-point text reads like the page's


def _image(file: Path) -> dict[str, object]:
    content = file.read_bytes()
    width, height = struct.unpack_from(">II", content, 16)
    return {
        "data": base64.b64encode(content).decode(),
        "width": round(width * _SCREEN_SCALE),
        "height": round(height * _SCREEN_SCALE),
    }


@dataclass(frozen=True, eq=False)
class Claims:
    summary: str
    by_study: dict[str, pd.DataFrame]


def claim_tables(claims: pd.DataFrame, meanings: Mapping[str, str]) -> Claims | None:
    if claims.empty:
        return None
    table = pd.DataFrame(
        {
            "Claim": claims["id"],
            "What": claims["id"].map(meanings),
            "Published": claims["published"],
            "Measured": claims["measured"],
            "Band": claims["low"].map(exact)
            + "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"
            + claims["high"].map(exact),
            "Verdict": claims["verdict"].astype(object).fillna("not measured"),
            "Note": claims["note"],
        }
    )
    studies = claims["id"].str.split(".").str[0]
    by_study = {str(study): rows for study, rows in table.groupby(studies, sort=False)}
    return Claims(_claims_summary(claims), by_study)


def _claims_summary(claims: pd.DataFrame) -> str:
    agree, differ = (int(claims["verdict"].eq(verdict).sum()) for verdict in ("agrees", "differs"))
    unmeasured = len(claims) - agree - differ
    return (
        f"Of {counted(len(claims), 'published claim')}, {agree} agree with our measurements and "
        f"{differ} differ" + (f"; {unmeasured} could not be measured." if unmeasured else ".")
    )


def render(
    chapters: Sequence[Chapter],
    figures: Path,
    claims: Claims | None,
    provenance: Provenance,
    flames: Sequence[Flame] = (),
) -> str:
    """The first chapter opens the page."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("report.html.j2").render(
        title=chapters[0].title,
        chapters=chapters,
        images={
            exhibit.name: _image(figures / f"{exhibit.name}.png")
            for chapter in chapters
            for exhibit in chapter.exhibits
            if isinstance(exhibit, Figure)
        },
        claims=claims,
        flames=flames,
        provenance=provenance,
        view=partial(view, most_rows=_MOST_ROWS),
        view_of=partial(view_of, most_rows=_MOST_ROWS),
    )
