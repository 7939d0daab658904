// An in-order core with no window, like gem5's MinorCPU.
#pragma once

#include "timing/pipeline.hpp"

namespace opgain {

class StrictPipeline final : public Pipeline {
  public:
    StrictPipeline(const Machine &machine, MicroOpCache &micro_ops) : Pipeline(machine, micro_ops)
    {
    }

    Cycle run(const Path &path, Distances distances, Slots &slots, Probes probes) override;

  private:
    void save_own(SnapshotWriter &writer, Cycle floor) const override;
    void restore_own(SnapshotReader &reader, Cycle floor) override;
    void drain_own() override { waiting_stores.clear(); }

    void execute(const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &slots);
    void commit(const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &slots);
    Cycle room_in_store_buffer(Cycle earliest);

    Stage committing;
    // When each store leaves that waits in the buffer for its line, the earliest first.
    std::vector<Cycle> waiting_stores;
};

} // namespace opgain
