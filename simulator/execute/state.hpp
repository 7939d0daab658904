// All that running a block changes. It is in one piece, so that host code reaches it from one base.
#pragma once

#include "execute/block.hpp"
#include "execute/miss_tree.hpp"
#include "uarch/branch_predictor.hpp"

namespace opgain {

// Small enough that a trace stays in the host's cache while each timing model reads it.
constexpr size_t TRACE_STEPS = 2048;

// What host code has in registers while it runs, and what else it needs at hand.
struct HostFrame {
    Step *step = nullptr;
    const Step *step_limit = nullptr;
    uint32_t first_load = 0;      // the running block's place in `store_distances`
    uint32_t accesses = 0;        // so far in this trace
    uint64_t clock = 0;           // the data cache's, as of `accesses`
    const Step *missed = nullptr; // whose misses DataPort::misses holds
    // Times by that clock. A line last used before the horizon has no recent store.
    uint64_t horizon = 0, mark = 0;
    uint32_t stores_at_mark = 0;
    uint32_t farthest = NO_RECENT_STORE;
    Flow flow = Flow::Straight;
    // Of a branch whose target is at hand, by whether it is taken and by its counter.
    std::array<std::array<Flow, 4>, 2> flows{{
        {Flow::Straight, Flow::Straight, Flow::Mispredicted, Flow::Mispredicted},
        {Flow::Mispredicted, Flow::Mispredicted, Flow::Taken, Flow::Taken},
    }};
    opgain_operands operands{};
    std::array<uint32_t, OPGAIN_MAX_STATE> hidden{}; // a meaning's copy
};

struct ExecutionState {
    // Host code fills in several fill distances at once, and may write this far beyond them.
    static constexpr size_t SLACK = 128;
    static constexpr size_t TABLE_ROOM = 4 << 20;

    // NOLINTNEXTLINE(*-member-init): most of the trace's room is never touched
    ExecutionState(const Program &program, const Predictors &shape, Bus &bus)
        : arena({reinterpret_cast<std::byte *>(&table_room), TABLE_ROOM}),
          cpu(program, shape, bus, &arena), predictor(shape.branch, &arena),
          wrong_path_length(shape.wrong_path)
    {
    }

    uint32_t address_after(const Block &block, bool taken) const
    {
        if (!taken)
            return block.end;
        return block.ending == Ending::Direct ? block.target : cpu.r[block.target];
    }

    bool has_missed() const { return !cpu.data.misses.empty() || !fetch_misses.empty(); }

    // For host code, which does not empty the list at the end of a block.
    void forget_misses_before(const Step *step)
    {
        cpu.data.misses.clear_unless(std::exchange(host.missed, step) == step);
    }

    // After each wrong guess, a wrong path is either due or counted as skipped.
    bool wrong_path_is_due(const Block &block, Flow flow) const
    {
        return wrong_path_length != 0 && block.wrong_paths_to_skip < wrong_guesses(flow) &&
               predictor.guesses(block.site);
    }
    static uint32_t wrong_guesses(Flow flow) { return flow >= Flow::Misfetched ? 1 : 0; }

    std::array<std::byte, TABLE_ROOM> table_room;
    Arena arena; // for the caches and the predictor
    Cpu cpu;
    BranchPredictor predictor;
    uint32_t wrong_path_length; // in instructions
    Block *next = nullptr;      // or the one that is running
    uint64_t instruction_count = 0;
    size_t step_count = 0;
    HostFrame host;
    OperandNotes *notes = nullptr; // in a search for leaks
    MissTree miss_tree;
    MissList fetch_misses; // of the running block
    std::array<Step, TRACE_STEPS> steps;
    std::array<StoreDistance, TRACE_STEPS * MAX_BLOCK_LOADS> store_distances;
    std::array<FillDistance, TRACE_STEPS * MAX_BLOCK_ACCESSES + SLACK> fill_distances;
};

} // namespace opgain
