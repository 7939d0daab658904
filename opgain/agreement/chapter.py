"""An agreement as findings, a scatter plot, tables and a report."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from opgain_analysis.content import Chapter, Figure, Finding, Scatter, Table
from opgain_analysis.provenance import Provenance
from opgain_analysis.report import write_csv, write_page
from opgain_analysis.wording import counted

from opgain.agreement.comparison import Agreement
from opgain.base.version import VERSION

_CYCLES = {"gem5_cycles": "Cycles on gem5", "builtin_cycles": "Cycles on the built-in simulator"}
_SPEEDUPS = {
    "gem5_speedup": "Speed-up on gem5",
    "builtin_speedup": "Speed-up on the built-in simulator",
}
_SUMMARY = (
    "The same programs on the same machines, on the built-in simulator and on gem5, whose MinorCPU "
    "is the in-order core and whose O3CPU the out-of-order one. The machine gem5 stands in for "
    "xscale. An error is the built-in simulator's figure against gem5's."
)
_RECORDED = " The programs are frozen, and gem5's figures are those that ship with opgain."


def agreement_chapter(agreement: Agreement) -> Chapter:
    points = agreement.points.dropna(subset="cycles_error")
    warnings = agreement.failures
    if agreement.refused:
        warnings.append(f"gem5 cannot model {counted(agreement.refused, 'point')}.")
    return Chapter(
        "gem5",
        "Agreement with gem5",
        _SUMMARY + (_RECORDED if agreement.is_recorded else ""),
        () if points.empty else tuple(_findings(points, agreement.speed_ratio)),
        () if points.empty else tuple(_exhibits(points)),
        tuple(warnings),
    )


def write_agreement(agreement: Agreement, folder: Path) -> Path:
    """Writes the tables, the figures and the page, whose path it returns."""
    write_csv(agreement.points, folder / "comparison.csv")
    write_csv(agreement.builtin, folder / "builtin.csv")
    write_csv(agreement.gem5, folder / "gem5.csv")
    programs = agreement.builtin[["workload", "program"]].drop_duplicates()
    provenance = Provenance(
        pd.DataFrame({"What": ["opgain"], "Value": [VERSION]}),
        {"Programs": programs.set_axis(["Workload", "SHA-256"], axis=1)},
    )
    return write_page(folder, [agreement_chapter(agreement)], provenance)


def _spread(points: pd.DataFrame, column: str) -> str:
    errors = points[column].abs()
    worst = points["point"].iloc[int(errors.argmax())]
    return f"by {errors.mean():.1f}% on average and by {errors.max():.1f}% at worst ({worst})"


def _findings(points: pd.DataFrame, speed_ratio: float | None) -> Iterator[Finding]:
    errors = points["cycles_error"].abs()
    yield Finding(
        f"Over {counted(len(points), 'point')} with identical answers and instruction counts, "
        f"cycles differ from gem5's {_spread(points, 'cycles_error')}.",
        brief=f"Over {counted(len(points), 'point')}, cycles differ from gem5's by "
        f"{errors.mean():.1f}% on average and by {errors.max():.1f}% at worst.",
    )
    if points["chance"].any() and not points["chance"].all():
        yield Finding(
            f"The built-in simulator flags {counted(int(points['chance'].sum()), 'point')} as "
            "decided by chance. At the others, cycles differ "
            f"{_spread(points[~points['chance']], 'cycles_error')}."
        )
    if points["speedup_error"].notna().any():
        yield Finding(f"Speed-ups over the baseline differ {_spread(points, 'speedup_error')}.")
    if speed_ratio is not None:
        yield Finding(f"gem5 took {speed_ratio:,.0f} times the processor time for these points.")


def _exhibits(points: pd.DataFrame) -> Iterator[Figure | Table]:
    shown = points.rename(columns={**_CYCLES, **_SPEEDUPS, "order": "core.order"})
    x, y = _CYCLES.values()
    yield Figure(
        "gem5-cycles",
        "Cycles on the built-in simulator and on gem5",
        "A mark for each point; on the line the two agree.",
        shown.astype({x: float, y: float}),
        Scatter(
            x=x, y=y, colour="workload", column="core.order", log_x=True, log_y=True, diagonal=True
        ),
    )
    if not (compared := shown.dropna(subset="speedup_error")).empty:
        x, y = _SPEEDUPS.values()
        yield Figure(
            "gem5-speedups",
            "Speed-ups on the built-in simulator and on gem5",
            "Each back end's speed-up is over its own run of the baseline.",
            compared.astype({x: float, y: float}),
            Scatter(x=x, y=y, colour="core.order", diagonal=True),
        )
    groups = shown.groupby(["workload", "core.order"], sort=False)["cycles_error"]
    summary = pd.DataFrame(
        {
            "Points": groups.size(),
            "Mean absolute error (%)": groups.agg(lambda errors: errors.abs().mean()),
            "Lowest error (%)": groups.min(),
            "Highest error (%)": groups.max(),
        }
    )
    yield Table(
        "gem5-errors",
        "Errors in cycles",
        "A negative error means that the built-in simulator counts fewer cycles.",
        summary.reset_index(),
    )
