// User-mode ARMv5TE, without Thumb.
#pragma once

#include "execute/instruction_set.hpp"

namespace opgain::arm {

const InstructionSet &armv5te();

} // namespace opgain::arm
