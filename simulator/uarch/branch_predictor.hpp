// Guesses each branch in program order, and learns its outcome at once.
#pragma once

#include "machine.hpp"
#include "trace/branch_site.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

namespace opgain {

namespace x86 {
class Endings;
} // namespace x86

class BranchPredictor {
  public:
    BranchPredictor(const PredictorShape &shape, std::pmr::memory_resource *memory)
        : shape(shape),
          counters(shape.entries,
                   shape.rules == PredictorShape::SimpleScalar ? WEAKLY_NOT_TAKEN : 0, memory),
          targets(size_t{shape.btb_sets} * shape.btb_ways, memory),
          returns(shape.return_stack, NOWHERE, memory)
    {
    }

    // `target` is where the program goes on, taken or not.
    Flow resolve(const BranchSite &site, bool taken, uint32_t target)
    {
        if (shape.direction == PredictorShape::Perfect)
            return taken ? Flow::Taken : Flow::Straight;
        if (shape.direction == PredictorShape::None)
            return taken ? Flow::Mispredicted : Flow::Straight;
        if (!guesses(site))
            return taken ? Flow::Misfetched : Flow::Straight;
        return shape.rules == PredictorShape::SimpleScalar ? as_simplescalar(site, taken, target)
                                                           : as_gem5(site, target);
    }

    // Otherwise the flow depends on nothing but whether the branch is taken.
    bool guesses(const BranchSite &site) const
    {
        return shape.direction < PredictorShape::Perfect &&
               (site.is_branch || shape.predicts_pc_writes);
    }

    // O3CPU's guesses beyond the branch that has just been guessed wrongly. It learns nothing.
    class Lookahead {
      public:
        Lookahead(BranchPredictor &predictor, const BranchSite &wrong)
            : predictor(predictor), wrong(wrong.address), top(predictor.top)
        {
        }

        uint32_t guess(const BranchSite &site) const
        {
            if (site.address == wrong) // gem5 has not yet learnt from it
                return predictor.wrong_guess;
            if (!predictor.guesses(site))
                return site.address + site.size;
            if (site.returns && !predictor.returns.empty())
                return depth != 0 ? calls[(depth - 1) % calls.size()] : predictor.returns[top];
            const bool taken =
                !site.conditional || (predictor.shape.direction == PredictorShape::Bimodal &&
                                      predictor.counter_of(site.address) > WEAKLY_NOT_TAKEN);
            return taken ? predictor.known_target(site.address) : NOWHERE;
        }

        uint32_t pass(const BranchSite &site)
        {
            const uint32_t next = guess(site);
            if (site.returns && depth != 0)
                depth--;
            else if (site.returns && !predictor.returns.empty())
                top = (top == 0 ? predictor.returns.size() : top) - 1;
            if (site.calls)
                calls[depth++ % calls.size()] = site.address + site.size;
            return next == NOWHERE ? site.address + site.size : next;
        }

      private:
        BranchPredictor &predictor;
        uint32_t wrong;
        size_t top;
        std::array<uint32_t, 8> calls{}; // where its own return to
        size_t depth = 0;
    };

  private:
    // Host code has its own copy of the cases in which no target is learnt.
    friend x86::Endings;

    // MinorCPU never tells the predictor how a return of several micro-operations went.
    bool learns(const BranchSite &site) const
    {
        return shape.rules != PredictorShape::Minor || site.is_branch || !site.returns;
    }

    Flow as_simplescalar(const BranchSite &site, bool taken, uint32_t target)
    {
        const bool guessed_taken = !site.conditional || guess_direction(site.address, taken);
        if (!taken && !guessed_taken)
            return Flow::Straight;
        if (!taken) // with no target to go to, fetch waits for decode, which puts it right
            return site.direct && known_target(site.address) == NOWHERE ? Flow::Misfetched
                                                                        : Flow::Mispredicted;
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

    // Fetch goes straight on unless the buffer or the return stack offers a target. The stack is
    // used whatever the direction, and put back only after a wrong guess. O3CPU then goes to the
    // stack's address, where MinorCPU heeds the direction.
    Flow as_gem5(const BranchSite &site, uint32_t next)
    {
        const uint32_t straight_on = site.address + site.size;
        const bool taken = next != straight_on;
        const bool is_minor = shape.rules == PredictorShape::Minor;
        const bool guessed_taken =
            (learns(site) && guess_direction(site.address, taken)) || !site.conditional;
        const bool uses_stack = site.returns && !returns.empty();
        const size_t old_top = top;
        uint32_t guess = uses_stack ? pop_return() : known_target(site.address);
        if (site.calls && !returns.empty())
            push_return(straight_on);
        if (guess == NOWHERE || (!guessed_taken && (is_minor || !uses_stack)))
            guess = straight_on;
        if (guess == next)
            return taken ? Flow::Taken : Flow::Straight;
        wrong_guess = guess;
        if (!taken)
            top = old_top;
        else if (!uses_stack)
            exchange_target(site.address, next);
        return site.direct && !site.conditional ? Flow::Misfetched : Flow::Mispredicted;
    }

    static constexpr uint8_t WEAKLY_NOT_TAKEN = 1;
    static constexpr uint8_t STRONGLY_TAKEN = 3;
    static constexpr uint32_t NOWHERE = 1; // no instruction has this address

    struct Target {
        uint32_t branch = NOWHERE;
        uint32_t address = NOWHERE;
    };

    uint32_t &counter_of(uint32_t branch)
    {
        return counters[branch >> shape.index_shift & (shape.entries - 1)];
    }

    bool guess_direction(uint32_t address, bool taken)
    {
        if (shape.direction == PredictorShape::NotTaken)
            return false;
        uint32_t &counter = counter_of(address);
        const bool guess = counter > WEAKLY_NOT_TAKEN;
        counter = std::clamp<int>(counter + (taken ? 1 : -1), 0, int{STRONGLY_TAKEN});
        return guess;
    }

    std::span<Target> set_of(uint32_t branch)
    {
        const size_t index = branch >> shape.index_shift & (shape.btb_sets - 1);
        return {&targets[index * shape.btb_ways], shape.btb_ways};
    }

    uint32_t known_target(uint32_t branch)
    {
        for (const Target &way : set_of(branch))
            if (way.branch == branch)
                return way.address;
        return NOWHERE;
    }

    // Returns what the buffer held. A set is kept with its most recently used entry first.
    uint32_t exchange_target(uint32_t branch, uint32_t target)
    {
        Target displaced{branch, target};
        for (Target &way : set_of(branch)) {
            std::swap(displaced, way);
            if (displaced.branch == branch)
                return displaced.address;
        }
        return NOWHERE;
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
    std::pmr::vector<uint32_t> counters; // the host reads a byte back more slowly than a word
    std::pmr::vector<Target> targets;
    std::pmr::vector<uint32_t> returns;
    size_t top = 0;
    uint32_t wrong_guess = NOWHERE; // the last, by gem5's rules
};

} // namespace opgain
