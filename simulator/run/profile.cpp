#include "run/profile.hpp"

#include "run/call_profiler.hpp"

namespace opgain {

void complete(Profile &profile, const Tally &tally, const CallProfiler &profiler)
{
    for (auto &[address, kind, runs, cycles] : profile.instructions)
        kind = profiler.kinds().at(address);
    for (const auto &[call, cost] : tally.calls)
        profile.calls.emplace_back(call >> 32, call & UINT32_MAX, cost.count, cost.cycles);

    const std::vector<StackNode> &nodes = profiler.stacks();
    std::map<uint32_t, int64_t> places; // of the nodes that have cycles, and all above them
    for (const auto &[stack, cost] : tally.stacks)
        for (uint32_t node = stack; node != StackNode::NONE && places.try_emplace(node).second;)
            node = nodes[node].parent;
    for (auto &[node, place] : places) {
        const auto [parent, function] = nodes[node];
        const auto cost = tally.stacks.find(node);
        place = std::ssize(profile.stacks);
        profile.stacks.emplace_back(parent == StackNode::NONE ? -1 : places.at(parent), function,
                                    cost == tally.stacks.end() ? 0 : cost->second.cycles);
    }
}

} // namespace opgain
