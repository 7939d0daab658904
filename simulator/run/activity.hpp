// What a run's energy needs to know of its region 0, beyond the counters.
#pragma once

#include "execute/operand_log.hpp"
#include "timing/stage.hpp"
#include "trace/micro_op.hpp"
#include "trace/path.hpp"

#include <optional>
#include <vector>

namespace opgain {

// It serves one run on one machine.
class Activity {
  public:
    struct Words {
        uint64_t fetched = 0; // that hold the instructions which ran
        uint64_t loaded = 0;  // these two leave out the devices' registers
        uint64_t stored = 0;
    };

    void start(const Splitter &splitter, const Core &core) { micro_ops.emplace(splitter, core); }
    void count(const Trace &trace);
    void forget_paths() { of_paths.clear(); }
    // `slept` are the cycles that the whole program has so far waited for interrupts.
    void mark(uint32_t region, bool begins, Cycle cycle, Cycle slept);
    void finish(Cycle cycle, Cycle slept);

    Words words;
    Cycle cycles_asleep = 0;
    std::vector<std::pair<Cycle, Cycle>> stretches; // each with its first cycle and its end
    std::optional<OperandLog> operands;

  private:
    Words words_of(const Path &path);

    std::optional<MicroOpCache> micro_ops;
    std::vector<std::optional<Words>> of_paths;
    uint32_t next_address = 0; // after the last instruction
    bool is_open = true;       // the whole program stands for a region 0 that is never marked
    bool is_marked = false;
    Cycle opened_at = 0;
    Cycle slept_before = 0;
};

} // namespace opgain
