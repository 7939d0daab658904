// The call stacks of a run, as a tree in which recursion is folded.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace opgain {

struct StackNode {
    static constexpr uint32_t NONE = UINT32_MAX;

    uint32_t parent;   // NONE for a root, and else an earlier node
    uint32_t function; // NONE for the root of the stacks for which the tree had no room
};

class CallTree {
  public:
    // Where `node` leads when it calls the function.
    uint32_t child(uint32_t node, uint32_t function);
    const std::vector<StackNode> &all() const { return nodes; }

  private:
    uint32_t folded(uint32_t node, uint32_t function) const;

    std::vector<StackNode> nodes{{StackNode::NONE, StackNode::NONE}};
    std::unordered_map<uint64_t, uint32_t> children;
};

} // namespace opgain
