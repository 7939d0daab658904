// Splits an ARM instruction into micro-operations.
#pragma once

#include "isa/arm/instruction.hpp"
#include "trace/micro_op.hpp"

namespace opgain::arm {

std::vector<MicroOp> split(const Instruction &instruction, bool executed, const Core &core);

} // namespace opgain::arm
