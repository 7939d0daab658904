"""A gem5 script with none of opgain's Python: ORDER [unit] [device] [narrow]. It runs p.elf."""

import sys
from pathlib import Path

import m5
from m5 import objects
from m5.objects.BaseMinorCPU import minorMakeOpClassSet

order, *options = sys.argv[1:]
clock = objects.SrcClockDomain(clock="1GHz", voltage_domain=objects.VoltageDomain())
system = objects.System(clk_domain=clock, mem_mode="timing", mem_ranges=["64MiB"])
system.workload = objects.SEWorkload.init_compatible("p.elf")

if order == "in-order":
    units = [objects.MinorDefaultIntFU(), objects.MinorDefaultIntMulFU()]
    units += [objects.MinorDefaultMemFU(), objects.MinorDefaultMiscFU()]
    if "unit" in options:
        units.append(objects.MinorFU(opClasses=minorMakeOpClassSet(["PolyMult"]), opLat=3))
    system.cpu = objects.ArmMinorCPU(executeFuncUnits=objects.MinorFUPool(funcUnits=units))
else:
    units = [objects.IntALU(), objects.IntMultDiv(), objects.RdWrPort()]
    if "unit" in options:
        multiply = objects.OpDesc(opClass="PolyMult", opLat=3, issueInterval=2)
        units.append(objects.FUDesc(count=1, opList=[multiply]))
    system.cpu = objects.ArmO3CPU(fuPool=objects.FUPool(FUList=units))
    if "narrow" in options:
        system.cpu.wbWidth = 1

system.cpu.workload = objects.Process(cmd=["p.elf"], output="output")
system.cpu.createThreads()
system.cpu.createInterruptController()
system.crossbar = objects.SystemXBar()
system.system_port = system.crossbar.cpu_side_ports
system.memory = objects.SimpleMemory(range=system.mem_ranges[0], latency="1ns")
system.memory.port = system.crossbar.mem_side_ports
system.cpu.icache_port = system.crossbar.cpu_side_ports
if "device" in options:
    probe = objects.OpgainPlugin(library=str(Path("last.so").absolute()), parameters=["delay=0"])
    system.bus = objects.OpgainBus(plugins=[probe])
    system.cpu.dcache_port = system.bus.cpu_side
    system.bus.mem_side = system.crossbar.cpu_side_ports
else:
    system.cpu.dcache_port = system.crossbar.cpu_side_ports

objects.Root(full_system=False, system=system)
m5.instantiate()
if "device" in options:
    system.cpu.workload[0].map(0xD00F0000, 0xD00F0000, 0x10000, False)
sys.exit(m5.simulate().getCode())
