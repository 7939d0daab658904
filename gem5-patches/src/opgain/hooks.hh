// The two calls that the patches put into gem5's own files.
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

} // namespace gem5::opgain

#endif
