// The timing model. It takes instructions in program order and works out for each the cycles of
// its stages, from the times of those before it. There is no loop over cycles.
#pragma once

#include "timing/core_model.hpp"
#include "timing/front_end.hpp"
#include "timing/history.hpp"
#include "timing/reservations.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace opgain {

class Pipeline final : public CoreModel {
  public:
    Pipeline(Core core, uint32_t icache_line, MicroOpCache &micro_ops);

    Cycle run(const Path &path, const StoreDistance *distances, Slots &slots,
              Probes probes) override;
    void drain(Slots &slots) override;
    void save(std::string &snapshot) const override;
    void restore(std::string_view snapshot) override;

  private:
    // What execution found for one micro-operation.
    struct MicroOpEvents {
        bool takes_slot = true; // in dispatch
        bool fetch_missed = false;
        bool load_missed = false;
        bool on_bus = false;
        const StoreDistance *distances = nullptr; // of the whole path
        unsigned slot = 0;
    };

    void dispatch_micro_op(const MicroOp &op, const MicroOpEvents &events, Timeline &time);
    Cycle wait_for_stores(const MicroOp &load, const MicroOpEvents &events, Cycle ready,
                          Probes probes) const;
    void execute_micro_op(const MicroOp &op, const MicroOpEvents &events, Timeline &time,
                          Probes probes);
    void retire_micro_op(const MicroOp &op, const MicroOpEvents &events, Timeline &time,
                         Slots &slots);
    void release_micro_op(const MicroOp &op, const Timeline &time);
    void charge_lost_slots(uint64_t lost, const MicroOpEvents &events, const Timeline &time,
                           Slots &slots) const;
    // Whether a store takes its memory unit when it issues, or else when it retires.
    bool stores_at_issue() const { return core.strict_issue || core.window_holds_all; }
    History &queue_of(const MicroOp &access);
    Cycle ready_time(ResourceSet sources) const;
    Cycle earliest_dispatch() const;

    Core core;
    unsigned icache_line_shift;
    std::vector<Reservations::Demand> demands; // by unit
    MicroOpCache &micro_ops;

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
