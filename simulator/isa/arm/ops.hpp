// Makes the op for each family of ARM instructions. r[PC] is set only for one that reads it.
#pragma once

#include "execute/cpu.hpp"
#include "isa/arm/instruction.hpp"

namespace opgain::arm {

Op data_op(const Instruction &instruction);
Op multiply_op(const Instruction &instruction);
Op memory_op(const Instruction &instruction, unsigned first_slot);
Op status_op(const Instruction &instruction);
Op branch_op(const Instruction &instruction);

// Skips the next op unless the condition holds, and records that as bit `ordinal` of Cpu::passed.
Op condition_op(Condition condition, unsigned ordinal);

inline Op op_with_operands(Handler run, const Instruction &it)
{
    return {run, it.immediate, it.rd, it.rn, it.rm, it.rs};
}

} // namespace opgain::arm
