// Guesses each branch in program order, and learns its outcome at once.
#pragma once

#include "machine.hpp"
#include "trace/branch_site.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace opgain {

class BranchPredictor {
  public:
    explicit BranchPredictor(const PredictorShape &shape)
        : shape(shape), counters(shape.entries, WEAKLY_NOT_TAKEN),
          targets(size_t{shape.btb_sets} * shape.btb_ways), returns(shape.return_stack)
    {
    }

    Flow resolve(const BranchSite &site, bool taken, uint32_t target)
    {
        if (shape.direction == PredictorShape::Perfect)
            return taken ? Flow::Taken : Flow::Straight;
        if (shape.direction == PredictorShape::None)
            return taken ? Flow::Mispredicted : Flow::Straight;
        if (!site.is_branch && !shape.predicts_pc_writes)
            return taken ? Flow::Misfetched : Flow::Straight;

        const bool guessed_taken = !site.conditional || guess_direction(site.address, taken);
        if (!taken)
            return guessed_taken ? Flow::Mispredicted : Flow::Straight;
        const bool target_known = site.returns && !returns.empty()
                                      ? pop_return() == target
                                      : exchange_target(site.address, target) == target;
        if (site.calls && !returns.empty())
            push_return(site.address + site.size);
        if (!guessed_taken)
            return Flow::Mispredicted;
        if (target_known)
            return Flow::Taken;
        return site.direct ? Flow::Misfetched : Flow::Mispredicted;
    }

  private:
    static constexpr uint8_t WEAKLY_NOT_TAKEN = 1;
    static constexpr uint32_t NOWHERE = 1; // no instruction has this address

    struct Target {
        uint32_t branch = NOWHERE;
        uint32_t address = NOWHERE;
    };

    bool guess_direction(uint32_t address, bool taken)
    {
        if (shape.direction == PredictorShape::NotTaken)
            return false;
        uint8_t &counter = counters[address >> shape.index_shift & (shape.entries - 1)];
        const bool guess = counter > WEAKLY_NOT_TAKEN;
        counter = std::clamp(counter + (taken ? 1 : -1), 0, 3);
        return guess;
    }

    // Returns what the buffer held. A set is kept with its most recently used entry first.
    uint32_t exchange_target(uint32_t branch, uint32_t target)
    {
        const size_t index = branch >> shape.index_shift & (shape.btb_sets - 1);
        const std::span set(&targets[index * shape.btb_ways], shape.btb_ways);
        if (set.front().branch != branch) [[unlikely]] {
            const auto way = std::find_if(set.begin(), set.end() - 1,
                                          [&](Target each) { return each.branch == branch; });
            if (way->branch != branch)
                *way = {branch, NOWHERE};
            std::rotate(set.begin(), way, way + 1);
        }
        return std::exchange(set.front().address, target);
    }

    void push_return(uint32_t address)
    {
        top = top + 1 == returns.size() ? 0 : top + 1;
        returns[top] = address;
    }

    uint32_t pop_return()
    {
        const uint32_t address = returns[top];
        top = (top == 0 ? returns.size() : top) - 1;
        return address;
    }

    PredictorShape shape;
    std::vector<uint8_t> counters;
    std::vector<Target> targets;
    std::vector<uint32_t> returns;
    size_t top = 0;
};

} // namespace opgain
