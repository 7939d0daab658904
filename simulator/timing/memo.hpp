// Remembers what a path did to a pipeline state, so that the pipeline need not work it out again.
// The result is exact: a state is the pipeline's whole snapshot, not a hash of it.
#pragma once

#include "timing/core_model.hpp"
#include "timing/guard.hpp"
#include "timing/instruction_cycles.hpp"
#include "timing/ledger.hpp"
#include "timing/state_table.hpp"
#include "trace/path.hpp"

#include <vector>

namespace opgain {

class Memo {
  public:
    // With a divider, it also remembers the cycles of each instruction.
    Memo(CoreModel &pipeline, CycleDivider *divider) : pipeline(pipeline), divider(divider)
    {
        clear();
    }

    // Between these two calls the memo has the state, and the pipeline's own may be stale.
    void take_over();
    void hand_back() { restore(edges[last].next_state); }

    // Returns the cycles of the steps. Their costs reach a ledger with `settle`.
    Cycle run(const Trace &trace);
    // As the pipeline's own, straight after `run`. The costs are the caller's to count.
    const BusRequests &bus_requests() const { return requests[details[last].requests]; }
    Cycle await_bus(std::span<const MicroOp> ops, const BusDelays &delays);
    // Due at least once in MOST_UNSETTLED_STEPS.
    void settle(Ledger &ledger);
    static constexpr uint64_t MOST_UNSETTLED_STEPS = 1U << 30;
    static constexpr size_t MOST_BYTES = size_t{1} << 30; // so that offsets fit in 32 bits

    // Only when settled and handed back.
    void clear();
    size_t bytes() const;
    bool memory_is_busy() const { return states.flag(edges[last].next_state); }
    uint64_t misses() const { return edges.size() - 1; }

  private:
    using State = StateTable::State;
    static constexpr uint32_t START = 0; // an edge of no path, to the state that was taken over

    // A run along a path from a state. It holds as long as each guarded access finds the same store
    // or fill, or none in reach. This is all that most steps need, in one line of the host's cache.
    struct alignas(64) Edge {
        // The edges that last followed, by the lanes of their paths. They are offsets in bytes,
        // which leaves one load between a step and the next.
        std::array<uint32_t, PATH_LANES> links{};
        Guard stores;
        Guard fills;
        PathId path = UINT32_MAX;
        uint32_t runs = 0; // since the last settlement
        uint32_t cycles : 30 = 0;
        uint32_t has_further_guards : 1 = 0;
        uint32_t has_more_than_stores : 1 = 0; // to guard
        State next_state = 0;
    };

    // For the distances beyond a step's first few.
    struct FurtherGuard {
        Guard guard;
        uint32_t first;
        bool to_fills;
    };

    struct Details {
        uint32_t varies = START; // the edge whose guards failed, if it is a variant
        uint16_t guard_count = 0;
        uint16_t note_count = 0;
        uint32_t first_guard = 0;
        uint32_t first_note = 0;
        uint32_t requests = 0;
        uint32_t asking = 0;
        std::array<uint32_t, SLOT_COUNTS> slots{};
    };

    // For a path that uses the lines which wrong paths asked for. No link leads to its edge.
    struct Asking {
        AskedLines before; // the edge holds only for these
        AskedLines after;
    };

    // The cycles of an edge's instructions, in `shares`.
    struct Division {
        uint32_t serial = 0;
        uint32_t first = 0;
        uint32_t count = 0;
    };

    // What the bus's answers did after an edge. It is an edge of no path.
    struct BusWait {
        uint32_t after;
        uint32_t edge;
        BusDelays delays;
    };

    const Asking *asking_of(uint32_t edge) const;
    bool holds(uint32_t edge, Distances distances) const;
    bool further_guards_hold(uint32_t edge, Distances distances) const;
    uint64_t hash_of_observed(uint32_t edge, Distances distances) const;
    std::span<const FurtherGuard> further_guards_of(uint32_t edge) const;
    uint32_t follow(uint32_t previous, const Trace &trace, const Step &step);
    uint32_t find(State from, const Trace &trace, const Step &step);
    bool learn(State from, const Trace &trace, const Step &step);
    bool set_guards(Edge &edge, Details &detail, Distances distances);
    State save();
    void restore(State state);

    CoreModel &pipeline;
    CycleDivider *divider;
    uint32_t last = START; // the edge that led to the current state
    State state_in_pipeline = 0;

    std::vector<Edge> edges; // in the order of learning, which is often that of running
    std::vector<Details> details;
    std::vector<FurtherGuard> further_guards;
    // A state's first edge is in its note, since most states never have another.
    HashIndex later_edges;             // by state and path
    HashIndex variants;                // by the edge that they vary, and what its guards observed
    std::vector<BusRequests> requests; // the first is empty
    std::vector<Asking> askings;       // an edge's `asking` counts from 1
    std::vector<LoadNote> notes;
    std::vector<Division> divisions; // by edge
    std::vector<uint32_t> shares;
    std::vector<BusWait> bus_waits;
    HashIndex bus_wait_index;
    StateTable states;
    std::vector<uint32_t> unsettled;
    SnapshotWriter writer;
    std::vector<Sensitivity> sensitivities;
};

} // namespace opgain
