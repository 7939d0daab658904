// A WindowPipeline's state while host code has it.
#pragma once

#include "timing/early_fills.hpp"
#include "timing/lean_plans.hpp"

#include <array>

namespace opgain {

// Host code points at `zero`, so what lies close to it takes short instructions.
struct TimingFrame {
    // A stage is one number here: that of its next free slot, counted through all cycles.
    using Slot = uint64_t;

    // Host code calls these with a cycle, and goes on with the cycle that they return. They find
    // the three stages up to date, and may change `retire` and what is known of rows and
    // fills.
    using Routine = Cycle (*)(TimingFrame &, Cycle, uint32_t detail) noexcept;
    struct Routines {
        Routine extend_rows;
        Routine load_misses; // the detail is a Miss
        Routine store_misses;
        Routine load_joins;  // the detail is a FillDistance, above the byte of a StoreDistance
        Routine store_joins; // the same, with any byte
    };

    const Step *end = nullptr;
    const void *const *code_of_paths = nullptr;
    Distances distances{};
    uint64_t room = 0;       // the histories have, in micro-operations
    uint64_t redirected = 0; // 1 after a wrong guess
    Cycle rows_end = 0;
    Cycle load_gate = 0;
    Cycle *newest_value = nullptr; // of the stores
    Cycle *newest_departure = nullptr;
    const Fill *newest_fill = nullptr;
    uint64_t fills = 0;
    Cycle fills_end = 0;                         // the latest
    std::array<uint64_t, 2> lost_to_front_end{}; // by `redirected`
    Cycle dispatched = 0;                        // the store at hand
    const Cycle zero = 0;
    std::array<Cycle, LeanOp::NEXT_PC + 1> available{};

    Slot arrival = 0; // of the instruction at hand, at dispatch
    Cycle ready = 0;  // the micro-operation at hand, if it has had to be noted
    uint64_t lost_to_units = 0;
    uint64_t lost_to_memory = 0;

    // Host code keeps these in registers.
    const Step *step = nullptr;
    Slot fetch = 0;
    Slot dispatch = 0;
    Slot retire = 0;
    Cycle all_complete = 0;
    uintptr_t row_zero = 0;        // where the reservations of cycle 0 would be
    Cycle *next_fetched = nullptr; // in the histories of the three queues
    Cycle *next_in_window = nullptr;
    Cycle *next_in_lsq = nullptr;
};

} // namespace opgain
