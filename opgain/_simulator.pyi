"""The built-in simulator, compiled from simulator/. Not part of the public API."""

from collections.abc import Mapping, Sequence

CAUSES: list[str]
HAS_TRANSLATOR: bool
OPERATORS: list[str]
SOURCE_HASH: str
VERBS: list[str]

class Program:
    def __init__(
        self,
        entry: int,
        segments: Sequence[tuple[int, int, bytes, bool, bool, int]],
        functions: Sequence[tuple[str, int, int]],
        stack_bytes: int = ...,
        heap_bytes: int = ...,
    ) -> None: ...

class Inspection:
    def __init__(
        self,
        region: int,
        whole_program: bool,
        skip: int,
        count: int,
        logs_retirements: bool = False,
    ) -> None: ...

class Function:
    name: str
    cycles: int
    instructions: int
    calls: int

class Source:
    """A constant `value` if `register` is None, and else a register that may be shifted."""

    register: int | None
    shift: str
    amount: int
    value: int

class Action:
    """simulator/execute/action.hpp says what each means. Its names are in snake case here."""

    verb: str
    rd: int | None
    rd2: int | None
    a: Source
    b: Source
    sets: list[str]
    test: str
    is_signed: bool
    b_is_unsigned: bool
    accumulates: bool
    adds_apart: bool
    lanes: str
    only_if: int | None
    shifts_by_byte: bool
    bytes: int
    registers: list[int]

class Instruction:
    address: int
    word: int
    size: int
    extension: str
    """The mnemonic, if it is an extension's."""
    actions: list[Action]

class Block:
    """Straight-line code that ran from its first instruction to its last, `runs` times."""

    runs: int
    instructions: list[Instruction]
    target: Source | None
    """Where the last instruction jumps to once its actions are done, unless its guard fails."""

class Decoded:
    outline: tuple[int, int, int, str, int, float, bool, bool, int, int]
    """The fields of `opgain.rewrite.actions.Decoded`, from `address` to `writes`."""
    key: bytes
    """The same for two instructions exactly if their actions are."""
    actions: list[Action]
    target: Source | None

class Decoder:
    """simulator/search/ says what this and the next four do."""

    overlaps: bool
    """Whether the core starts an instruction before the one before it is done."""
    def __init__(
        self,
        machine: Mapping[str, bool | int | float | str],
        plugins: Sequence[tuple[bytes, Mapping[str, str]]],
    ) -> None: ...
    def decode(
        self, content: bytes, address: int, spans: Sequence[tuple[int, int]]
    ) -> list[list[Decoded]]: ...
    def time(self, code: Sequence[Decoded]) -> float: ...
    def call(self, mnemonic: str, rows: bytes) -> bytes:
        """A row is ten words: four sources, four immediates, and the low and high word of memory.
        Each gives five: two results, the two words of memory, and 1 if the meaning failed."""
    def keeps_state(self, mnemonic: str) -> bool: ...
    def is_clocked(self, mnemonic: str) -> bool: ...

class Question:
    def __init__(
        self,
        nodes: Sequence[Sequence[int]],
        tables: Sequence[Sequence[int]],
        inputs: Sequence[Sequence[int]],
        demanded: int,
        at_hand: Sequence[int],
        is_stored: bool,
    ) -> None: ...

class Output:
    mnemonic: str
    which: int
    sources: list[int]
    immediates: list[int]
    uses_loaded: bool
    most_extra_latency: int

class Hit:
    output: int
    sources: list[int]
    immediates: list[int]
    is_exact: bool

class Matcher:
    outputs: list[Output]
    def __init__(self, decoder: Decoder, mnemonics: Sequence[str]) -> None: ...
    def find(self, question: Question) -> list[Hit]: ...
    def nearest(self, question: Question) -> tuple[int, float, int]: ...

class Profile:
    """simulator/run/profile.hpp explains the fields."""

    instructions: list[tuple[int, str, int, int]]
    calls: list[tuple[int, int, int, int]]
    stacks: list[tuple[int, int, int]]

class Region:
    cycles: int
    instructions: int
    entries: int
    counters: dict[str, int]
    functions: list[Function]
    profile: Profile | None
    blocks: list[Block]

class AddressCost:
    word: int
    extension_text: str
    runs: int
    slots: list[int]

class MicroOp:
    instruction: int
    address: int
    unit: int
    stages: tuple[int, int, int, int, int]

class ExcerptRequest:
    """simulator/run/excerpts.hpp says what this and the next four mean."""

    def __init__(
        self,
        wanted: Sequence[tuple[int, int, int]],
        longest_block: int,
        warm_up: int,
        follows_modules: bool,
    ) -> None: ...

class Access:
    address: int
    lanes: int
    writes: bool
    word: int

class Step:
    address: int
    word: int
    size: int
    next: int
    first: int
    last: int
    waited: bool
    is_extension: bool
    calls_system: bool
    accesses: list[Access]
    changes: list[tuple[int, int]]

class Passage:
    start: int
    state: list[int]
    code: dict[int, int]
    steps: list[Step]

class Excerpts:
    awake: bytes
    idle: bytes
    idle_anywhere: bytes
    """In these three, each span has its start and its end in 64 bits each."""
    modules_keep_state: bool
    passages: list[Passage]
    hidden_words: dict[str, int]
    missed: bool

class Result:
    error: bytes | None
    error_kind: tuple[str, int]
    """The kind's name, and the word of an undefined instruction."""
    exit_code: int | None
    stdout: bytes
    stderr: bytes
    instructions: int
    regions: dict[int, Region]
    units: list[str]
    costs: dict[int, AddressCost]
    window: list[MicroOp]
    retirements: bytes
    """For each instruction, its address and its last cycle, in 32 bits each."""
    excerpts: Excerpts
    written: list[tuple[bytes, bytes]]
    missing_files: list[bytes]
    read_clock: bool
    heap_ran_out: bool
    translated_instructions: int
    """Those of blocks that ran to their end as host code."""

class Activity:
    """Of region 0, filled in by one run on one machine."""

    words: tuple[int, int, int]
    """Fetched, loaded and stored."""
    cycles_asleep: int
    stretches: list[tuple[int, int]]
    def tap(
        self,
        mnemonics: Sequence[str],
        sees_others: bool,
        keeps_state: bool,
        windows: Sequence[tuple[int, int]],
    ) -> None:
        """The run must then only interpret."""

    def operands(self) -> tuple[int, bytes, bytes]:
        """The events, rows and states of simulator/execute/operand_log.hpp."""

class Channel:
    """Carries one run's events to `Survey.compare`, on another thread."""

    def close(self) -> None: ...

class Difference:
    site: int
    what: str
    calls: list[int]

class Survey:
    def sites(self) -> list[tuple[int, str]]:
        """The address and kind of each, as in simulator/leaks/event.hpp."""

    def take_digests(self) -> bytes:
        """Ends a run. 64 bits for each site."""

    def compare(self, first: Channel, second: Channel, /) -> list[Difference]: ...

class Witness:
    """Of one run on one machine. simulator/leaks/witness.hpp explains it."""

    sample: int
    is_cut_short: bool
    saw_region: bool
    transfers: dict[int, list[int]]
    all_transfers: list[int]
    def __init__(
        self,
        survey: Survey,
        region: int | None,
        whole_program: bool,
        channel: Channel | None = None,
        sampled_blocks: int = 0,
    ) -> None: ...

class GateSimulator:
    def __init__(self, tables: dict[str, bytes], groups: int, gates_clock: bool) -> None: ...
    def run(
        self, input_words: bytes, values: bytes, repeats: bytes, output_words: int, timed: bool
    ) -> bytes: ...
    def set_input(self, word: int, value: int) -> None: ...
    def output(self, word: int) -> int: ...
    def step(self, cycles: int = 1) -> None: ...
    def skip(self, cycles: int = 1) -> None: ...
    def take(self) -> tuple[bytes, bytes, bytes, bytes]: ...
    def flip_flops(self) -> bytes: ...
    def invert_flip_flops(self, numbers: Sequence[int], /) -> None: ...
    def save(self) -> bytes: ...
    def restore(self, saved: bytes, /) -> None: ...

class Settings:
    def __init__(self, keys: Mapping[str, bool | int | float | str]) -> None: ...

class KeptWork:
    def __init__(self, most_bytes: int) -> None: ...
    @property
    def size(self) -> int: ...
    @property
    def reused_timers(self) -> int: ...

def run(
    program: Program,
    machines: Sequence[Settings],
    arguments: Sequence[bytes],
    stdin: bytes,
    plugins: Sequence[tuple[bytes, Mapping[str, str]]],
    instruction_limit: int,
    profile: bool,
    memo_bytes: int,
    inspection: Inspection | None,
    files: Sequence[tuple[bytes, bytes]] = ...,
    core_library: bytes = b"",
    translate_after: int | None = None,
    lists_blocks: bool = False,
    excerpts: ExcerptRequest | None = None,
    activity: Activity | None = None,
    witness: Witness | None = None,
    kept: KeptWork | None = None,
) -> list[Result]: ...
def encodings(isa: str, bitmanip: bool = True) -> list[tuple[str, int, int]]:
    """The name, mask and match of each row of its decoder."""

def heartbeat() -> int: ...
