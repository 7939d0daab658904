// Splits an instruction of ARM or Thumb into micro-operations.
#pragma once

#include "isa/aarch32/instruction.hpp"
#include "trace/micro_op.hpp"

namespace opgain::aarch32 {

// The resources after r0 to r14. From FURTHER on, each is the place in Cpu::r of its number.
enum Resource : uint8_t {
    SIGN_AND_ZERO_FLAGS = PC,
    CARRY_FLAG,
    OVERFLOW_FLAG,
    ADDRESS, // passes from an address calculation to its access
    BASE,    // a copy of the base of LDM or STM, or a value on its way from memory
    FURTHER = TEMPORARY + 5,
};

constexpr ResourceSet only(unsigned resource)
{
    return ResourceSet{1} << resource;
}
constexpr ResourceSet FLAGS = only(SIGN_AND_ZERO_FLAGS) | only(CARRY_FLAG) | only(OVERFLOW_FLAG);
static_assert(FLAGS == REGISTERS.flags);

// As if it had no condition.
std::vector<MicroOp> split(const Instruction &instruction, const Core &core);
// `executed` is whether the condition held.
void apply_condition(std::span<MicroOp> ops, Condition condition, bool executed, const Core &core);

} // namespace opgain::aarch32
