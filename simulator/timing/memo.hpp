// Remembers what a path did to a pipeline state, so that the pipeline need not work it out again.
// The result is exact: a state is the pipeline's whole snapshot, not a hash of it.
#pragma once

#include "timing/core_model.hpp"
#include "timing/edge_table.hpp"
#include "timing/effects.hpp"
#include "timing/instruction_cycles.hpp"
#include "timing/scouts.hpp"

#include <vector>

namespace opgain {

class Memo {
  public:
    // With a divider, it also remembers the cycles of each instruction.
    Memo(CoreModel &pipeline, CycleDivider *divider)
        : pipeline(pipeline), divider(divider),
          cost_of_a_miss(divider == nullptr && pipeline.writes_host_code() ? COST_BESIDE_HOST_CODE
                                                                           : COST_OF_A_MISS)
    {
    }

    // Between these two calls the memo has the state, and the pipeline's own may be stale.
    void take_over();
    void hand_back() { restore(state); }

    // Returns the cycles of the steps. Their costs reach a ledger with `settle`.
    Cycle run(const Trace &trace);
    // As the pipeline's own, straight after `run`. The costs are the caller's to count.
    const BusRequests &bus_requests() const { return known.effects.requests_of(last_effect); }
    // `ops` are those of the last instruction of the path with that number.
    Cycle await_bus(uint32_t path, std::span<const MicroOp> ops, const BusDelays &delays);
    // Due at least once in MOST_UNSETTLED_STEPS.
    void settle(Ledger &ledger) { known.effects.settle(ledger); }
    static constexpr uint64_t MOST_UNSETTLED_STEPS = 1U << 30;
    static constexpr size_t MOST_BYTES = size_t{1} << 30; // so that offsets fit in 32 bits

    // Only when settled and handed back.
    void clear();
    size_t bytes() const;
    bool memory_is_busy() const { return known.states.read(state).get() != 0; }
    // Since it was cleared.
    bool has_paid() const { return known.misses * cost_of_a_miss <= known.steps; }
    // Now and then, what it has lately cost beyond the pipeline alone, in runs of a path. Else 0.
    uint64_t take_loss();

  private:
    // Learning an edge costs about this many runs of the same path through the pipeline.
    static constexpr uint64_t COST_OF_A_MISS = 6;
    // In runs of host code it is nearer 30, but a memo that is just short of paying soon will.
    static constexpr uint64_t COST_BESIDE_HOST_CODE = 16;

    // One of several edges of the same state and path, whose guards tell them apart.
    struct Variant {
        Edge edge;
        uint32_t parent; // the variant whose guards failed, unless this is the first
    };

    // What the bus's answers did after a path.
    struct BusWait {
        State from;
        uint32_t path;
        BusDelays delays;
        State to;
        uint32_t cycles;
    };

    struct Knowledge {
        StateTable states;
        EdgeTable edges; // of several variants, the recent one is that which held last
        Effects effects;
        std::vector<Variant> variants;
        HashIndex variant_index; // by the parent, and what its guards observed
        std::vector<BusWait> bus_waits;
        HashIndex bus_wait_index;
        Scouts scouts;
        uint64_t steps = 0;
        uint64_t misses = 0;
        uint64_t judged_steps = 0;
        uint64_t judged_misses = 0;
    };

    const Step *run_usual(const Step *step, const Step *end, Distances all, Cycle &cycles);
    Edge follow(State from, const Trace &trace, const Step &step);
    Edge find_variant(Edge &failed, const Trace &trace, const Step &step);
    bool learn(Edge &edge, const Trace &trace, const Step &step);
    std::span<const SnapshotByte> snapshot();
    State save();
    void restore(State wanted);

    CoreModel &pipeline;
    CycleDivider *divider;
    uint64_t cost_of_a_miss;
    Knowledge known;
    State state = 0;
    State state_in_pipeline = 0;
    uint32_t last_effect = Effects::NOTHING;
    SnapshotWriter writer;
    std::vector<Sensitivity> sensitivities;
};

} // namespace opgain
