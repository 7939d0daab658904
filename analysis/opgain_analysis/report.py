"""From the files of an output folder to its figures, tables and page."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from opgain_analysis import figures
from opgain_analysis.chapters import as_stored, read_chapters
from opgain_analysis.content import Chapter, Figure, Table
from opgain_analysis.drawers import Drawers
from opgain_analysis.errors import ReportError
from opgain_analysis.figure_table import table_of
from opgain_analysis.flames import Flame, read_flames
from opgain_analysis.idle_columns import idle_columns, settings_of
from opgain_analysis.integrity import check_claims
from opgain_analysis.latex import to_latex
from opgain_analysis.memory import give_back
from opgain_analysis.page import Claims, claim_tables, render
from opgain_analysis.plot import Plot
from opgain_analysis.provenance import Provenance, provenance
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from opgain_analysis.tables import MANIFEST, read_manifest, read_table, to_cell

_FIGURES = "figures"
_PAGE = "report.html"
_TOO_MANY_RUNS_TO_FORK = 50_000
"""Each fork would copy much of the memory that their analysis has left half empty."""
_MANIFEST_KEYS = (
    "opgain",
    "compiler",
    "backend",
    "programs",
    "plugins",
    "runs",
    "failed",
    "skipped",
)
_SWEEP_KEYS = ("experiment", "axes", "baseline", "seeds", "plots")


def _distinct(cells: "pd.Series[Any]") -> list[object]:
    return cells.drop_duplicates().astype(object).tolist()


def write_csv(data: pd.DataFrame, path: Path) -> None:
    """With every text guarded, so that a spreadsheet does not take it for a formula."""
    cells = data.copy()
    for name in data.select_dtypes(exclude="number"):
        if data[name].dtype == object or any(
            to_cell(one) is not one for one in _distinct(data[name])
        ):
            cells[name] = data[name].astype(object).map(to_cell, na_action="ignore")
    header = [str(to_cell(name)) for name in data.columns]
    cells.to_csv(path, index=False, header=header, lineterminator="\n", errors="backslashreplace")


def _export(chapters: Sequence[Chapter], claims: Claims | None, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    exhibits = [exhibit for chapter in chapters for exhibit in chapter.exhibits]
    tables = {one.name: one for one in exhibits if isinstance(one, Table)}
    drawn = [
        table_of(one) for one in exhibits if isinstance(one, Figure) and one.name not in tables
    ]
    for table in (*drawn, *tables.values()):
        write_csv(table.data, folder / f"{table.name}.csv")
        # Tables that can have any length, and whose rows nobody chose.
        _write_latex(table, folder, table in drawn or table.name.endswith("problems"))
    for study, rows in claims.by_study.items() if claims else ():
        caption = "A claim agrees if the measurement lies in its band."
        _write_latex(Table(f"claims-{study}", f"Claims of {study}", caption, rows), folder)


def _write_latex(table: Table, folder: Path, in_one_float: bool = False) -> None:
    (folder / f"{table.name}.tex").write_text(to_latex(table, in_one_float), "utf-8")


def _checked_manifest(folder: Path) -> Mapping[str, Any]:
    manifest = read_manifest(folder)
    for key in (*_MANIFEST_KEYS, *(() if "studies" in manifest else _SWEEP_KEYS)):
        if key not in manifest:
            raise ReportError(f"{folder / MANIFEST} has no '{key}'; run the sweep again.")
    return manifest


def prepare_chapter(folder: Path, chapter: Chapter, drawers: Drawers) -> None:
    """Starts on the figures of a study, while the folder's other studies are still running."""
    drawn = [as_stored(one) for one in chapter.exhibits if isinstance(one, Figure)]
    figures.draw_ahead(drawn, folder / _FIGURES, drawers)


def write_report(
    folder: Path, plot: Plot | None, budget: float | None = None, drawers: Drawers | None = None
) -> Path:
    manifest = _checked_manifest(folder)
    if "studies" not in manifest:
        write_sweep(folder, plot, budget, drawers=drawers)
        return folder / _PAGE
    if plot or budget is not None:
        raise ReportError(
            f"{folder} holds studies, which choose their own plots and budget; name one of "
            f"the sweeps in {folder / 'experiments'}."
        )
    chapters, claims = read_chapters(folder), read_table(folder, "claims")
    check_claims(claims, manifest, folder / "claims.csv")
    tables = claim_tables(claims, manifest.get("claims", {}))
    return write_page(folder, chapters, provenance(manifest), tables, drawers)


def write_sweep(
    folder: Path,
    plot: Plot | None = None,
    budget: float | None = None,
    *,
    with_page: bool = True,
    drawers: Drawers | None = None,
) -> Chapter:
    """Returns its opening. Without the page it writes only `tables/`, and draws nothing."""
    manifest = _checked_manifest(folder)
    if budget is not None and not manifest["baseline"]:
        raise ReportError(f"{folder} has no baseline, so no speed-up to weigh against a budget.")
    plots = [plot] if plot else [Plot(**choices) for choices in manifest["plots"]]
    idle = idle_columns(manifest, plots)
    sweep = SweepResults.read(folder, without=idle)
    if budget is not None:
        sweep = replace(sweep, manifest={**manifest, "budget": budget})
    if with_page:
        unread = idle.intersection(settings_of(manifest))
        others = [read_table(folder, "results", only_distinct=unread)] if unread else []
        about, flames = provenance(manifest, sweep.results, *others), read_flames(folder, sweep)
    chapter = sweep_chapter(sweep, plots)
    del sweep
    give_back(manifest["runs"])
    if with_page:
        with nullcontext(drawers) if drawers else Drawers() as busy:
            busy.may_fork = manifest["runs"] < _TOO_MANY_RUNS_TO_FORK
            write_page(folder, [chapter], about, None, busy, flames)
    else:
        _export([chapter], None, folder / "tables")
    return replace(chapter, exhibits=tuple(filter(None, [chapter.opening_table])))


def write_page(
    folder: Path,
    chapters: Sequence[Chapter],
    about: Provenance,
    claims: Claims | None = None,
    drawers: Drawers | None = None,
    flames: Sequence[Flame] = (),
) -> Path:
    """Writes `figures/`, `tables/` and `report.html` into a folder that exists."""
    drawn = [one for chapter in chapters for one in chapter.exhibits if isinstance(one, Figure)]
    figures.refresh(drawn, folder / _FIGURES, drawers)
    _export(chapters, claims, folder / "tables")
    page = render(chapters, folder / _FIGURES, claims, about, flames)
    path = folder / _PAGE
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
    return path
