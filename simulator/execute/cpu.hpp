// The architectural state, and the pre-decoded operations that act on it.
#pragma once

#include "execute/data_port.hpp"
#include "isa/instruction.hpp"

#include <array>

namespace opgain {

struct Cpu;
struct Op;

// Each handler ends by calling the next one, which the compiler makes a jump. Every jump then has
// its own history in the host's branch predictor.
using Handler = void (*)(const Op *, Cpu &);

struct Op {
    Handler run = nullptr;
    uint32_t immediate = 0;
    uint8_t rd = 0, rn = 0, rm = 0;
    uint8_t rs = 0; // or, in a load, its first slot
};

struct Cpu {
    Cpu(const Program &program, const CacheShape &dcache, Bus &bus) : data(program, dcache, bus) {}

    std::array<uint32_t, 16> r{}; // pc is set only for an instruction that reads it
    uint32_t sign = 0;            // N is its top bit
    uint32_t nonzero = 1;         // Z is set when it is 0
    bool carry = false;
    bool overflow = false;
    bool saturated = false;
    std::array<uint32_t, OPGAIN_MAX_TOTAL_STATE + OPGAIN_MAX_STATE> hidden{};

    uint32_t passed = 0;            // a bit for each condition of the running block that held
    const Op *stopped_at = nullptr; // the last op that left the fast path
    bool wants_bus = false;
    const Instruction *decoded = nullptr; // the running block's, for ops too rare to specialise
    DataPort data;

    void set_sign_and_zero(uint32_t result) { sign = nonzero = result; }
};

inline void run_next(const Op *op, Cpu &cpu)
{
    op[1].run(op + 1, cpu);
}

// Each makes the op for one family. `index` is the instruction's place in its block.
Op data_op(const Instruction &instruction);
Op multiply_op(const Instruction &instruction);
Op memory_op(const Instruction &instruction, unsigned first_slot);
Op status_op(const Instruction &instruction);
Op extension_op(const Instruction &instruction, unsigned index);
Op branch_op(const Instruction &instruction);

// Skips the next op unless the condition holds, and records that as bit `ordinal` of Cpu::passed.
Op condition_op(Condition condition, unsigned ordinal);
Op constant_op(uint8_t reg, uint32_t value);
Op idle_op();
Op end_op();

inline Op op_with_operands(Handler run, const Instruction &it)
{
    return {run, it.immediate, it.rd, it.rn, it.rm, it.rs};
}

// Calls make.operator()<value>() with the run-time `value` as a constant.
template <auto Last, class Make> Handler specialise(decltype(Last) value, Make make)
{
    if constexpr (static_cast<int>(Last) > 0) {
        if (value != Last)
            return specialise<static_cast<decltype(Last)>(static_cast<int>(Last) - 1)>(value, make);
    }
    return make.template operator()<Last>();
}

} // namespace opgain
