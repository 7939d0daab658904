// Divides a path's cycles among its instructions, for a profile.
#pragma once

#include "timing/core_model.hpp"

#include <array>
#include <optional>
#include <utility>

namespace opgain {

// An instruction has the cycles from the retirement before it to its own.
class CycleDivider : public Watcher {
  public:
    void begin(const Path &path)
    {
        instructions = path.code->instructions.first(path.events.length);
        current = 0;
        origin.reset();
        retirements.fill(0);
    }

    void retired(const StaticInstruction &instruction, unsigned /*index*/, const MicroOp & /*op*/,
                 const Timeline &timeline, const Slots & /*charged*/) override
    {
        while (instructions[current].address != instruction.address)
            current++;
        // After a snapshot a model's clock may wrap around, so only differences mean anything.
        origin = origin.value_or(timeline.retired);
        retirements[current] = timeline.retired - *origin;
    }

    // The cycles of each instruction but the last, which has what is left of the path's.
    std::span<const uint32_t> divide(Cycle cycles)
    {
        const size_t last = instructions.size() - 1;
        for (size_t i = 1; i <= last; i++)
            retirements[i] = std::max(retirements[i], retirements[i - 1]);
        Cycle before = 0;
        for (size_t i = 0; i < last; i++) {
            const Cycle until = cycles - std::min(cycles, retirements[last] - retirements[i]);
            shares[i] = until - std::exchange(before, until);
        }
        return std::span(shares).first(last);
    }

  private:
    std::span<const StaticInstruction> instructions;
    size_t current = 0;
    std::optional<Cycle> origin;
    std::array<Cycle, MAX_BLOCK_INSTRUCTIONS> retirements{};
    std::array<uint32_t, MAX_BLOCK_INSTRUCTIONS> shares{};
};

} // namespace opgain
