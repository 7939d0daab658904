// From a word, compressed or not, to an instruction.
#pragma once

#include "isa/riscv/instruction.hpp"

namespace opgain::riscv {

// Knows nothing of extensions.
Instruction decode(uint32_t word);

} // namespace opgain::riscv
