// The timing model. It takes instructions in program order and works out for each the cycles of
// its stages, from the times of those before it. There is no loop over cycles.
#pragma once

#include "path.hpp"
#include "timing/front_end.hpp"
#include "timing/history.hpp"
#include "timing/micro_ops.hpp"
#include "timing/reservations.hpp"
#include "timing/stage.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace opgain {

class Watcher {
  public:
    virtual ~Watcher() = default;
    // `index` counts the instruction's micro-operations.
    virtual void retired(const Instruction &instruction, unsigned index, const MicroOp &op,
                         const Timeline &timeline, const Slots &charged) = 0;
};

// Only the `reach` newest stores could have delayed the load in `slot`.
struct StoreSensitivity {
    uint8_t slot;
    StoreDistance reach;
};

class Pipeline {
  public:
    Pipeline(Core core, uint32_t icache_line);
    Pipeline(const Pipeline &) = delete;
    Pipeline &operator=(const Pipeline &) = delete;

    struct Probes {
        Watcher *watcher = nullptr;
        std::vector<StoreSensitivity> *sensitivities = nullptr;
    };

    // Adds the retire slots that the path takes to `slots`, and returns its cycles.
    Cycle run(const Path &path, const StoreDistance *distances, Slots &slots, Probes probes);
    // Lets everything retire; the next instruction is fetched in the cycle after.
    void drain(Slots &slots);

    std::span<const MicroOp> micro_ops(const Instruction &it, uint32_t serial, bool executed);

    void save(std::string &snapshot) const;
    void restore(std::string_view snapshot);

  private:
    // What execution found for one micro-operation.
    struct Fate {
        bool takes_slot = true; // in dispatch
        bool fetch_missed = false;
        bool load_missed = false;
        bool on_bus = false;
        const StoreDistance *distances = nullptr; // of the whole path
        unsigned slot = 0;
    };

    void dispatch_micro_op(const MicroOp &op, const Fate &fate, Timeline &time);
    Cycle wait_for_stores(const MicroOp &load, const Fate &fate, Cycle ready, Probes probes) const;
    void execute_micro_op(const MicroOp &op, const Fate &fate, Timeline &time, Probes probes);
    void retire_micro_op(const MicroOp &op, const Fate &fate, Timeline &time, Slots &slots);
    void release_micro_op(const MicroOp &op, const Timeline &time);
    void charge_lost_slots(uint64_t lost, const Fate &fate, const Timeline &time,
                           Slots &slots) const;
    // Whether a store takes its memory unit when it issues, or else when it retires.
    bool stores_at_issue() const { return core.strict_issue || core.window_holds_all; }
    History &queue_of(const MicroOp &access);
    Cycle ready_time(ResourceSet sources) const;
    Cycle horizon() const;

    Core core;
    unsigned icache_line_shift;
    std::vector<Reservations::Demand> demands; // by unit
    std::vector<std::vector<MicroOp>> splits;  // by serial number and whether executed

    // All that follows is the state, and `save` must cover it.
    FrontEnd front_end;
    Stage dispatch;
    Stage retire;
    Stage strict_retire;
    Cycle dispatch_gate = 0; // loosely in order: when the last computation has its operands
    Cycle issue_gate = 0;    // when the last device access ends
    Cycle load_gate = 0;     // when the stores so far let any load go ahead
    Cycle all_complete = 0;
    History window;
    History lsq;
    History store_queue;  // where stores have their own
    History store_values; // when each stored word can be forwarded
    std::array<Cycle, RESOURCES> available{};
    Reservations reservations;
};

} // namespace opgain
