// Linux's numbers for system calls on ARM.
#pragma once

#include "guest/system_calls.hpp"

namespace opgain::arm {

// Throws a Fault for a call that does not exist.
SystemCall system_call_numbered(uint32_t number);

} // namespace opgain::arm
