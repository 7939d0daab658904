"""The objects that opgain adds to gem5. Editing this file makes gem5 regenerate every parameter."""

from m5.objects.Cache import BaseCache  # noqa: F401 - Param finds the class once it is imported
from m5.objects.ClockedObject import ClockedObject
from m5.objects.FuncUnit import OpClass  # noqa: F401 - Param finds the enum once it is imported
from m5.params import NULL, Param, RequestPort, ResponsePort, VectorParam
from m5.proxy import Parent
from m5.SimObject import SimObject


class OpgainPlugin(SimObject):
    """A shared object that follows plugin.h. Its instructions are decoded from then on."""

    type = "OpgainPlugin"
    cxx_header = "opgain/loaded_plugin.hh"
    cxx_class = "gem5::opgain::LoadedPlugin"

    library = Param.String("Path of the shared object")
    parameters = VectorParam.String([], "NAME=VALUE, for its device")
    units = VectorParam.String(["alu", "mul", "poly_mul"], "The units that it may name")
    op_classes = VectorParam.OpClass(["IntAlu", "IntMult", "PolyMult"], "One for each of units")


class OpgainBus(ClockedObject):
    """Goes between the core's data port and its cache, and serves the devices' addresses."""

    type = "OpgainBus"
    cxx_header = "opgain/bus.hh"
    cxx_class = "gem5::opgain::Bus"

    cpu_side = ResponsePort("To the core's data port")
    mem_side = RequestPort("To the data cache; whatever is not for a device passes at no cost")

    plugins = VectorParam.OpgainPlugin([], "Those that have a device are put on the bus")
    latency = Param.Unsigned(10, "Bus cycles of an access of one beat")
    beat_bytes = Param.Unsigned(4, "Bytes per beat")
    core_mhz = Param.Unsigned(100, "The core's clock; this object counts the core's cycles")
    bus_mhz = Param.Unsigned(100, "The bus's clock")
    device_mhz = Param.Unsigned(100, "The devices' clock")
    burst = Param.Bool(False, "Whether the words of one instruction pay the latency once")
    posted_writes = Param.Unsigned(0, "Writes that it takes without holding the core")
    interrupt_latency = Param.Unsigned(0, "Core cycles from an interrupt to the end of a sleep")

    # DMA, which needs an OpgainGuest.
    system = Param.System(Parent.any, "Whose memory the devices reach")
    dma_snoops = RequestPort("To the memory's crossbar, to take lines out of the caches")
    dma_turns = RequestPort("To the same, if bursts are to share the memory's bandwidth")
    caches = VectorParam.BaseCache([], "Those that can hold data")
    memory_latency = Param.Unsigned(1, "Core cycles until the first beat of a burst has ended")
    memory_beat_bytes = Param.Unsigned(4, "Bytes per beat of the memory's bus")
    snoop_cycles = Param.Unsigned(0, "Core cycles more for a line that a cache holds")
    drains_stores = Param.Bool(False, "Whether a write to a device waits for all earlier stores")


class OpgainGuest(SimObject):
    """Runs a process by the rules of opgain's own simulator, and measures its regions."""

    type = "OpgainGuest"
    cxx_header = "opgain/guest.hh"
    cxx_class = "gem5::opgain::Guest"

    cpu = Param.BaseCPU("The one core")
    process = Param.Process("Its process")
    bus = Param.OpgainBus(NULL, "The device bus")
    units = VectorParam.String([], "The machine's kinds of unit")
    op_classes = VectorParam.OpClass([], "One for each of units")
    unit_counts = VectorParam.Unsigned([], "One for each of units")
    read_ports = Param.Unsigned(0, "Registers that an issue slot reads in a cycle; 0 is any")
    write_ports = Param.Unsigned(0, "Registers that it writes in a cycle; 0 is any")
    statistics = VectorParam.String([], "COUNTER=PATH: statistics of gem5 to report by region")
    instruction_limit = Param.UInt64(0, "The run fails beyond this many instructions; 0 is none")
    files = VectorParam.String([], "NAME=PATH: what the program may open, with NAME in hexadecimal")
    stack_bytes = Param.UInt32(8 << 20, "The program's stack")
    heap_bytes = Param.UInt32(256 << 20, "The most that its heap may grow to")
    report = Param.String("opgain.json", "The file of results, in the output directory")
