// The calls that the patches put into gem5's own files.
#ifndef OPGAIN_HOOKS_HH
#define OPGAIN_HOOKS_HH

#include <functional>
#include <optional>

#include "arch/arm/types.hh"
#include "arch/generic/mmu.hh"
#include "base/types.hh"
#include "cpu/static_inst_fwd.hh"
#include "mem/request.hh"

namespace gem5::opgain {

// gem5's own decoder, without its cache: each call gives a new instruction.
using StockDecoder = std::function<StaticInstPtr(ArmISA::ExtMachInst)>;

// Null leaves the word to gem5.
StaticInstPtr decode(ArmISA::ExtMachInst word, Addr pc, const StockDecoder &stock);

// Nothing leaves the translation to gem5.
std::optional<Fault> translate(const RequestPtr &request, BaseMMU::Mode mode);

// An instruction with more registers than ports keeps its issue slot for further cycles, and ends
// later by as many. These two are for O3, and the second returns their number.
unsigned issue_slots_held(Cycles now);
Cycles hold_issue_slot(const StaticInstPtr &inst, Cycles now);
// For MinorCPU, whose units would stall if a result were late: it waits before it issues.
bool awaits_ports(const StaticInstPtr &inst, uint64_t sequence_number, Cycles now,
                  const std::function<bool()> &has_operands);

// Gives the value of an instruction's source, by its number.
using SourceReader = std::function<RegVal(int)>;

// The cycles that an instruction's meaning adds to its unit's latency and interval.
bool computes_latency(const StaticInstPtr &inst);
Cycles extra_latency(const StaticInstPtr &inst, const SourceReader &source);

// Whether DMA has overwritten what a load in flight may have read, since the last call.
bool take_stale_loads();

} // namespace gem5::opgain

#endif
