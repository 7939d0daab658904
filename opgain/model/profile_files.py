"""A run's profile as the files that speedscope and KCachegrind open."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from opgain.model.location import Location
from opgain.model.profile import CallCost, InstructionCost, Places, Profile

SPEEDSCOPE = "profile.speedscope.json"
CALLGRIND = "callgrind.out"
_NO_FILE = "???"


def profile_files(title: str, profiles: Mapping[int, Profile], places: Places) -> dict[str, bytes]:
    """By name. `profiles` has each region's; only those with call stacks get a file."""
    whole = {number: one for number, one in sorted(profiles.items()) if one.stacks}
    files = {SPEEDSCOPE: _speedscope(title, whole, places)} if whole else {}
    for number, profile in whole.items():
        lines = _callgrind(f"{title}, region {number}", profile, places)
        files[f"{CALLGRIND}.{number}"] = "".join(f"{_one_line(line)}\n" for line in lines)
    return {name: text.encode(errors="backslashreplace") for name, text in files.items()}


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", "?", text)


def _homes(places: Places) -> dict[str, Location]:
    """Where each function's first code with a line is."""
    outermost = (places[address][-1] for address in sorted(places, reverse=True))
    return {place.function: place for place in outermost if place.file}


def _speedscope(title: str, profiles: Mapping[int, Profile], places: Places) -> str:
    frames: dict[str, int] = {}
    views = []
    for number, profile in profiles.items():
        stacks: list[list[int]] = []
        for parent, function, _ in profile.stacks:
            frame = frames.setdefault(function, len(frames))
            stacks.append([frame] if parent is None else [*stacks[parent], frame])
        weighed = zip(stacks, (one.cycles for one in profile.stacks), strict=True)
        samples = sorted(sample for sample in weighed if sample[1])
        views.append(
            {
                "type": "sampled",
                "name": f"region {number}, in cycles",
                "unit": "none",
                "startValue": 0,
                "endValue": sum(cycles for _, cycles in samples),
                "samples": [stack for stack, _ in samples],
                "weights": [cycles for _, cycles in samples],
            }
        )
    homes = _homes(places)
    described = [
        {"name": name} | ({"file": home.file, "line": home.line} if home else {})
        for name, home in zip(frames, map(homes.get, frames), strict=True)
    ]
    return json.dumps(
        {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": "opgain",
            "name": title,
            "shared": {"frames": described},
            "profiles": views,
        }
    )


def _callgrind(title: str, profile: Profile, places: Places) -> Iterator[str]:
    yield from ("# callgrind format", "version: 1", "creator: opgain", f"cmd: {title}")
    yield from ("positions: instr line", "events: Cycles")
    yield f"summary: {sum(one.cycles for one in profile.instructions)}"
    costs: dict[str, list[InstructionCost | CallCost]] = defaultdict(list)
    starts: dict[str, int] = {}
    for instruction in profile.instructions:
        costs[instruction.function].append(instruction)
        starts.setdefault(instruction.function, instruction.address)
    for call in profile.calls:
        if call.caller is not None:
            costs[call.caller].append(call)
    homes = defaultdict(lambda: Location("", _NO_FILE, 0), _homes(places))
    numbers: dict[str | None, int] = {}

    def named(name: str | None) -> str:
        """Always with its number, or a name that starts with a bracket would pass for one."""
        return f"({numbers.setdefault(name, len(numbers) + 1)}) {name}"

    for function, listed in costs.items():
        home = current = homes[function].file
        yield from ("", f"fl={named(home)}", f"fn={named(function)}")
        for cost in listed:
            assert cost.address is not None
            # Readers part a function by its files, so a line of another gives way to its caller's.
            chain = places[cost.address]
            place = next((one for one in chain if one.file == home), chain[0])
            if (file := place.file or home) != current:
                yield f"fi={named(current := file)}"
            if isinstance(cost, CallCost):
                callee = homes[cost.function]
                yield from (f"cfl={named(callee.file)}", f"cfn={named(cost.function)}")
                # A call from before the region counts as one, since readers take 0 for no call.
                yield f"calls={max(cost.calls, 1)} {starts.get(cost.function, 0):#x} {callee.line}"
            yield f"{cost.address:#x} {place.line or 0} {cost.cycles}"
