// A path's micro-operations in one list, each cut down to the few bytes that a LeanRun needs.
#pragma once

#include "timing/reservations.hpp"
#include "trace/hash_index.hpp"
#include "trace/micro_op.hpp"
#include "trace/path.hpp"

#include <array>
#include <vector>

namespace opgain {

// It takes its unit for one cycle, and moves at most one word.
struct LeanOp {
    // These follow the resources, so that no list needs a length.
    static constexpr uint8_t NO_SOURCE = RESOURCES;
    static constexpr uint8_t NO_RESULT = RESOURCES + 1;
    static constexpr uint8_t NEXT_PC = RESOURCES + 2;

    uint32_t demand; // a row of the reservations
    uint16_t latency;
    MicroOp::Role role;
    bool leads : 1;    // its instruction
    bool is_early : 1; // it is of the path's first instruction
    std::array<uint8_t, 4> sources;
    std::array<uint8_t, 2> results; // for a store, the sources that later loads wait for
    uint8_t access;                 // as in PathAccesses
    uint8_t slot;
};

struct LeanPlan {
    uint64_t key;
    ResourceSet results = 0;
    std::span<const LeanOp> ops; // none if one of them is not lean
};

class LeanPlans {
  public:
    LeanPlans(const Core &core, MicroOpCache &micro_ops) : core(core), micro_ops(micro_ops) {}

    // Valid until the next call.
    const LeanPlan &of(const Path &path)
    {
        const uint64_t key =
            uint64_t{path.code->serial} << 16 | path.events.length << 8 | path.events.passed;
        const uint32_t found =
            index.find(mix(0, key), [&](uint32_t known) { return plans[known].key == key; });
        return found != HashIndex::NONE ? plans[found] : add(key, path);
    }

  private:
    const LeanPlan &add(uint64_t key, const Path &path);
    bool is_lean(const MicroOp &op) const;
    LeanOp cut_down(const MicroOp &op) const;
    std::span<const LeanOp> keep_draft();

    const Core &core;
    MicroOpCache &micro_ops;
    std::vector<LeanPlan> plans;
    HashIndex index;
    std::vector<LeanOp> draft;
    std::vector<std::vector<LeanOp>> shelves; // none ever grows, so what is on it stays in place
};

} // namespace opgain
