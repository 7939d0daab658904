// The timing model. It takes instructions in program order and works out for each the cycles of
// its stages, from the times of those before it. There is no loop over cycles.
#pragma once

#include "path.hpp"
#include "timing/history.hpp"
#include "timing/micro_ops.hpp"
#include "timing/reservations.hpp"
#include "timing/stalls.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace opgain {

struct Timeline {
    Cycle fetched = 0;
    Cycle dispatched = 0;
    Cycle ready = 0; // its operands are there
    Cycle issued = 0;
    Cycle completed = 0; // a consumer may issue in this cycle
    Cycle retired = 0;
};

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
    Pipeline(const Core &core, uint32_t icache_line);

    struct Probes {
        Watcher *watcher = nullptr;
        std::vector<StoreSensitivity> *sensitivities = nullptr;
    };

    // Adds the retire slots that the path takes to `slots`, and returns its cycles.
    Cycle run(const Path &path, const StoreDistance *distances, Slots &slots, Probes probes);
    // Lets everything retire; the next instruction is fetched in the cycle after.
    void drain(Slots &slots);

    std::span<const MicroOp> micro_ops(const Instruction &it, uint32_t serial, bool executed);
    Cycle now() const { return retire.cycle; }

    void save(std::string &snapshot) const;
    void restore(std::string_view snapshot);

  private:
    // A stage that passes `width` items a cycle, in order.
    struct Stage {
        Cycle cycle = 0;
        uint32_t used = 0;

        void wait_for_room(Cycle earliest, uint32_t width)
        {
            const Cycle next = std::max(earliest, cycle + (used == width ? 1 : 0));
            used = next == cycle ? used : 0;
            cycle = next;
        }
    };

    // What happened to one micro-operation, apart from its timing.
    struct Fate {
        bool first = false;
        bool fetch_missed = false;
        bool load_missed = false;
        bool on_bus = false;
        StoreDistance store_distance = NO_RECENT_STORE;
    };

    Cycle fetch_instruction(bool missed);
    Cycle dispatch_micro_op(const MicroOp &op, const Fate &fate, Cycle fetched);
    void execute_micro_op(const MicroOp &op, const Fate &fate, Timeline &time);
    void retire_micro_op(const MicroOp &op, const Fate &fate, Timeline &time, Slots &slots);
    void charge_lost_slots(uint64_t lost, const Fate &fate, const Timeline &time,
                           Slots &slots) const;
    void steer_fetch(Flow flow, const Timeline &branch);
    Cycle ready_time(ResourceSet sources) const;
    Cycle horizon() const;

    Core core;
    unsigned icache_line_shift;
    std::vector<Reservations::Demand> demands; // by unit
    std::vector<std::vector<MicroOp>> splits;  // by serial number and whether executed

    // All that follows is the state, and `save` must cover it.
    Stage fetch;
    Stage dispatch;
    Stage retire;
    bool redirected = false;   // the next instruction is the first after a wrong guess
    Cycle dispatch_gate = 0;   // in order: when the last computation has its operands
    Cycle issue_gate = 0;      // when the last device access ends
    Cycle store_addresses = 0; // when those of all stores so far are known
    Cycle all_complete = 0;
    History fetch_queue;
    History window;
    History lsq;
    History store_values; // when each store can forward
    std::array<Cycle, RESOURCES> available{};
    Reservations reservations;
};

} // namespace opgain
