"""Instruction against coprocessor: one workload and one core, with each accelerator.

Its experiments are ordinary sweeps, and its break-evens and fronts are those of any sweep.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from opgain_analysis.answer.break_even import break_even_table
from opgain_analysis.answer.pareto import pareto_table
from opgain_analysis.content import Table

from opgain.studies.base import Item, Question, Results, Study
from opgain.studies.versus import bus, clocks, cost, papers, ports, slices
from opgain.studies.versus.experiments import FAMILIES, PROGRAM, experiments_of, family_of
from opgain.studies.versus.synthesised import further_experiments, load_any

_ALONG_THE_BUS = ("bus", "transfers", "cores")


def _tables(families: Sequence[str], results: Results) -> Iterator[Item]:
    """In the form that any sweep's have, with all families in one."""
    fronts, break_evens = [], []
    for family in families:
        workload = results[f"versus-{family}-main"]["workload"].iloc[0]
        ranking = cost.all_designs(results, family)
        table = pareto_table([ranking], (), results.question.budget)
        fronts.append(table.assign(workload=workload))
        races = results.answer(f"versus-{family}-bus").races
        break_evens.append(
            break_even_table(races, ["bus.latency", "bus.bytes"]).assign(workload=workload)
        )
    yield Table(
        "pareto",
        "Speed-up and cost of every design",
        "Speed-up over software. A design of unknown cost is neither on the front nor off it.",
        pd.concat(fronts, ignore_index=True),
    )
    yield Table(
        "break-even",
        "Break-even points in the bus's latency and width",
        "Every place where two main designs change places, with the nearest values that were "
        "measured on each side.",
        pd.concat(break_evens, ignore_index=True),
    )


def _study(families: Sequence[str], question: Question) -> Study:
    further = further_experiments(families, question)
    parts = (
        cost.against_cost,
        *[clocks.own_clocks] * (PROGRAM not in families),
        bus.split,
        bus.against_latency,
        bus.on_better_buses,
        ports.with_fewer_ports,
        bus.across_cores,
    )
    return Study(
        "versus",
        "Instruction against coprocessor",
        "One workload on one core, with each accelerator in turn. The drivers are real code, so "
        "every transfer is measured. Costs are in NAND2 equivalents.",
        (*(name for family in families for name in experiments_of(family)), *further),
        (
            *(partial(part, family) for family in families for part in parts),
            *[papers.against_the_papers, slices.against_slices] * (papers.EXPERIMENT in further),
            partial(_tables, families),
            partial(cost.main_designs, families[0]),
        ),
        narrow=_narrow,
        load=load_any,
        break_evens=[f"versus-{family}-{kind}" for family in families for kind in _ALONG_THE_BUS],
    )


def _narrow(question: Question) -> Study:
    """A question about one workload or curve concerns only that curve's family."""
    family = family_of(question)
    return _study([family] if family else FAMILIES, question)


STUDY = _study(FAMILIES, Question())
