// A core whose micro-operations wait in a window, like SimpleScalar's sim-outorder and gem5's
// O3CPU. In order, dispatch waits for the operands of each computation.
#pragma once

#include "timing/lean_plans.hpp"
#include "timing/pipeline.hpp"
#include "timing/skid_buffers.hpp"
#include "timing/store_sets.hpp"

#include <optional>

namespace opgain {

class WindowPipeline final : public Pipeline {
  public:
    WindowPipeline(const Machine &machine, MicroOpCache &micro_ops, Pace pace);
    ~WindowPipeline() override;

    Cycle run(const Path &path, Distances distances, Slots &slots, Probes probes) override;
    StepsTaken run_hot(const Trace &trace, Slots &slots) override;
    bool writes_host_code() const override { return host_run != nullptr; }
    size_t host_code_size() const override;
    void forget_paths() override;
    Cycle await_bus(std::span<const MicroOp> ops, const BusDelays &delays) override;
    void forget_load(uint32_t address) override;

  private:
    class WrongPathRun;
    class HostRun;
    template <bool IN_ORDER, uint32_t WIDTH> class LeanRun;
    using RunLeanly = Cycle (*)(WindowPipeline &, const LeanPlan &, const Path &, PathAccesses &,
                                Slots &);

    // Null if the core has a rule that a LeanRun lacks.
    RunLeanly choose_lean_run() const;
    // Whether the path's events, and the state, need no such rule.
    static bool is_usual(const Path &path);
    bool is_in_usual_state();
    Cycle run_by_all_rules(const Path &path, Distances distances, Slots &slots, Probes probes);

    void save_own(SnapshotWriter &writer, Cycle floor) const override;
    void restore_own(SnapshotReader &reader, Cycle floor) override;
    void drain_own() override;
    void run_wrong_path(const Path &path, Timeline branch) override;
    void fill_window_behind(const Timeline &branch);

    // Each micro-operation passes through one of these two. The second is for the unit `mem`.
    void pass_computation(const MicroOp &op, Passage &at, Slots &slots);
    void pass_access(const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &slots);

    void enter(const MicroOp &op, Passage &at, Cycle room, Cycle entry);
    void enter_queue(const MicroOp &op, Passage &at);
    void compute(const MicroOp &op, Passage &at, Slots &slots);
    Cycle take_retire_slot(Passage &at, Slots &slots);
    Cycle wait_for_stores(const MicroOp &load, const Passage &at, PathAccesses &accesses);
    Cycle pass_stores(StoreSets &sets, const MicroOp &load, const Passage &at,
                      PathAccesses &accesses);
    void load_by_sets(StoreSets &sets, const MicroOp &load, Passage &at, PathAccesses &accesses);
    void load_from_cache(const MicroOp &load, Passage &at, PathAccesses &accesses);
    void note_store(const MicroOp &store, const Passage &at, Cycle operands);
    void read_device(const MicroOp &load, Passage &at);
    void execute(const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &slots);
    void write_on_retiring(const MicroOp &store, PathAccesses &accesses, Slots &slots);
    void leave(const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &slots);
    bool has_store_entry(const MicroOp &op) const
    {
        return core.window_holds_all && op.kind() == MicroOp::Store;
    }
    // Where accesses enter the window, they get their entries before their conditions are known.
    bool has_queue_entry(const MicroOp &op) const
    {
        return op.is_access() || (core.window_holds_all && op.failed_role != MicroOp::Compute);
    }

    History &queue_of_stores() { return core.window_holds_all ? store_queue : lsq; }
    bool is_queued_for_bus(const Passage &at) const
    {
        return at.on_bus && core.queues_device_accesses;
    }

    void forget_the_past();

    RunLeanly run_leanly;
    LeanPlans lean_plans;
    std::unique_ptr<HostRun> host_run; // if it suits the machine

    // In order, when the last computation has its operands. Out of order, when a load comes again.
    Cycle dispatch_gate = 0;
    Cycle device_writes_end = 0; // when the last of them frees its entry
    // When each entry is free again.
    History window;
    History lsq;
    History store_queue;  // where stores have their own
    History store_values; // when each stored word can be forwarded
    std::optional<SkidBuffers> skid_buffers;
    std::optional<StoreSets> store_sets;
};

} // namespace opgain
