// The model of one kind of core, as the timer and the memo see it.
#pragma once

#include "timing/stage.hpp"
#include "trace/micro_op.hpp"
#include "trace/path.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace opgain {

class Watcher {
  public:
    virtual ~Watcher() = default;
    // `index` counts the instruction's micro-operations.
    virtual void retired(const StaticInstruction &instruction, unsigned index, const MicroOp &op,
                         const Timeline &timeline, const Slots &charged) = 0;
};

// Only the `reach` newest stores could have delayed the load in `slot`.
struct StoreSensitivity {
    uint8_t slot;
    StoreDistance reach;
};

struct Probes {
    Watcher *watcher = nullptr;
    std::vector<StoreSensitivity> *sensitivities = nullptr;
};

class CoreModel {
  public:
    CoreModel() = default;
    CoreModel(const CoreModel &) = delete;
    CoreModel &operator=(const CoreModel &) = delete;
    virtual ~CoreModel() = default;

    // Adds the retire slots that the path takes to `slots`, and returns its cycles.
    virtual Cycle run(const Path &path, const StoreDistance *distances, Slots &slots,
                      Probes probes) = 0;
    // Lets everything retire; the next instruction is fetched in the cycle after.
    virtual void drain(Slots &slots) = 0;

    // A snapshot holds all that can affect a later cycle, and no absolute time.
    virtual void save(std::string &snapshot) const = 0;
    virtual void restore(std::string_view snapshot) = 0;
};

std::unique_ptr<CoreModel> make_core_model(const Machine &machine, MicroOpCache &micro_ops);

} // namespace opgain
