"""Synthesises each distinct block once. Results are kept under the hashes of their inputs."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from opgain.base.paths import cache_dir
from opgain.base.progress import progress_bar
from opgain.hardware import flow, recorded
from opgain.hardware.block import Block
from opgain.hardware.inspection import inspect
from opgain.hardware.library import Library, load_library
from opgain.model.design_keys import LIBERTY, OSU_CELLS, SCRIPT, SCRIPTS
from opgain.model.job import Machine
from opgain.toolchain.cache import BuildCache, digest

Entry = dict[str, Any]


@dataclass(frozen=True)
class Result:
    netlist: flow.Netlist
    tools: str
    recorded: bool
    """Whether it came with opgain, and no tool ran here."""


@dataclass(frozen=True)
class Synthesiser:
    library: Library
    script: str = SCRIPTS[0]
    use_recorded: bool = True

    @classmethod
    def of(cls, machine: Machine, use_recorded: bool = True) -> "Synthesiser":
        library = load_library(str(machine.get(LIBERTY.name, OSU_CELLS)))
        return cls(library, str(machine.get(SCRIPT.name, SCRIPTS[0])), use_recorded)

    @cached_property
    def cells(self) -> flow.CellAreas:
        return flow.CellAreas(**self._cells_entry()["figures"])

    def key(self, block: Block) -> str:
        inputs = (block.module.content(), block.clock, self.library.identity)
        return digest(*inputs, flow.method(None), flow.method(self.script))

    def keys(self, block: Block) -> tuple[str, str]:
        """Of all that its gates rest on: the library's cells, and its own netlist."""
        return self._cells_key, self.key(block)

    def is_recorded(self, block: Block) -> bool:
        """Whether its result came with opgain. Asking runs no tool."""
        return self.use_recorded and all(key in recorded.entries() for key in self.keys(block))

    def entries(self, block: Block) -> dict[str, Entry]:
        """The same, as `recorded` keeps them."""
        key = self.key(block)
        return {self._cells_key: self._cells_entry(), key: self._block_entry(block, key)}

    def result(self, block: Block, made: flow.Netlist | None = None) -> Result:
        """`made` is from a synthesis of this block that has just run, and saves another."""
        key = self.key(block)
        entry = self._block_entry(block, key, made)
        was_recorded = self.use_recorded and key in recorded.entries()
        return Result(flow.Netlist(**entry["figures"]), entry["tools"], was_recorded)

    @property
    def _cells_key(self) -> str:
        return digest(self.library.identity, flow.method(None))

    def _cells_entry(self) -> Entry:
        def measure() -> Entry:
            figures = asdict(flow.measure_cells(self.library))
            return {"library": self.library.name, "figures": figures}

        return self._entry(self._cells_key, measure)

    def _block_entry(self, block: Block, key: str, made: flow.Netlist | None = None) -> Entry:
        def synthesise() -> Entry:
            netlist = made
            if netlist is None:
                check(block)
                inverter = self.cells.inverter
                netlist = flow.synthesise(
                    block.module, block.clock, self.library, inverter, self.script
                )
            return {"module": _title(block), "script": self.script, "figures": asdict(netlist)}

        return self._entry(key, synthesise)

    def _entry(self, key: str, work: Callable[[], Entry]) -> Entry:
        if self.use_recorded and key in recorded.entries():
            return recorded.entries()[key]
        tools = flow.tool_versions()

        def recipe(scratch: Path) -> list[Path]:
            text = json.dumps({**work(), "tools": tools})
            (scratch / "product").write_text(text, encoding="utf-8")
            return []

        store = BuildCache(cache_dir() / "synthesis")
        return dict(json.loads(store.product(digest(key, tools), recipe)))


def check(block: Block) -> None:
    """Raises InputError unless it is sound hardware."""
    for interface in block.interfaces:
        interface.check()
    if not block.interfaces:
        inspect(block.module, block.clock)


class Flow(Protocol):
    """Takes a block to standard cells, or to an FPGA."""

    def key(self, block: Block) -> str: ...

    def result(self, block: Block) -> object: ...


def synthesise_all(work: Iterable[tuple[Flow, Block]], jobs: int, progress: bool) -> None:
    """Fills the store, `jobs` blocks at a time. Raises the first error."""
    distinct = {synthesiser.key(block): (synthesiser, block) for synthesiser, block in work}
    if not distinct:
        return
    pool = ThreadPoolExecutor(jobs)
    try:
        with progress_bar("Synthesis", progress) as show:
            show(0, len(distinct))
            futures = [pool.submit(one.result, block) for one, block in distinct.values()]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                show(done, len(distinct))
    finally:
        pool.shutdown(cancel_futures=True)


def _title(block: Block) -> str:
    modules = [interface.module for interface in block.interfaces] or [block.module]
    values = {name: value for module in modules for name, value in module.parameters.items()}
    short = (f"{name}={value}" for name, value in values.items() if len(value) < 12)
    return " ".join([*(module.name for module in modules), *short])
