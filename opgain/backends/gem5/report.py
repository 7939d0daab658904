"""Turns the files that gem5 leaves into an outcome."""

import json
import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgain.model.job import ErrorKind, FunctionCost, Outcome, Region
from opgain.model.profile import InstructionCost, Profile
from opgain.targets.program import Function, Program, name_at


def read_outcome(folder: Path, program: Program, profile: bool) -> Outcome | None:
    """None if gem5 did not get as far as a report."""
    try:
        report = json.loads((folder / "opgain.json").read_bytes().decode(errors="replace"))
    except (FileNotFoundError, ValueError):
        return None
    stdout, stderr = ((folder / name).read_bytes() for name in ("stdout", "stderr"))
    names = map(_name, report["written"])
    left = Outcome(
        stdout=stdout,
        stderr=stderr,
        written={name: (folder / f"written-{n}").read_bytes() for n, name in enumerate(names)},
        missing_files=tuple(map(_name, report["missing_files"])),
        read_clock=report["read_clock"],
        heap_ran_out=report["heap_ran_out"],
    )
    if "error" in report:
        return replace(
            left,
            error=_located(report["error"], report["pc"], report["blames_instruction"], program),
            error_kind=ErrorKind(report["kind"]),
            undefined_word=report["word"],
        )
    regions = {
        int(number): Region(
            region["cycles"],
            region["instructions"],
            region["entries"],
            region["counters"],
            _function_costs(region["addresses"], program) if profile else (),
            _profile(region["addresses"], program) if profile else Profile(),
        )
        for number, region in report["regions"].items()
    }
    return replace(
        left,
        exit_code=report["exit_code"],
        regions=regions,
        total_instructions=report["instructions"],
        host_seconds=report["host_seconds"],
        files={"stats.txt": (folder / "stats.txt").read_bytes()},
    )


def _name(digits: str) -> str:
    """A file's name may hold any bytes, so the report has it in hexadecimal."""
    return os.fsdecode(bytes.fromhex(digits))


def _function_at(address: int, program: Program) -> Function | None:
    index = bisect_right(program.functions, address, key=lambda function: function.end)
    if index < len(program.functions) and program.functions[index].start <= address:
        return program.functions[index]
    return None


def _located(error: str, pc: int, blames_instruction: bool, program: Program) -> str:
    error = error.rstrip(".")
    if not pc and not blames_instruction:
        return f"{error}."
    function = _function_at(pc, program)
    place = f"at {pc:#010x}" + (f" in {function.name}" if function else "")
    if blames_instruction:
        return f"The instruction {place} {error}."
    return f"{error} ({place})."


def _function_costs(addresses: Mapping[str, Any], program: Program) -> tuple[FunctionCost, ...]:
    totals: dict[str, Counter[str]] = {}
    for address, site in addresses.items():
        function = _function_at(int(address), program)
        total = totals.setdefault(name_at(int(address), program.functions), Counter())
        total.update(cycles=site["cycles"], instructions=site["instructions"])
        if function and function.start == int(address):
            loops = sum(
                count
                for source, count in site["jumps_from"].items()
                if function.start <= int(source) < function.end
            )
            total["calls"] += site["instructions"] - loops
    return tuple(
        FunctionCost(name, total["cycles"], total["instructions"], total["calls"])
        for name, total in totals.items()
    )


def _profile(addresses: Mapping[str, Any], program: Program) -> Profile:
    """gem5 tells neither an instruction's kind nor the calls that led to it."""
    sites = sorted((int(address), site) for address, site in addresses.items())
    return Profile(
        tuple(
            InstructionCost(
                at, name_at(at, program.functions), None, site["instructions"], site["cycles"]
            )
            for at, site in sites
        )
    )
