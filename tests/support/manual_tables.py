"""Writes the manual's tables of figures, and its reference page. `make manual` runs this.

A page marks a table's place with the lines `<!--table:NAME-->` and `<!--end-->`. The figures come
from `runs/reference/`; only the programs that were measured on gem5 and SimpleScalar are run.
"""

import re
from statistics import geometric_mean, mean

import pandas as pd
from support.calibration import errors

from opgain.agreement import compare_with_recorded
from opgain.base.paths import data_path
from opgain.cli.listing import reference_page
from opgain.devices import ibex
from opgain.devices.in_core.recorded import core_name, core_named
from opgain.plugins import load_plugins

BLOCK = re.compile(r"(<!--table:([\w-]+)-->\n).*?(<!--end-->)", re.DOTALL)
SMALL_MALU = "MALU (units 1, digit 4, method ladder)"
INSTRUCTIONS = ("MULGF", "MACGF")
DEVICES = ("CKM", "FFCP", "FFCP (extended)", SMALL_MALU, "MALU", "Hybrid-double")


def recorded(name):
    return pd.read_csv(data_path("runs", "reference", f"{name}.csv"))


def by_design(name):
    table = recorded(name).rename(columns={"design": "Design"})
    return table.set_index(table["Design"].map(without_latency))


def without_latency(design):
    return design.partition(" (latency")[0]


def label(design):
    return {SMALL_MALU: "Small MALU", "software": "Software"}.get(design, design)


def gains():
    yield "Machine", "Curve", "Code", "Cycles in software", "MULGF", "MACGF"
    small = recorded("cortex-m4/cortex-m4-cores").query("machine == 'cortex-m4'")
    runs = pd.concat(
        [recorded("tuned/tuned-code").assign(machine="xscale"), small.assign(curve="B-163")]
    )
    for (machine, curve, code), rows in runs.groupby(["machine", "curve", "code"], sort=False):
        cycles = rows.set_index("accel")["cycles"]
        speedups = (f"{cycles['none'] / cycles[accel]:.2f}" for accel in ("mulgf", "macgf"))
        yield f"`{machine}`", curve, code, f"{cycles['none']:,}", *speedups


def sensitivity():
    yield "Code", "Gain from a second multiplier", "Loss at a pipelined latency of 6"
    for _, row in recorded("tables/tuned-sensitivity").iterrows():
        if (row["Code"], row["Instruction"]) != ("generic", "MACGF"):
            effects = (f"{row[name]:.1f}%" for name in ("Gain from two units", "Loss at 6_1"))
            yield f"{row['Code']}, {row['Instruction']}", *effects


def versus():
    def cells(family, design):
        designs = by_design(f"tables/versus-{family}-designs")
        if design not in designs.index:
            return "", "", ""
        row = designs.loc[design]
        races = recorded(f"tables/versus-{family}-break-even")
        break_evens = races.set_index(["Against", "Bus width (bytes)"]).loc["MULGF", 4]
        return (
            f"{row['Speed-up over software']:#.3g}".rstrip("."),
            f"{'~' * (row['Cost from'] != 'synthesis')}{row['Cost (NAND2 equivalents)']:,.0f}",
            break_evens.get(design, ""),
        )

    yield "Design", "B-163", "Gates", "Break-even", "Genus 2", "Gates", "Break-even"
    for design in (*INSTRUCTIONS, *DEVICES, "HECC"):
        yield label(design), *cells("ecc", design), *cells("genus2", design)


def clocks():
    yield "Design", "µm²", "Path in ns", "Own MHz", "µs at 100 MHz", "µs at own clocks"
    designs = by_design("tables/versus-ecc-own-clocks")
    cycles = by_design("tables/versus-ecc-designs").loc["software", "cycles"]
    times = (f"{cycles / mhz:,.0f}" for mhz in (100, int(ibex.recorded_core().mhz)))
    yield "Software", "", "", "", *times
    for design in (*INSTRUCTIONS, *DEVICES):
        row = designs.loc[design]
        yield (
            label(design),
            f"{row['Cell area (µm²)']:,}",
            f"{row['Critical path (ns)']:.2f}",
            "" if design in INSTRUCTIONS else f"{row['Own clock (MHz)']:.0f}",
            *(f"{row[name]:,.0f}" for name in ("µs at default clocks", "µs at its own")),
        )


def energy():
    yield "Design", "Speed-up", "µJ", "Core's share", "Design's share"
    runs = by_design("recorded-energy/energy-kp/results")
    for design in ("software", "Zbc", *INSTRUCTIONS, *DEVICES):
        run = runs.loc[design]
        shares = (run[f"{part}_nanojoules"] / run["nanojoules"] for part in ("core", "design"))
        yield (
            label(design),
            f"{run['speedup']:#.3g}".rstrip("."),
            f"{run['nanojoules'] / 1e3:,.0f}",
            *(f"{share:.0%}" for share in shares),
        )


def ghash():
    yield "Design", "16 bytes", "1 KiB", "64 KiB"
    runs = recorded("ghash/ghash-size").query("caches == 'warm' and `bus.latency` == 10")
    dma = runs["coprocessor.engine.dma"]
    designs = {
        "Software": runs["accel"] == "none",
        **{name: runs["accel"] == name.lower() for name in INSTRUCTIONS},
        "Engine, fed by the core": dma.eq(False),
        "Engine with DMA": dma.eq(True),
    }
    for design, chosen in designs.items():
        cycles = runs[chosen].set_index("bytes")["cycles"]
        yield design, *(f"{cycles[size]:,}" for size in (16, 1 << 10, 1 << 16))


def riscv():
    yield "Code", "Cycles in software", "Zbc", "MULGF", "MULGF with two write ports"
    runs = recorded("riscv/riscv-ibex").query("`core.isa` == 'rv32imc'")
    for code, rows in runs.groupby("code"):
        cycles = rows.set_index(["accel", "core.write_ports"])["cycles"]
        speedups = (
            f"{cycles['none', ports] / cycles[accel, ports]:.2f}"
            for accel, ports in (("zbc", 1), ("mulgf", 1), ("mulgf", 2))
        )
        yield code, f"{cycles['none', 1]:,}", *speedups


def crypto():
    yield "Algorithm", "Zba, Zbb", "Extension", "Cycles per byte", "Speed-up", "Gates"
    for _, row in recorded("tables/crypto-gates").iterrows():
        if row["Speed-up"] > 1.05:
            yield (
                row["Algorithm"],
                "without" if "without" in row["Core"] else "with",
                row["Design"],
                f"{row['Cycles per byte']:.1f}",
                f"{row['Speed-up']:.2f}",
                f"{row['Gates']:,}",
            )


def claims():
    yield "Study", "Claims", "Reproduced", "Calibrated"
    every = recorded("claims")
    for study, rows in every.groupby(every["id"].str.partition(".")[0], sort=False):
        calibrated = rows["note"].fillna("").str.contains("calibrated")
        yield f"`{study}`", len(rows), (rows["verdict"] == "agrees").sum(), calibrated.sum()


def gem5():
    yield "Error in", "Points", "Mean", "Worst"
    points = compare_with_recorded(jobs=1).points
    cycles = points["cycles_error"]
    for name, found in {
        "Cycles": cycles,
        "Cycles, unless flagged `chance`": cycles[~points["chance"]],
        "MULGF's speed-up": points["speedup_error"].dropna(),
    }.items():
        yield name, len(found), f"{found.abs().mean():.1f}%", f"{found.abs().max():.1f}%"


def simplescalar():
    yield "Kernels", "`units.mul.latency`", "Points", "Mean", "Worst"
    for name, latency in (("simplescalar", 1), ("simplescalar", 3), ("simplescalar-further", 1)):
        found = errors(f"{name}.csv", mul_latency=latency)
        kernels = ", ".join(dict.fromkeys(f"`{point[0]}`" for point in found))
        spread = (f"{summary(found.values()):.1%}" for summary in (mean, max))
        yield kernels, latency, len(found), *spread


def ibex_cores():
    yield "Core", "Gates", "Path in ns", "MHz"
    cores = {f"`{variant}`": ibex.recorded_core(variant) for variant in ibex.VARIANTS}
    cores |= {f"With {name}": core_named(core_name(name.lower(), 1)) for name in ("Zbc", "MULGF")}
    for name, core in cores.items():
        yield name, f"{core.gates:,}", f"{core.nanoseconds:.2f}", int(core.mhz)


def growth():
    yield "Paper", "From", "To", "Our growth", "The paper's"
    for paper, rows in recorded("tables/versus-ecc-papers").groupby("Paper", sort=False):
        first, last = rows.iloc[0], rows.iloc[-1]
        factors = (f"{last[name]:.2f}" for name in ("Our growth", "Its growth"))
        yield paper, *(row["Design"].removeprefix("the ") for row in (first, last)), *factors


CORES = ("in", "out", "out4")
SPEED_ROWS = (
    ("Embench, long", "embench", ""),
    ("Embench, own length", "embench", "short "),
    ("Library code", "library", ""),
    ("Code that runs once", "cold code", ""),
)


def rates(programs):
    rows = recorded("speed").query("programs == @programs")
    return rows.pivot(index="program", columns="column", values="instructions_per_second") / 1e6


def typical(values):
    number = geometric_mean(values.dropna())
    return f"{number:,.0f}" if number >= 20 else f"{number:.1f}"


def speed():
    yield "Programs", "opgain", "SimpleScalar", "Times SimpleScalar"
    for title, programs, build in SPEED_ROWS:
        table = rates(programs)
        ours = [table[build + core] for core in CORES]
        theirs = [table[f"SS {core}"] for core in CORES]
        ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
        yield title, *(", ".join(map(typical, each)) for each in (ours, theirs, ratios))


def against_qemu():
    yield "Programs", "QEMU", "Times QEMU's time", "At worst", "Thumb-2's share of ARM's rate"
    for title, programs, _ in (SPEED_ROWS[0], SPEED_ROWS[2]):
        table = rates(programs)
        ratios = [table["QEMU"] / table[core] for core in CORES[:2]]
        shares = [geometric_mean(table[f"Thumb {core}"] / table[core]) for core in CORES[:2]]
        yield (
            *(title, typical(table["QEMU"]), ", ".join(map(typical, ratios))),
            ", ".join(f"{one.max():.1f}" for one in ratios),
            ", ".join(f"{share:.0%}" for share in shares),
        )


TABLES = {
    **{rows.__name__: rows for rows in (gains, sensitivity, versus, clocks, energy, ghash, riscv)},
    **{rows.__name__: rows for rows in (crypto, claims, gem5, simplescalar, growth)},
    "ibex": ibex_cores,
    "speed": speed,
    "qemu": against_qemu,
}


def markdown(rows):
    header, *body = (f"| {' | '.join(map(str, row))} |".replace("  ", " ") for row in rows)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *body]) + "\n"


def current_pages():
    """What each page of the manual should hold, by its path."""

    def filled(block):
        return block[1] + markdown(TABLES[block[2]]()) + block[3]

    pages = {
        path: BLOCK.sub(filled, path.read_text(encoding="utf-8"))
        for path in sorted(data_path("docs").glob("*.md"))
    }
    return pages | {data_path("docs", "reference.md"): reference_page(load_plugins(()))}


if __name__ == "__main__":
    for page, text in current_pages().items():
        page.write_text(text, encoding="utf-8")
