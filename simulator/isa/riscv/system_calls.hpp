// Linux's numbers for system calls on 32-bit RISC-V.
#pragma once

#include "guest/system_calls.hpp"

namespace opgain::riscv {

// Throws a Fault for a call that does not exist.
SystemCall system_call_numbered(uint32_t number);

} // namespace opgain::riscv
