// Remembers what a path did to a pipeline state, so that the pipeline need not work it out again.
// The result is exact: a state is the pipeline's whole snapshot, not a hash of it.
#pragma once

#include "timing/core_model.hpp"
#include "timing/ledger.hpp"
#include "trace/path.hpp"

#include <string>
#include <unordered_map>
#include <vector>

namespace opgain {

class Memo {
  public:
    explicit Memo(CoreModel &pipeline) : pipeline(pipeline) { clear(); }

    // Between these two calls the memo has the state, and the pipeline's own may be stale.
    void take_over();
    void hand_back();

    // Returns the cycles of the steps. Their costs reach a ledger with `settle`.
    Cycle run(const Trace &trace);
    void settle(Ledger &ledger);

    // Only when settled and handed back.
    void clear();
    size_t bytes() const;
    bool memory_is_busy() const { return busy_states[state]; }
    uint64_t misses() const { return costs.size(); }

  private:
    // An edge holds as long as each guarded access finds the same store or fill, or none in reach.
    struct Guard {
        Sensitivity access;
        uint32_t distance; // limited to the reach
    };

    // The key is a state and a path. Where a guard fails, the search goes on with a key made of the
    // edge, the guard and the distance found.
    struct Edge {
        uint64_t key = NO_KEY;
        uint64_t runs = 0; // since the last settlement
        uint32_t next_state = 0;
        uint32_t cycles = 0;
        uint64_t guard_count : 12 = 0;
        uint64_t number : 24 = 0;
        uint64_t first_guard : 28 = 0;
    };

    struct Cost {
        uint32_t path;
        std::array<uint32_t, SLOT_COUNTS> slots;
    };

    static constexpr uint64_t NO_KEY = UINT64_MAX;
    static constexpr uint32_t NO_STATE = UINT32_MAX;

    Edge &slot_for(uint64_t key);
    Edge &find(const Trace &trace, const Step &step, uint32_t from);
    Edge &learn(const Trace &trace, const Step &step, uint32_t from, uint64_t key,
                unsigned checked);
    uint32_t current_state();
    void grow();

    CoreModel &pipeline;
    uint32_t state = NO_STATE;
    uint32_t state_in_pipeline = NO_STATE;

    std::vector<Edge> edges; // open addressing
    unsigned hash_shift = 0;
    std::vector<uint32_t> unsettled;
    std::vector<Cost> costs; // by edge number
    std::vector<Guard> guards;
    std::unordered_map<std::string, uint32_t> state_numbers;
    std::vector<const std::string *> snapshots;
    std::vector<bool> busy_states;
    size_t snapshot_bytes = 0;
    std::string scratch_snapshot;
    std::vector<Sensitivity> scratch_sensitivities;
};

} // namespace opgain
