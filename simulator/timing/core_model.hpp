// The model of one kind of core, as the timer and the memo see it.
#pragma once

#include "timing/early_fills.hpp"
#include "timing/load_records.hpp"
#include "timing/snapshot.hpp"
#include "timing/stage.hpp"
#include "trace/bus_times.hpp"
#include "trace/micro_op.hpp"
#include "trace/path.hpp"

#include <memory>
#include <vector>

namespace opgain {

class Watcher {
  public:
    virtual ~Watcher() = default;
    // `index` counts the instruction's micro-operations.
    virtual void retired(const StaticInstruction &instruction, unsigned index, const MicroOp &op,
                         const Timeline &timeline, const Slots &charged) = 0;
};

// A distance that a model looked at. All from `reach` up would have had the same effect.
struct Sensitivity {
    uint32_t reach;
    uint16_t index;
    bool to_fill; // or else to a store

    uint32_t read(const Distances &distances) const
    {
        return std::min<uint32_t>(to_fill ? distances.fills[index] : distances.stores[index],
                                  reach);
    }
};

struct Probes {
    Watcher *watcher = nullptr;
    std::vector<Sensitivity> *sensitivities = nullptr;
};

// The first steps of a trace.
struct StepsTaken {
    size_t steps = 0;
    Cycle cycles = 0;
};

class CoreModel {
  public:
    CoreModel() = default;
    CoreModel(const CoreModel &) = delete;
    CoreModel &operator=(const CoreModel &) = delete;
    virtual ~CoreModel() = default;

    // Adds the retire slots that the path takes to `slots`, and returns its cycles.
    virtual Cycle run(const Path &path, Distances distances, Slots &slots, Probes probes) = 0;
    // The same for as many steps as it has host code for, which may be none. It is worth a call
    // before each step, since that is how paths get their code.
    virtual StepsTaken run_hot(const Trace & /*trace*/, Slots & /*slots*/) { return {}; }
    virtual bool writes_host_code() const { return false; }
    virtual size_t host_code_size() const { return 0; }
    // The paths are about to be numbered afresh.
    virtual void forget_paths() {}
    // Lets everything retire; the next instruction is fetched in the cycle after.
    virtual void drain(Slots &slots) = 0;
    // After `drain`. Returns the cycles that a mark takes where it passes like any instruction.
    virtual Cycle pass_mark(const StaticInstruction & /*mark*/) { return 0; }

    // A model's clock leaves out the cycles in which a device holds the core. Lines travel on.
    virtual bool memory_is_busy() const { return false; }
    virtual void stand_still(Cycle /*cycles*/) {}
    // With `queues_device_accesses`, after a path that ends on the bus: what its last instruction
    // asks of the bus, and then what the answers do to it. Returns how much later it retires.
    const BusRequests &bus_requests() const { return requests; }
    virtual Cycle await_bus(std::span<const MicroOp> /*ops*/, const BusDelays & /*delays*/)
    {
        return 0;
    }
    // Takes the memory's bus for a device, no sooner than `delay` cycles after the last retirement.
    // That may lie within the last path. Returns how much longer it had to wait.
    virtual Cycle book_memory_bus(int64_t /*delay*/, uint32_t /*beats*/) { return 0; }

    // With store sets: how the last path's loads fared, and taking one out of its set.
    std::span<const LoadNote> load_notes() const { return notes; }
    virtual void forget_load(uint32_t /*address*/) {}

    // These last for long and few paths use them, so in a snapshot they would only keep apart
    // states that most paths cannot tell apart.
    virtual AskedLines asked_lines() const { return {}; }
    virtual void set_asked_lines(AskedLines /*lines*/) {}

    // A snapshot holds all else that can affect a later cycle, and no absolute time.
    virtual void save(SnapshotWriter &writer) const = 0;
    virtual void restore(SnapshotReader &reader) = 0;

  protected:
    BusRequests requests;
    std::vector<LoadNote> notes;
};

// A plain model takes no short cuts, and is the oracle for a fast one.
enum class Pace : uint8_t { Plain, Fast };

std::unique_ptr<CoreModel> make_core_model(const Machine &machine, MicroOpCache &micro_ops,
                                           Pace pace = Pace::Plain);

} // namespace opgain
