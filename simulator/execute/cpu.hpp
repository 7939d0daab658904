// The architectural state, and the pre-decoded operations that act on it.
#pragma once

#include "execute/data_port.hpp"
#include "plugins/clocked_modules.hpp"
#include "trace/instruction.hpp"

#include <array>

namespace opgain {

struct Cpu;
struct Op;

// Each handler ends by calling the next one, which the compiler makes a jump. Every jump then has
// its own history in the host's branch predictor.
using Handler = void (*)(const Op *, Cpu &);

constexpr unsigned PLACES = 64; // as many as Action::registers has bits

struct Op {
    Handler run = nullptr;
    uint32_t immediate = 0;
    uint8_t rd = 0, rn = 0, rm = 0;
    uint8_t rs = 0; // or, in a load, its first slot
};

// A count of cycles or instructions as the program sees it, which may set it and stop it.
struct VisibleCount {
    uint64_t offset = 0;
    bool stopped = false;

    uint64_t at(uint64_t count) const { return offset + (stopped ? 0 : count); }
    void set(uint64_t count, uint64_t value) { offset = value - (stopped ? 0 : count); }
};

struct Cpu {
    Cpu(const Program &program, const Predictors &shape, Bus &bus,
        std::pmr::memory_resource *tables = std::pmr::get_default_resource())
        : data(program, shape, bus, tables)
    {
    }

    // The flags, where the instruction set has any.
    uint32_t sign = 0;    // N is its top bit
    uint32_t nonzero = 1; // Z is set when it is 0
    bool carry = false;
    bool overflow = false;
    bool saturated = false;
    // Registers and spares, of which the instruction set says what each holds.
    std::array<uint32_t, PLACES> r{};
    std::array<uint32_t, OPGAIN_MAX_TOTAL_STATE> hidden{};
    const Op *volatile in_meaning = nullptr; // while a plug-in's code runs, in case it crashes

    // A bit for each condition of the running block that held, and above those any extra latency.
    uint32_t passed = 0;
    const Op *stopped_at = nullptr; // the last op that left the fast path
    bool wants_bus = false;
    // That op did nothing. Its access is misaligned, and so must run in a block of its own.
    bool straddles = false;
    uint8_t misalignment = 0;         // then as in StaticInstruction
    uint64_t cycles = 0, retired = 0; // as of the last Ending::ReadCounter
    bool counts_are_fresh = false;    // while its ops run again
    VisibleCount visible_cycles, visible_retired;
    const StaticInstruction *decoded =
        nullptr; // the running block's, for ops too rare to specialise
    DataPort data;
    ClockedModules clocked;
    OperandLog *operand_log = nullptr; // if it sees all instructions

    void set_sign_and_zero(uint32_t result) { sign = nonzero = result; }
    void run_with_counts(const Op &op, uint64_t cycle, uint64_t instructions)
    {
        cycles = cycle;
        retired = instructions;
        counts_are_fresh = true;
        op.run(&op, *this);
        counts_are_fresh = false;
    }
};

inline void run_next(const Op *op, Cpu &cpu)
{
    op[1].run(op + 1, cpu);
}

Op constant_op(uint8_t reg, uint32_t value);
Op idle_op();
Op end_op();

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
