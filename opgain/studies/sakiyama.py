"""Sakiyama et al. (CHES 2006): a superscalar coprocessor for three curve-based cryptosystems."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Lines, Table
from opgain_analysis.wording import listed

from opgain.curves.suite.benchmarks import find_curve
from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, Measurement, Results, Study, Where, mean, select
from opgain.studies.claims import published
from opgain.studies.naming import subject
from opgain.studies.tables import (
    accelerator_bars,
    between,
    column,
    device_mhz,
    gain,
    means,
    paper,
    renamed,
    stacked,
)

_BUSY = "device.malu.busy"
_INSTRUCTIONS = "device.malu.ops.instruction"
_GROUPS = "device.malu.groups"
_SYSTEMS = {"hecc": "HECC", "ecc": "ECC", "composite": "Composite ECC"}
_FORMS = {"AB+C": "abc", "A(B+D)+C": "abdc"}
_PLAIN, _BRACKETED = _FORMS
_TYPES = {(False, False): "I", (False, True): "II", (True, False): "III", (True, True): "IV"}
_STAGES = {"read": "Memory read", "execute": "Datapath", "write": "Memory write"}
_TABLE2 = {
    **{name: name for name in ("System", "Operation", "Units")},
    _BUSY: "Device cycles",
    **{name: name for name in ("Paper", "Difference (%)")},
    _INSTRUCTIONS: "Instructions",
    "implied": "Paper's, implied",
    "per group": "Per group",
    "implied per group": "Paper's per group, implied",
}
_CALIBRATED = (
    "calibrated: that fetch and decode take no cycle of their own is inferred from Table 2."
)


def _labelled(runs: pd.DataFrame) -> pd.DataFrame:
    def system(curve: str) -> str:
        return {"genus2": "hecc", "composite": "composite"}.get(find_curve(curve)[0].name, "ecc")

    runs = runs.assign(system=runs["curve"].map(system))
    names = {"coprocessor.malu.operation": "Operation", "coprocessor.malu.units": "Units"}
    copies = {name: runs[key].convert_dtypes() for key, name in names.items() if key in runs}
    return runs.assign(System=runs["system"].map(_SYSTEMS), **copies)


def _claims(rows: pd.DataFrame, units: "pd.Series[str] | str") -> "pd.Series[str]":
    return "sakiyama." + rows["system"] + "." + rows["Operation"].map(_FORMS) + ".units" + units


def _designs(results: Results, *counters: str) -> pd.DataFrame:
    """A row for each design of the paper's Table 2 and in its order, with means over the seeds."""
    runs = _labelled(results.at_any_clock("sakiyama-table2"))
    keys = ["system", "System", "Operation", "Units"]
    rows = means(runs, keys, [_BUSY, _INSTRUCTIONS, _GROUPS, *counters])
    place = {name: number for number, name in enumerate([*_SYSTEMS, *_FORMS])}
    rows = rows.sort_values(
        ["system", "Operation", "Units"],
        key=lambda one: one.map(lambda value: place.get(value, value)),
    )
    rows["claim"] = _claims(rows, rows["Units"].astype(str))
    rows["Paper"] = paper(rows["claim"])
    # A group costs a fixed part and one cycle for each member, and one unit has groups of one.
    fixed = (rows[_BUSY] - rows[_INSTRUCTIONS]) / rows[_GROUPS]
    rows["implied"] = paper(_claims(rows, "1")) / (fixed + 1)
    rows["implied per group"] = rows["implied"] * fixed / (rows["Paper"] - rows["implied"])
    return rows.assign(**{"per group": rows[_INSTRUCTIONS] / rows[_GROUPS]})


def _cause(design: "pd.Series[Any]") -> str:
    is_ecc = design["system"] == "ecc"
    text = (
        f"The paper does not print {'its point addition' if is_ecc else 'these formulas'}. Ours "
        f"take {design[_INSTRUCTIONS]:,.0f} instructions, and its figure for one unit implies "
        f"{design['implied']:,.0f}"
    )
    if design["Units"] > 1:
        text += (
            f"; ours issue {design['per group']:.2f} at a time, and its figure implies "
            f"{design['implied per group']:.2f}"
        )
        text += ". The schedule in its appendix needs a window of 7, where it states 6" * is_ecc
    return text + "."


def table2(results: Results) -> Iterator[Item]:
    rows = _designs(results).dropna(subset="Paper")
    for _, design in rows.iterrows():
        yield Measurement(design["claim"], design[_BUSY], _CALIBRATED, _cause(design))
    rows["Difference (%)"] = 100 * (rows[_BUSY] / rows["Paper"] - 1)
    differences = rows.groupby("System", sort=False)["Difference (%)"]
    yield Finding(
        "Against the paper's Table 2 our device cycles differ by "
        + listed(f"{between(own)} for {name}" for name, own in differences)
        + ". The paper prints only its ECC doubling. Nothing is added to the other formulas to "
        "match it."
    )
    yield Table(
        "sakiyama-table2",
        "Table 2: device cycles of a scalar multiplication",
        "Means over the seeds, with the final inversion. A unit for ECC is two chained slices. The "
        "paper's instructions and groups are those that its cycles imply under the same timing.",
        renamed(rows, _TABLE2),
    )
    runs = _labelled(results.at_any_clock("sakiyama-table2"))
    runs["Published"] = paper(_claims(runs, runs["Units"].astype(str)))
    yield Figure(
        "sakiyama-units",
        "Table 2 as a chart",
        "Device cycles of a scalar multiplication; marks are the paper's.",
        runs.rename(columns={_BUSY: "Device cycles"}),
        Bars(
            x="Units", y="Device cycles", colour="Operation", column="System", published="Published"
        ),
    )


def speedups(results: Results) -> Iterator[Item]:
    rows = _designs(results)
    for system, name in _SYSTEMS.items():
        smallest = mean(rows, _BUSY, {"system": system, "Operation": _PLAIN, "Units": 1})
        largest = select(rows, {"system": system, "Operation": _BRACKETED}).iloc[-1]
        speedup, claim = smallest / largest[_BUSY], f"sakiyama.speedup.{system}"
        yield Measurement(claim, speedup, cause=_cause(largest))
        yield Finding(
            "In device cycles, the largest MALU's speed-up over a single AB+C unit is "
            f"{speedup:.2f} for {name} (published: {published(claim):.2f}).",
            headline=True,
        )


def system_types(results: Results) -> Iterator[Item]:
    runs = _labelled(results["sakiyama-fig5"])
    flags = zip(runs["coprocessor.malu.memory"], runs["coprocessor.malu.microcode"], strict=True)
    runs["Type"] = [_TYPES[bool(memory), bool(microcode)] for memory, microcode in flags]
    runs["Device"] = column(runs, _BUSY) * runs["core.mhz"] / device_mhz(runs)
    runs["Input and output"] = runs["cycles"] - runs["Device"]
    runs["Design"] = "Type " + runs["Type"] + ", units: " + runs["Units"].astype(str)
    runs = runs.sort_values(["Type", "Units"])
    yield Figure(
        "sakiyama-fig5",
        "Fig. 5: the four system types",
        f"The core's cycles for {subject(runs)}. Types III and IV have a data memory; II and IV "
        "have microcode. Input and output is all time in which the device stands idle.",
        *stacked(runs, "Design", ["Device", "Input and output"], "Activity"),
    )

    def share(kind: str, column: str) -> float:
        where: Where = {"Type": kind, "Units": 1}
        return 100 * mean(runs, column, where) / mean(runs, "cycles", where)

    def gain_from_units(kind: str) -> float:
        one, most = ({"Type": kind, "Units": units} for units in (1, runs["Units"].max()))
        return mean(runs, "cycles", one) / mean(runs, "cycles", most)

    yield Measurement(
        "sakiyama.io-share.type1",
        share("I", "Input and output"),
        note="Counts all time in which the device stands idle: the bus itself is "
        f"{share('I', 'bus.transfer_cycles'):.0f}%, and the rest is the driver moving operands.",
        cause="The share follows from bus.latency and the core, and the paper states neither.",
    )
    shares = (f"{share(kind, 'Input and output'):.0f}% in type {kind}" for kind in _TYPES.values())
    yield Finding(
        f"With one unit, input and output take {listed(shares)}. Going to "
        f"{runs['Units'].max():.0f} units gives a speed-up of {gain_from_units('III'):.2f} where "
        f"the host sends every instruction (type III) and of {gain_from_units('IV'):.2f} with "
        "microcode (type IV)."
    )


def window(results: Results) -> Iterator[Item]:
    runs = _labelled(results.at_any_clock("sakiyama-fig6"))
    runs = runs.rename(columns={_BUSY: "Device cycles", "coprocessor.malu.window": "Window"})
    yield Figure(
        "sakiyama-fig6",
        "Fig. 6: the instruction window",
        "Device cycles of one scalar multiplication.",
        runs,
        Lines(x="Window", y="Device cycles", colour="Units", column="System", row="Operation"),
    )
    ecc = select(runs, {"system": "ecc", "Operation": _BRACKETED, "Units": 2})
    six, seven = (mean(ecc, "Device cycles", {"Window": size}) for size in (6, 7))
    yield Finding(
        f"The schedule in the paper's appendix needs a window of 7, though it states 6. On two "
        f"A(B+D)+C units that one entry saves ECC {100 * (1 - seven / six):.1f}% of its cycles."
    )


def profile(results: Results) -> Iterator[Item]:
    stages = {f"device.malu.cycles.{key}": stage for key, stage in _STAGES.items()}
    rows = _designs(results, *stages).rename(columns=stages)
    rows["Design"] = rows["Operation"] + ", units: " + rows["Units"].astype(str)
    yield Figure(
        "sakiyama-fig7",
        "Fig. 7: memory against datapath",
        "Units read and compute side by side but write in turn, so the writes never shrink.",
        *stacked(rows, "Design", list(stages.values()), "Stage", "Device cycles", column="System"),
    )


def prototypes(results: Results) -> Iterator[Item]:
    runs = select(_labelled(results["sakiyama-table2"]), {"Operation": _BRACKETED})
    runs = runs.assign(device=column(runs, _BUSY) / device_mhz(runs))
    rows = means(runs, ["system", "System", "Units"], ["device", "microseconds", "gates"])
    ids = "sakiyama.fpga." + rows["system"] + ".units" + rows["Units"].astype(str)
    table = {
        "System": rows["System"],
        "Units": rows["Units"],
        "Device µs": rows["device"],
        "With the host": rows["microseconds"],
        "Paper's µs": paper(ids + ".microseconds"),
        "NAND2 equivalents": rows["gates"],
        "Paper's slices": paper(ids + ".area"),
    }
    yield Table(
        "sakiyama-table3",
        "Table 3: time and area",
        "A(B+D)+C units. The paper's area is in slices of a Virtex-II Pro, at "
        f"{published('sakiyama.fpga.hecc.units1.mhz'):g} MHz.",
        pd.DataFrame(table).dropna().convert_dtypes(),
    )


def baselines(results: Results) -> Iterator[Item]:
    runs = _labelled(results["sakiyama-baselines"])
    title = "The three cryptosystems with and without the coprocessor"
    yield accelerator_bars("sakiyama-baselines", title, runs, "System")
    phrases = (
        f"{gain(own, 'malu', 'none')} and {gain(own, 'malu', 'mulgf')} for {name}"
        for name, own in runs.groupby("System", sort=False)
    )
    yield Finding(
        f"The MALU's speed-ups over {runs['code'].iloc[0]} code in software and with MULGF are "
        f"{'; '.join(phrases)}."
    )


STUDY = Study(
    "sakiyama",
    "A superscalar coprocessor for three cryptosystems",
    "Sakiyama, Batina, Preneel and Verbauwhede (CHES 2006) run ECC over GF(2^163), ECC over "
    "GF((2^83)^2) and genus-2 HECC over GF(2^83) on digit-serial multiply-add units (MALUs) that "
    "issue out of order. They print only the ECC doubling, so the other formulas are not theirs.",
    ("sakiyama-table2", "sakiyama-fig5", "sakiyama-fig6", "sakiyama-baselines"),
    (
        speedups,
        table2,
        system_types,
        window,
        profile,
        prototypes,
        baselines,
        at_a_glance("sakiyama-baselines", workload="hecc-kp"),
    ),
)
