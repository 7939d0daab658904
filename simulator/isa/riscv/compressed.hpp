// The C extension: each of its instructions is short for one of four bytes.
#pragma once

#include <cstdint>

namespace opgain::riscv {

// Returns 0, which is no instruction, for what is reserved or needs floating point.
uint32_t expand(uint32_t halfword);

} // namespace opgain::riscv
