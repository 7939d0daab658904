"""A machine's core as MinorCPU or O3CPU.

Whatever the machine has no key for is made as short or as roomy as gem5 allows.
"""

from typing import NamedTuple

from limits import Machine, op_classes
from m5 import objects
from m5.objects.BaseMinorCPU import minorMakeOpClassSet
from m5.params import NULL

_O3_MOST_WIDTH = 12
_MOST_RESULTS = 6  # of one micro-operation: two registers and four hidden words


class _Unit(NamedTuple):
    op_classes: list[str]
    count: int
    latency: int
    interval: int


def make_core(machine: Machine) -> objects.BaseCPU:
    core = _minor(machine) if machine["core.order"] == "in-order" else _o3(machine)
    core.branchPred = objects.LocalBP(
        localCtrBits=2,
        localPredictorSize=2 * machine["branch.entries"],  # in bits
        btb=objects.SimpleBTB(numEntries=machine["branch.btb_sets"]),
        ras=objects.ReturnAddrStack(numEntries=machine["branch.return_stack"]),
        indirectBranchPred=NULL,
    )
    return core


def misprediction_statistic(machine: Machine) -> str:
    # MinorCPU resolves no branch on a wrong path, and O3 tells the predictor of every commit.
    return "condIncorrect" if machine["core.order"] == "in-order" else "mispredicted"


def _units(machine: Machine) -> list[_Unit]:
    units = []
    for name, op_class in op_classes(machine).items():
        count, latency, interval = (machine[f"units.{name}.{key}"] for key in _Unit._fields[1:])
        if name == "mem":  # it computes the address; the rest of the latency is the cache's
            units.append(_Unit(["MemRead", "MemWrite"], count, 1, interval))
        elif count:
            units.append(_Unit([op_class], count, latency, interval))
    return units


def _minor(machine: Machine) -> objects.BaseCPU:
    width, lsq = machine["core.width"], machine["core.lsq"]
    units = _units(machine)
    pool = [
        objects.MinorFU(
            opClasses=minorMakeOpClassSet(unit.op_classes),
            opLat=unit.latency,
            issueLat=unit.interval,
        )
        for unit in units
        for _ in range(unit.count)
    ]
    # No ARMv5TE instruction reaches this last unit. Minor stops issuing for the cycle once it has
    # used its last unit, and sizes its list of instructions in flight by the units' latencies.
    unused = set(objects.OpClass.vals) - {name for unit in units for name in unit.op_classes}
    pool.append(objects.MinorFU(opClasses=minorMakeOpClassSet(sorted(unused)), opLat=lsq + 8))
    return objects.ArmMinorCPU(
        threadPolicy="SingleThreaded",
        enableIdling=False,  # waking up would add a cycle to every miss and device access
        fetch1FetchLimit=2,
        fetch1ToFetch2BackwardDelay=0,
        fetch2InputBufferSize=3,
        decodeInputWidth=width,
        decodeInputBufferSize=-(-machine["core.fetch_queue"] // width),
        executeInputWidth=width,
        executeInputBufferSize=2,
        executeIssueLimit=width,
        executeMemoryIssueLimit=width,
        # Minor starts no access once it has reached this limit, so with no spare slot a scalar
        # core would take two cycles for each load. Issue still bounds the rate.
        executeCommitLimit=width + 1,
        executeMemoryCommitLimit=width,
        executeFuncUnits=objects.MinorFUPool(funcUnits=pool),
        executeLSQRequestsQueueSize=1,
        executeLSQTransfersQueueSize=lsq,
        executeLSQStoreBufferSize=lsq,
        executeLSQMaxStoreBufferStoresPerCycle=machine["units.mem.count"],
        executeMaxAccessesInMemory=4 * lsq,
        executeBranchDelay=machine["branch.penalty"],
    )


def _o3(machine: Machine) -> objects.BaseCPU:
    width, window = machine["core.width"], machine["core.window"]
    units = _units(machine)
    pool = [
        objects.FUDesc(
            count=unit.count,
            opList=[
                objects.OpDesc(opClass=name, opLat=unit.latency, issueInterval=unit.interval)
                for name in unit.op_classes
            ],
        )
        for unit in units
    ]
    # It must hold a whole window's results. It is also how long the core stays awake with
    # nothing to do, and a core that sleeps through an operation finishes it a cycle early.
    forward_buffer = max(window // _O3_MOST_WIDTH, *(unit.latency for unit in units)) + 5
    return objects.ArmO3CPU(
        fetchWidth=width,
        decodeWidth=width,
        renameWidth=width,
        dispatchWidth=width,
        issueWidth=width,
        commitWidth=width,
        wbWidth=_O3_MOST_WIDTH,
        squashWidth=window,
        fetchBufferSize=machine["icache.line"],
        fetchQueueSize=machine["core.fetch_queue"],
        fetchToDecodeDelay=machine["branch.penalty"],
        renameToIEWDelay=1,
        backComSize=max(5, machine["branch.penalty"]),  # a stage reads this far into the past
        forwardComSize=forward_buffer,
        numROBEntries=window,
        numIQEntries=window,
        numPhysIntRegs=128 + _MOST_RESULTS * window,
        LQEntries=machine["core.lsq"],
        SQEntries=machine["core.lsq"],
        LSQDepCheckShift=0,
        LSQCheckLoads=False,
        SSITSize=1 << 16,
        fuPool=objects.FUPool(FUList=pool),
    )
