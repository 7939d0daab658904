// What earlier runs have worked out, for later runs of the same program: its blocks and paths, and
// each machine's timer with its memo. Memory, caches, predictors, plug-ins and host code always
// start afresh.
#pragma once

#include "execute/known_code.hpp"
#include "run/simulation.hpp"
#include "timing/timer.hpp"

#include <list>
#include <memory>

namespace opgain {

struct KeptTimer {
    Machine machine;
    std::unique_ptr<Timer> timer;
    uint64_t runs = 0; // that it has finished
    uint64_t last_use = 0;
    size_t bytes = 0;
};

struct KeptProgram {
    Program program;
    std::vector<PluginFile> plugins;
    const InstructionSet *isa;
    // Blocks point to these, so each run puts its own, newly loaded, in their place.
    std::vector<Extension> extensions;
    std::unique_ptr<KnownCode> code;
    std::list<KeptTimer> timers; // the last used comes last
    uint64_t last_use = 0;

    // Its timer is null if the machine has none here.
    KeptTimer take_timer(const Machine &machine);
};

// One run at a time may use it. A run takes what it needs, and gives that back only if it ends
// well, so nothing is kept of a run that fails.
class KeptWork {
  public:
    explicit KeptWork(size_t most_bytes) : most_bytes(most_bytes) {}
    KeptWork(const KeptWork &) = delete;
    KeptWork &operator=(const KeptWork &) = delete;

    // Null for a run that must start from nothing.
    std::unique_ptr<KeptProgram> take(const InstructionSet &isa, const Program &program,
                                      const Request &request, std::span<const Extension> extensions,
                                      std::span<const Machine> machines);
    void keep(std::unique_ptr<KeptProgram> program, std::vector<KeptTimer> timers);

    // An estimate.
    size_t bytes() const;
    uint64_t reused_timers() const { return reuses; }

    SparePages pages;

  private:
    void drop_oldest();

    size_t most_bytes;
    std::vector<std::unique_ptr<KeptProgram>> programs; // the last used comes last
    uint64_t uses = 0;
    uint64_t reuses = 0;
};

} // namespace opgain
