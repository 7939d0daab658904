// When the store sets are cleared, and which loads notice.
#pragma once

#include "timing/load_records.hpp"
#include "trace/micro_op.hpp"
#include "trace/path.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace opgain {

class ClearingSchedule {
  public:
    // `period` counts accesses, whether their conditions hold or not.
    ClearingSchedule(uint64_t period, MicroOpCache &micro_ops)
        : period(period), left(period), micro_ops(micro_ops)
    {
    }

    // Counts the trace's steps up to the one that ends the period, if any, and returns how many
    // those are.
    std::optional<size_t> count(const Trace &trace)
    {
        if (accesses.size() != trace.paths.size())
            learn_paths(trace.paths);
        uint64_t all = 0;
#pragma GCC unroll 8
        for (const Step &step : trace.steps)
            all += accesses[step.path];
        if (all < left) {
            left -= all;
            return std::nullopt;
        }
        size_t steps = 0;
        for (uint64_t counted = 0; counted < left; steps++)
            counted += accesses[trace.steps[steps].path];
        left = period;
        return steps;
    }

    void note(const LoadRecords &records) { add_to(in_period, records); }

    // Ends the period, and returns the loads to take out of their sets. The others might as well
    // stay, which spares the memo: they would be back at once, or they hardly wait.
    std::vector<uint32_t> clear(Cycle now)
    {
        const Cycle cycles = now - std::exchange(cleared_at, now);
        std::vector<uint32_t> loads;
        for (const auto &[address, record] : std::exchange(in_period, {}))
            if (record.events() <= LoadRecord::FEW && record.waited > cycles / NOTICEABLE)
                loads.push_back(address);
        return loads;
    }

    void forget_paths() { accesses.clear(); }

  private:
    static constexpr Cycle NOTICEABLE = 50; // one part in so many

    void learn_paths(std::span<const Path> paths)
    {
        for (const Path &path : paths.subspan(accesses.size())) {
            unsigned count = 0;
            path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
                count +=
                    std::ranges::count(micro_ops.of(it, serial, executed), MEM, &MicroOp::unit);
            });
            accesses.push_back(count);
        }
    }

    uint64_t period;
    uint64_t left;
    MicroOpCache &micro_ops;
    std::vector<uint32_t> accesses; // by PathId
    LoadRecords in_period;
    Cycle cleared_at = 0;
};

} // namespace opgain
