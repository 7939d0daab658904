"""Ernst et al. (CHES 2002): a Karatsuba word multiplier and a field coprocessor on a narrow bus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Lines, Table
from opgain_analysis.wording import counted, listed

from opgain.accelerators import Accelerators
from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.karatsuba import GATE_KINDS, gate_counts
from opgain.curves.designs.karatsuba_bill import karatsuba_cells
from opgain.curves.designs.lowering.methods import LADDER, method_programs
from opgain.hardware.cells import combined, times
from opgain.model.job import Machine
from opgain.schedule.formula import flatten
from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, Measurement, MissingError, Results, Study, mean, point, select
from opgain.studies.claims import printed, published
from opgain.studies.naming import subject
from opgain.studies.tables import as_shares, means, paper, renamed, stacked

_RANKED = ("software", "ckm32", "ffcp", "extended")
_NAMES = {"software": "Software", "ffcp": "FFCP", "extended": "Extended FFCP"}
_OPERATIONS = {"mul": "Multiplication", "add": "Addition", "sqr": "Squaring"}
_SEGMENTS = "coprocessor.ffcp.segments"
_CALIBRATED = (
    "calibrated: the two cycles that the extended form adds to each operation, which we spend on "
    "reading and writing its register file, are taken from the paper's Table 5."
)
_HOST = "The paper's host is an 8-bit AVR and ours a 32-bit core."


def _with_designs(runs: pd.DataFrame) -> pd.DataFrame:
    """With each design's `id` among the paper's figures, and its name."""

    def design(run: Machine) -> str:
        if run["accel"] == "ckm":
            return f"ckm{DeviceKeys('ckm', run).integer('width')}"
        if run["accel"] == "ffcp":
            return "extended" if DeviceKeys("ffcp", run).flag("extended") else "ffcp"
        return "software"

    ids = [design(point(run)) for _, run in runs.iterrows()]
    names = [_NAMES.get(one, f"{one.removeprefix('ckm')}-bit CKM") for one in ids]
    return runs.assign(id=ids, Design=names)


def _bus(runs: pd.DataFrame) -> str:
    width, latency = (
        round(mean(runs.dropna(subset=key), key)) for key in ("bus.bytes", "bus.latency")
    )
    return f"Our bus moves {counted(width, 'byte')} in {counted(latency, 'bus cycle')}."


def _device_cycles(runs: pd.DataFrame, operation: str) -> float:
    """Of one operation of the FFCP."""
    counter = "device.ffcp.{}." + operation
    return mean(runs, counter.format("cycles")) / mean(runs, counter.format("ops"))


def scalar_multiplication(results: Results) -> Iterator[Item]:
    runs = _with_designs(results["ernst-kp"])
    cycles = [mean(runs, "cycles", {"id": design}) for design in _RANKED]
    papers = [published(f"ernst.kp.{design}") for design in _RANKED]
    ranked = all(slower > faster for slower, faster in pairwise(cycles))
    ours, theirs = ([f"{one[0] / own:.3g}" for own in one[1:]] for one in (cycles, papers))
    yield Finding(
        f"For {subject(runs)}, the 32-bit CKM, the FFCP and the FFCP with a register file are "
        f"{listed(ours)} times as fast as software: {'the' if ranked else 'not the'} order of the "
        f"paper, whose figures are {listed(theirs)}. {_HOST} {_bus(runs)}",
        brief=f"For {subject(runs)}, the FFCP with a register file is {ours[-1]} times as fast as "
        f"software; the paper has {theirs[-1]}, on an 8-bit host.",
    )
    yield Finding(f"The designs {'' if ranked else 'do not '}rank as in the paper.", headline=True)
    yield Measurement(
        "ernst.ranking",
        float(ranked),
        note=_HOST,
        cause=f"The four designs take {', '.join(f'{own:,.0f}' for own in cycles)} cycles.",
    )
    yield Figure(
        "ernst-kp",
        "Scalar multiplication on each design",
        f"The core's cycles; marks are the paper's. {_HOST}",
        runs.assign(Published=paper("ernst.kp." + runs["id"])),
        Bars(x="Design", y="cycles", log_y=True, published="Published"),
    )
    rows, mhz = means(runs, ["id", "Design"], ["cycles", "gates"]), published("ernst.mhz")
    own, quoted = rows["cycles"], paper("ernst.kp." + rows["id"])
    table = {
        "Design": rows["Design"],
        "Cycles": own,
        "Paper's cycles": quoted,
        "Speed-up": cycles[0] / own,
        "Paper's speed-up": papers[0] / quoted,
        f"ms at {mhz:g} MHz": own / mhz / 1000,
        "Paper's ms": quoted / mhz / 1000,
        "NAND2 equivalents": rows["gates"],
    }
    yield Table(
        "ernst-table6",
        "Tables 3 to 6: scalar multiplication",
        "The core's cycles, with the driver and its transfers. The paper's figure for the extended "
        "FFCP is an estimate that leaves the host no work.",
        pd.DataFrame(table),
    )


def where_time_goes(results: Results) -> Iterator[Item]:
    runs = _with_designs(results["ernst-kp"])
    parts = {"bus.transfer_cycles": "Transfer", "bus.wait_cycles": "Waiting for the device"}
    rows = means(runs, ["Design"], ["cycles", *parts]).rename(columns=parts)
    rows["Host"] = rows["cycles"] - rows[list(parts.values())].sum(axis="columns")
    activities = ["Host", *parts.values()]
    yield Figure(
        "ernst-split",
        "Where the core's time goes",
        "A device works during the host's share too, so only the time spent waiting for it shows.",
        *stacked(as_shares(rows, activities), "Design", activities, "Activity", "Share (%)"),
    )
    basic, extended = (mean(runs, "bus.bytes_moved", {"id": one}) for one in ("ffcp", "extended"))
    yield Finding(
        f"The register file takes the FFCP's traffic from {basic:,.0f} to {extended:,.0f} bytes."
    )


def extended_form(results: Results) -> Iterator[Item]:
    runs = _with_designs(results.at_any_clock("ernst-kp"))
    basic, extended = (select(runs, {"id": design}) for design in ("ffcp", "extended"))
    yield Measurement("ernst.msk5.cycles", _device_cycles(basic, "mul"))
    yield Measurement("ernst.extended.kp", mean(extended, "device.ffcp.busy"), note=_CALIBRATED)

    settings = DeviceKeys("ffcp", point(extended.iloc[0]))
    if settings.text("method") != "ladder":
        raise MissingError("the paper's point operations are those of the ladder")
    programs = method_programs(LADDER, settings.path("formulas"))
    rows = []

    def add_row(name: str, counts: Mapping[str, int], ids: tuple[str, str]) -> float:
        without, with_file = (
            sum(count * _device_cycles(design, kind) for kind, count in counts.items())
            for design in (basic, extended)
        )
        rows.append((name, without, printed(ids[0]), with_file, round(published(ids[1]))))
        return with_file

    for kind, name in _OPERATIONS.items():
        add_row(
            name, {kind: 1}, (f"ernst.ffcp.operation.{kind}", f"ernst.extended.operation.{kind}")
        )
    for program, name in (("double", "Doubling"), ("add", "Point addition")):
        counts = Counter(operation.kind for operation in flatten(programs[program]))
        claim = f"ernst.extended.{program}"
        note = f"The program's operations, each at its cycles in a run of kp; {_CALIBRATED}"
        yield Measurement(claim, add_row(name, counts, (f"ernst.ffcp.{program}", claim)), note)
    columns = ["Operation", "FFCP", "Paper's FFCP, with transfers", "Extended", "Paper's extended"]
    yield Table(
        "ernst-table5",
        "Table 5: the FFCP's operations",
        "The device's own cycles. The table of ladder steps adds the transfers and the driver.",
        pd.DataFrame(rows, columns=columns),
    )


def software_and_ckm(results: Results) -> Iterator[Item]:
    runs = _with_designs(results["ernst-field"])
    table = renamed(runs, {"workload": "Operation", "Design": "Design", "cycles": "cycles"})
    table["Paper's cycles"] = paper("ernst.field." + runs["workload"] + "." + runs["id"])
    yield Table(
        "ernst-table3",
        "Tables 3 and 4: field operations",
        f"Multiplication and squaring include the reduction. {_HOST}",
        table.convert_dtypes(),
    )


def ladder_step(results: Results) -> Iterator[Item]:
    runs = _with_designs(results["ernst-step"])
    if runs["scalar"].nunique() < 2:
        raise MissingError("a ladder step is measured on kp with two scalars")
    runs["bits"] = [int(str(scalar), 16).bit_length() for scalar in runs["scalar"]]
    short, long = min(runs["bits"]), max(runs["bits"])
    columns = {"cycles": "Cycles", "bus.bytes_moved": "Bytes moved"}
    before, after = (
        means(select(runs, {"bits": bits}), ["id", "Design"], columns).set_index(["id", "Design"])
        for bits in (short, long)
    )
    table = ((after - before) / (long - short)).rename(columns=columns).reset_index()
    table.insert(3, "Paper's cycles", paper("ernst.step." + table["id"]))
    yield Table(
        "ernst-step",
        "Tables 3 to 5: a doubling and an addition",
        f"The core's cycles for one ladder step, from scalars of {short} and {long} bits. {_HOST}",
        table.drop(columns="id"),
    )


def segments(results: Results) -> Iterator[Item]:
    runs = results["ernst-segments"]
    busy, products = "device.ffcp.unit.multiplier", "device.ffcp.ops.mul"
    rows = means(runs, [_SEGMENTS], [busy, products, "gates"])
    rows[busy] /= rows[products]
    quantities = {busy: "Device cycles of a multiplication", "gates": "NAND2 equivalents"}
    rows = renamed(rows, {_SEGMENTS: "Segments", **quantities})
    form = "extended " if runs["coprocessor.ffcp.extended"].all() else ""
    width = results.question.settings.get("coprocessor.ffcp.width")
    multiplier = f"a CKM of width {width}" if width else "the narrowest CKM that holds a segment"
    yield Figure(
        "ernst-segments",
        "Segments against time and area",
        f"The {form}FFCP, with {multiplier}. The paper builds k = 5.",
        rows.melt("Segments", None, "Quantity", "Value"),
        Lines(x="Segments", y="Value", column="Quantity", share_y=False),
    )


def ckm_gates(results: Results) -> Iterator[Item]:
    rows = []
    for width in (1, 2, 4, 8, 16, 24, 32, 64):
        counts = gate_counts(width)
        rows.append((width, *counts.values(), sum(counts.values())))
        if width in (8, 16, 32, 64):
            yield Measurement(f"ernst.ckm.gates{width}", sum(counts.values()))
    yield Table(
        "ernst-table1",
        "Table 1: gates of the CKM",
        "Counted in the circuit as built. The paper has no rule for a width such as 24, where we "
        "give the odd bit of a split to the lower half.",
        pd.DataFrame(rows, columns=["Width", *map(str.upper, GATE_KINDS), "All gates"]),
    )


def ffcp_gates(results: Results) -> Iterator[Item]:
    design: Machine = {
        "curve": "sect113r1",
        _SEGMENTS: 5,
        "coprocessor.ffcp.width": 24,
        "coprocessor.ffcp.extended": False,
        "coprocessor.ffcp.method": "ladder",
    }
    bill = Accelerators()["ffcp"].bill(design, design)
    assert bill is not None
    ours = combined(bill["units"], bill["registers"], times(-1, karatsuba_cells(24, design)))
    alike = {"mux2": "inverting_mux2", "and2": "nand2"}
    counts = {**ours, **{cell: ours[cell] + ours[other] for cell, other in alike.items()}}
    cells = ("flip_flop", "xor2", "and2", "mux2")
    yield Table(
        "ernst-table2",
        "Table 2: cells of the FFCP's datapath",
        "For five segments of 24 bits, without the CKM. A multiplexer of 3 or 4 inputs counts as 2 "
        "or 3 of mux2, and a NAND as and2. Ours are the cells of the estimate, which follows our "
        "Verilog. That has gates which clear its registers, and an enable multiplexer for each "
        "register bit; an FPGA's flip-flops have both built in.",
        pd.DataFrame(
            [(cell, counts[cell], printed(f"ernst.cells.{cell}")) for cell in cells],
            columns=["Cell", "Cost model", "Paper's formula"],
        ),
    )


STUDY = Study(
    "ernst",
    "A word multiplier and a field coprocessor on a narrow bus",
    "Ernst, Jung, Madlener, Huss and Blümel (CHES 2002) speed up 113-bit elliptic-curve "
    "cryptography with a combinational Karatsuba multiplier (CKM) and with a finite-field "
    "coprocessor (FFCP). Their host is an 8-bit AVR, which moves a byte a cycle. Ours is a 32-bit "
    "core, so the devices' own cycles and the designs' order can be compared with theirs, and the "
    "host's cycles cannot.",
    ("ernst-kp", "ernst-step", "ernst-field", "ernst-segments"),
    (
        scalar_multiplication,
        where_time_goes,
        software_and_ckm,
        extended_form,
        ladder_step,
        segments,
        ckm_gates,
        ffcp_gates,
        at_a_glance("ernst-kp"),
    ),
)
