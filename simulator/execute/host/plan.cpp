#include "execute/host/plan.hpp"

#include "execute/extension_ops.hpp"

namespace opgain {

unsigned flags_read_by(const Action &action)
{
    // For each Test and its opposite.
    static constexpr std::array<unsigned, 7> TESTED = {
        SIGN_AND_ZERO,           CARRY,
        SIGN_AND_ZERO,           OVERFLOW,
        SIGN_AND_ZERO | CARRY,   SIGN_AND_ZERO | OVERFLOW,
        SIGN_AND_ZERO | OVERFLOW};
    if (action.verb == Verb::IfFlags)
        return TESTED[static_cast<unsigned>(action.test) / 2];
    if (action.verb == Verb::CallMeaning || action.verb == Verb::ReadFlags)
        return ALL_FLAGS;
    const bool reads_carry =
        action.verb == Verb::AddWithCarry || action.verb == Verb::SubtractWithCarry ||
        action.a.shift == Source::ThroughCarry || action.b.shift == Source::ThroughCarry ||
        (action.is_shift() && (action.sets & CARRY) != 0);
    return reads_carry ? CARRY : 0;
}

namespace {

constexpr unsigned ARITHMETIC_FLAGS = SIGN_AND_ZERO | CARRY | OVERFLOW;
// The instructions beyond a block that are searched for one that sets the flags again.
constexpr int LOOKAHEAD = 24;

// Host code hands an instruction back before it has had any effect, so it can make one access.
bool needs_interpreter(const StaticInstruction &it, std::span<const Action> actions)
{
    if (it.extension != nullptr)
        return !only_computes(*it.extension, it.word);
    return std::ranges::count_if(actions, &Action::is_access) > 1 ||
           std::ranges::any_of(actions,
                               [](const Action &action) { return action.verb == Verb::StoreIf; });
}

} // namespace

std::span<const PlannedInstruction> Plan::of(const Block &block)
{
    actions.clear();
    ends.clear();
    for (const StaticInstruction &it : block.instructions) {
        const size_t start = actions.size();
        isa.describe(it, actions);
        partial = needs_interpreter(it, std::span(actions).subspan(start));
        if (partial)
            actions.resize(start);
        ends.push_back(actions.size());
        if (partial)
            break;
    }

    instructions.clear();
    size_t op = 0;
    PlaceInBlock place;
    for (size_t index = 0; index < ends.size(); index++) {
        const StaticInstruction &it = block.instructions[index];
        const size_t first_op = op;
        while (op < block.instruction_of_op.size() && block.instruction_of_op[op] == index)
            op++;
        const size_t start = index == 0 ? 0 : ends[index - 1];
        instructions.push_back({&it, std::span(block.ops).subspan(first_op, op - first_op),
                                std::span(actions).subspan(start, ends[index] - start), place.loads,
                                static_cast<uint8_t>(1U << place.conditionals)});
        place.loads += it.words_loaded;
        place.conditionals += it.conditional ? 1 : 0;
    }
    const bool looks_ahead =
        !partial && !watches_flags &&
        std::ranges::any_of(actions, [](const Action &action) { return action.sets != 0; });
    for (const bool taken : {false, true})
        exits[taken ? 1 : 0] =
            looks_ahead ? live_beyond(block, taken, ARITHMETIC_FLAGS, LOOKAHEAD) : ARITHMETIC_FLAGS;
    drop_dead_flags();
    return instructions;
}

// Which of the `unset` flags may be read after that exit. Code that has not yet run may read any.
uint8_t Plan::live_beyond(const Block &block, bool taken, unsigned unset, int patience)
{
    const bool branches = block.ending != Ending::FallThrough;
    if (taken ? !branches : branches && block.last_condition == 0)
        return 0;
    const Block *next = block.successors[taken ? 1 : 0];
    if (next == nullptr || is_trap(next->ending) || (taken && block.ending != Ending::Direct))
        return unset;
    unsigned live = 0;
    for (const StaticInstruction &it : next->instructions) {
        if (--patience < 0 || it.extension != nullptr)
            return live | unset;
        ahead.clear();
        isa.describe(it, ahead);
        for (const Action &action : ahead) {
            live |= flags_read_by(action) & unset;
            unset &= ~(live | (ahead.front().is_guard() ? 0 : action.sets));
        }
        if (unset == 0)
            return live;
    }
    patience -= next->last_condition != 0 ? patience / 2 : 0;
    return live | live_beyond(*next, false, unset, patience) |
           live_beyond(*next, true, unset, patience);
}

void Plan::drop_dead_flags()
{
    unsigned live = exits[0] | exits[1];
    for (auto it = instructions.rbegin(); it != instructions.rend(); ++it) {
        it->live_after = live;
        for (auto action = it->actions.rbegin(); action != it->actions.rend(); ++action) {
            action->sets &= live | SATURATED;
            if (!it->is_guarded())
                live &= ~action->sets;
            live |= flags_read_by(*action) & ARITHMETIC_FLAGS;
        }
        it->live_before = live;
    }
}

} // namespace opgain
