// SWP and SWPB, which ARMv5TE has and gem5 decodes as something else.
#ifndef OPGAIN_SWAP_INST_HH
#define OPGAIN_SWAP_INST_HH

#include "opgain/hooks.hh"

namespace gem5::opgain {

// A load, a store and a move: atomic enough for one core.
StaticInstPtr make_swap(ArmISA::ExtMachInst word, const StockDecoder &stock);

} // namespace gem5::opgain

#endif
