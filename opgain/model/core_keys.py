"""The keys that every machine has. The defaults are the machine `xscale`."""

from dataclasses import replace

from opgain.base.keys import Key
from opgain.model.design_keys import SYNTHESIS
from opgain.model.instruction_sets import DEFAULT_ISA, INSTRUCTION_SETS


def unit_keys(unit: str, count: int = 1, latency: int = 1, interval: int = 1) -> tuple[Key, ...]:
    """The three keys of a kind of unit, built in or brought by an extension."""
    least = 1 if unit in ("alu", "mem") else 0
    result = "a cache hit's data" if unit == "mem" else "the result"
    # These also run the core's own instructions, which have no Verilog.
    is_the_cores = unit in ("alu", "mul", "div", "mem")
    if_unset = "" if is_the_cores else "; if unset, what its critical path needs, where it has one"
    return (
        Key(f"units.{unit}.count", "integer", count, f"Number of {unit} units", least, 8),
        Key(
            f"units.{unit}.latency",
            "integer",
            latency,
            f"Cycles from issue until {result} can be used{if_unset}",
            1,
            256,
            () if is_the_cores else (SYNTHESIS,),
        ),
        Key(
            f"units.{unit}.interval",
            "integer",
            interval,
            "Cycles between two issues to one unit",
            1,
            256,
        ),
    )


def _cache_keys(cache: str, holds: str) -> tuple[Key, ...]:
    return (
        Key(
            f"{cache}.size",
            "bytes",
            32 * 1024,
            f"Capacity of the {holds} cache; 0 is none",
            0,
            1 << 24,
            power_of_two=True,
        ),
        Key(
            f"{cache}.ways",
            "integer",
            32,
            "Lines in a set; the least recently used one is replaced",
            1,
            1024,
            power_of_two=True,
        ),
        Key(f"{cache}.line", "bytes", 32, "Length of a line", 16, 256, power_of_two=True),
    )


DIVIDER_KEYS = unit_keys("div", latency=20, interval=19)
"""With the values that a core gets if they are unset, where its instruction set divides."""

CORE_KEYS: tuple[Key, ...] = (
    Key(
        "core.isa",
        "choice",
        DEFAULT_ISA,
        "The instruction set",
        choices=tuple(INSTRUCTION_SETS),
    ),
    Key("core.bitmanip", "flag", True, "On RISC-V, whether the core has Zba and Zbb"),
    Key(
        "core.pipeline",
        "choice",
        "decoupled",
        "Stages with queues between them, or a small core like Ibex or like the Cortex-M4",
        choices=("decoupled", "two-stage", "three-stage"),
    ),
    Key(
        "core.order",
        "choice",
        "in-order",
        "Whether an instruction may pass one that waits for its operands",
        choices=("in-order", "out-of-order"),
    ),
    Key("core.width", "integer", 1, "Fetch, decode, issue and retire slots per cycle", 1, 8),
    Key("core.window", "integer", 32, "Micro-operations in flight", 2, 512),
    Key(
        "core.lsq", "integer", None, "Loads and stores in flight; half the window if unset", 1, 256
    ),
    Key("core.fetch_queue", "integer", 8, "Instructions fetched and not yet decoded", 1, 64),
    Key(
        "core.address_uops",
        "flag",
        True,
        "Each word loaded or stored first takes an issue slot and an ALU for its address",
    ),
    Key(
        "core.word_pairs",
        "flag",
        False,
        "LDM, LDRD and STRD move two words in one access",
    ),
    Key(
        "core.flags",
        "choice",
        "single",
        "One status register, which every shifted operand reads, or three: NZ, C and V",
        choices=("single", "split"),
    ),
    Key(
        "core.predication",
        "choice",
        "skip",
        "A failed condition skips the instruction, or it runs anyway and merges its old results",
        choices=("skip", "merge"),
    ),
    *(
        Key(
            f"core.{access}_ports",
            "integer",
            ports,
            f"Registers that one issue slot {access}s in a cycle; more take further cycles",
            1,
            8,
            choices=("unlimited",),
        )
        for access, ports in (("read", 3), ("write", 2))
    ),
    Key(
        "core.device_accesses",
        "choice",
        None,
        "The whole core stands still for each (if unset), or they use the load and store queues",
        choices=("stall", "queued"),
    ),
    Key(
        "core.forwarding",
        "choice",
        None,
        "A load takes any bytes from a store (if unset), or a word waits until a narrower store "
        "to it is in the cache",
        choices=("any", "whole"),
    ),
    Key("core.front_end", "integer", 1, "Cycles from fetch to dispatch", 1, 32),
    Key(
        "in_order.issue",
        "choice",
        "loose",
        "Dispatch waits for operands but loads may lag, or all issues in order with no window",
        choices=("loose", "strict"),
    ),
    Key(
        "in_order.taken_bubble",
        "integer",
        0,
        "Cycles for which fetch rests after a branch guessed taken",
        0,
        32,
    ),
    Key(
        "out_of_order.fetch",
        "choice",
        "instructions",
        "What a fetch slot holds; micro-operations come from one cache line a cycle",
        choices=("instructions", "micro-ops"),
    ),
    Key(
        "out_of_order.window_holds",
        "choice",
        "computations",
        "With `all`, loads and stores enter the window too, and each kind has its own queue",
        choices=("computations", "all"),
    ),
    Key(
        "out_of_order.disambiguation",
        "choice",
        "conservative",
        "A load waits for the addresses of all earlier stores, or only for a store to its word",
        choices=("conservative", "perfect"),
    ),
    Key(
        "out_of_order.store_sets",
        "flag",
        None,
        "Whether store sets guess what `perfect` disambiguation would know; false if unset",
    ),
    Key(
        "out_of_order.store_set_period",
        "integer",
        None,
        "Accesses after which the store sets are cleared; never if unset",
        1,
        1 << 30,
    ),
    Key(
        "out_of_order.wrong_path",
        "integer",
        None,
        "With gem5's `branch.rules`, the instructions past a wrong guess that may ask for lines",
        0,
        255,
    ),
    Key(
        "out_of_order.stalls",
        "choice",
        None,
        "A stall at dispatch stops fetch at once (if unset), or stage by stage, leaving bubbles",
        choices=("at-once", "skid"),
    ),
    Key(
        "out_of_order.retire_delay",
        "integer",
        0,
        "Further cycles that signals take to reach the retire stage, and to return from it",
        0,
        32,
    ),
    Key("two_stage.prefetch_words", "integer", 3, "Words of code held or on their way", 2, 16),
    Key("two_stage.high_product", "integer", 1, "Further cycles of RISC-V's `mulh`", 0, 256),
    Key("two_stage.rotate", "integer", 1, "Further cycles of RISC-V's rotations", 0, 256),
    Key("two_stage.zero_divisor", "integer", 2, "Cycles of a division by zero", 1, 256),
    Key(
        "three_stage.prefetch_words",
        "integer",
        None,
        "Words of code in decode, held or on their way; 3 if unset",
        2,
        16,
    ),
    Key(
        "three_stage.fold_it",
        "flag",
        None,
        "Whether IT can share the cycle of a 16-bit instruction before it; true if unset",
    ),
    Key("core.mhz", "integer", 100, "The core's clock, on which `cycles` are counted", 1, 100_000),
    *unit_keys("alu", count=2),
    *unit_keys("mul", latency=3),
    *unit_keys("poly_mul", latency=3),
    *(
        replace(key, default=None, meaning=f"{key.meaning}; on RISC-V, {key.default} if unset")
        for key in DIVIDER_KEYS
    ),
    *unit_keys("mem", count=2),
    *_cache_keys("icache", "instruction"),
    *_cache_keys("dcache", "data"),
    Key(
        "dcache.mshrs",
        "integer",
        "unlimited",
        "Fills of the data cache in flight",
        1,
        256,
        choices=("unlimited",),
    ),
    Key(
        "dcache.when_full",
        "choice",
        "misses-wait",
        "Whether hits go on while every MSHR is taken, or the cache blocks",
        choices=("misses-wait", "all-wait"),
    ),
    Key(
        "l2.size",
        "bytes",
        0,
        "Capacity of a second level for code and data, with their length of line; 0 is none",
        0,
        1 << 26,
        power_of_two=True,
    ),
    Key("l2.ways", "integer", 8, "Lines in a set of the second level", 1, 1024, power_of_two=True),
    Key(
        "l2.latency",
        "integer",
        8,
        "Cycles for a whole line from the second level; a line from memory takes these as well",
        1,
        2000,
    ),
    Key("memory.latency", "integer", 24, "Cycles until the first beat of a line arrives", 1, 2000),
    Key(
        "memory.bus_bytes",
        "bytes",
        4,
        "Bytes per beat; each further beat takes one more cycle",
        1,
        256,
        power_of_two=True,
    ),
    Key(
        "memory.bandwidth",
        "choice",
        "bus",
        "With `bus`, fills, write-backs and DMA take turns on the memory's bus",
        choices=("unlimited", "bus"),
    ),
    Key(
        "memory.write_buffer",
        "integer",
        None,
        "Dirty lines that can wait until the memory's bus is idle; none if unset",
        0,
        4096,
    ),
    Key("memory.code_wait", "integer", 0, "Wait states of a fetch, if icache.size is 0", 0, 255),
    Key("memory.data_wait", "integer", 0, "Wait states of an access, if dcache.size is 0", 0, 255),
    Key(
        "branch.predictor",
        "choice",
        "bimodal",
        "How the direction of a conditional branch is guessed; `none` knows no targets either",
        choices=("bimodal", "not-taken", "perfect", "none"),
    ),
    Key(
        "branch.entries",
        "integer",
        2048,
        "Two-bit counters of the bimodal predictor",
        1,
        1 << 20,
        power_of_two=True,
    ),
    Key(
        "branch.btb_sets", "integer", 512, "Sets of the target buffer", 1, 65536, power_of_two=True
    ),
    Key("branch.btb_ways", "integer", 4, "Ways of the target buffer", 1, 16),
    Key("branch.return_stack", "integer", 8, "Entries of the return stack", 0, 256),
    Key(
        "branch.predict_pc_writes",
        "flag",
        False,
        "Whether loads and moves into pc are guessed like branches, or redirect fetch when decoded",
    ),
    Key(
        "branch.rules",
        "choice",
        None,
        "Whose rules hold for cold counters, unknown targets and conditional returns; "
        "simplescalar if unset",
        choices=("simplescalar", "gem5"),
    ),
    Key("branch.penalty", "integer", 3, "Cycles for which fetch rests after a wrong guess", 0, 256),
    Key("bus.latency", "integer", 10, "Bus cycles of a device access of one beat", 1, 100_000),
    Key("bus.bytes", "bytes", 4, "Bytes per beat of the device bus", 1, 16, power_of_two=True),
    Key("bus.burst", "flag", False, "Consecutive words of one instruction pay `bus.latency` once"),
    Key(
        "bus.posted_writes",
        "integer",
        0,
        "Writes that the bus takes without holding the core",
        0,
        64,
    ),
    Key(
        "bus.interrupt_latency",
        "integer",
        12,
        "Core cycles from a device's interrupt until the waiting program goes on",
        0,
        100_000,
    ),
    Key(
        "bus.snoop_latency",
        "integer",
        2,
        "Core cycles that DMA loses on each line that the data cache holds",
        0,
        1000,
    ),
    Key("bus.mhz", "integer", 100, "The device bus's clock", 1, 100_000),
    Key(
        "coprocessor.mhz",
        "integer",
        100,
        "The devices' clock; if unset, the best that a design's critical path allows, "
        "up to core.mhz",
        1,
        100_000,
        (SYNTHESIS,),
    ),
)
