#include "run/call_tree.hpp"

#include <cstddef>
#include <set>

namespace opgain {
namespace {

// Many functions that call one another can do so in any order.
constexpr size_t MAX_NODES = 100'000;
constexpr uint32_t NO_ROOM = 0;

} // namespace

// A call goes back to the function's last place on the stack, unless a function would then be lost
// from it. So a > a becomes a, and a > b > a > b becomes a > b, but a > b > a stays.
uint32_t CallTree::folded(uint32_t node, uint32_t function) const
{
    std::set<uint32_t> lost;
    for (; node != StackNode::NONE && nodes[node].function != function; node = nodes[node].parent)
        lost.insert(nodes[node].function);
    for (uint32_t above = node; above != StackNode::NONE; above = nodes[above].parent)
        lost.erase(nodes[above].function);
    return lost.empty() ? node : StackNode::NONE;
}

uint32_t CallTree::child(uint32_t node, uint32_t function)
{
    const auto key_of = [&](uint32_t parent) { return uint64_t{parent} << 32 | function; };
    const auto [known, is_new] = children.try_emplace(key_of(node));
    uint32_t &found = known->second;
    if (!is_new)
        return found;
    found = folded(node, function);
    if (found != StackNode::NONE)
        return found;
    found = nodes.size();
    if (nodes.size() >= MAX_NODES) {
        node = NO_ROOM;
        found = children.try_emplace(key_of(node), found).first->second;
    }
    if (found == nodes.size())
        nodes.push_back({node, function});
    return found;
}

} // namespace opgain
