// The micro-operations that an extension's memory operand adds to it.
#ifndef OPGAIN_ACCESS_INST_HH
#define OPGAIN_ACCESS_INST_HH

#include "arch/arm/types.hh"
#include "cpu/static_inst_fwd.hh"
#include "opgain/extension_inst.hh"

namespace gem5::opgain {

// The access, the increment if there is one, and `meaning`. The value passes between the access
// and the meaning in the scratch register Ureg0.
StaticInstPtr with_memory_operand(ArmISA::ExtMachInst word, const Extension &extension,
                                  const StaticInstPtr &meaning);

} // namespace gem5::opgain

#endif
