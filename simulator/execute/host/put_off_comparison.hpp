// A comparison whose flags have not been stored. While its operands last, a guard compares them
// itself, and most flags are dead before anything else asks for them.
#pragma once

#include "execute/host/plan.hpp"

#include <optional>

namespace opgain {

class PutOffComparison {
  public:
    // Returns whether the instruction is a comparison, which then needs no code for now.
    bool take(const PlannedInstruction &it)
    {
        if (it.actions.size() != 1)
            return false;
        const Action &action = it.actions.front();
        if (action.verb != Verb::Subtract || action.rd != NO_REGISTER || flags_read_by(action) != 0)
            return false;
        comparison = action;
        return true;
    }
    void drop() { comparison.reset(); }

    // The action that stores those of the flags that are live, if any are.
    std::optional<Action> storing(uint8_t live) const
    {
        if (!comparison || (comparison->sets & live) == 0)
            return std::nullopt;
        Action action = *comparison;
        action.sets &= live;
        return action;
    }

    bool is_outdated_by(const PlannedInstruction &it) const
    {
        return std::ranges::any_of(it.actions, [&](const Action &each) { return outdates(each); });
    }

    // An access may hand the instruction back, and the interpreter then needs the flags.
    bool is_due_before(const PlannedInstruction &it) const
    {
        bool is_outdated = false;
        for (const Action &action : it.actions) {
            if ((!action.is_guard() && flags_read_by(action) != 0) ||
                (is_outdated && action.is_access()))
                return true;
            is_outdated |= outdates(action);
        }
        return is_outdated && it.live_after != 0;
    }

    Action guard_of(const PlannedInstruction &it) const
    {
        const Action &guard = it.actions.front();
        if (!comparison || guard.verb != Verb::IfFlags)
            return guard;
        return {
            .verb = Verb::IfCompared, .a = comparison->a, .b = comparison->b, .test = guard.test};
    }

  private:
    bool outdates(const Action &action) const
    {
        return comparison &&
               ((action.sets & ~SATURATED) != 0 || overwrites(action, comparison->a) ||
                overwrites(action, comparison->b));
    }

    static bool overwrites(const Action &action, const Source &source)
    {
        return !source.is_constant() &&
               (action.rd == source.reg || action.rd2 == source.reg ||
                (action.verb == Verb::Load && (action.registers >> source.reg & 1) != 0));
    }

    std::optional<Action> comparison;
};

} // namespace opgain
