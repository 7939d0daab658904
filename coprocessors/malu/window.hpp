// The instruction window, and the rule by which instructions issue together.
#ifndef OPGAIN_COPROCESSORS_MALU_WINDOW_HPP
#define OPGAIN_COPROCESSORS_MALU_WINDOW_HPP

#include "registers.h"

#include <cstdint>
#include <vector>

namespace coprocessor {

// r = a(b + d) + c, on addresses.
struct Instruction {
    uint32_t r, a, b, c, d;

    explicit Instruction(uint32_t word)
        : r(malu_address(word, MALU_FIELD_R)), a(malu_address(word, MALU_FIELD_A)),
          b(malu_address(word, MALU_FIELD_B)), c(malu_address(word, MALU_FIELD_C)),
          d(malu_address(word, MALU_FIELD_D))
    {
    }

    // As sets of addresses.
    uint64_t reads() const { return set_of(a) | set_of(b) | set_of(c) | set_of(d); }
    uint64_t writes() const { return set_of(r); }

  private:
    static uint64_t set_of(uint32_t address) { return uint64_t{1} << address; }
};

struct WindowEntry {
    Instruction instruction;
    uint64_t visible_at; // the first cycle in which it can issue
    bool from_microcode;
};

using Window = std::vector<WindowEntry>; // oldest first

// Removes the next group. The oldest entry always issues. A later one joins it unless
//   1. an earlier entry writes one of its sources, or
//   2. an earlier entry that stays behind reads its destination, or
//   3. an earlier entry writes its destination.
// A group reads before it writes, so rule 2 need not look at its members. The paper leaves out
// rule 3, which changes nothing unless a value is overwritten without having been read.
inline std::vector<Instruction> take_group(Window &window, unsigned units, uint64_t cycle)
{
    std::vector<Instruction> group;
    group.reserve(units);
    auto staying = window.begin();
    uint64_t written = 0;
    uint64_t still_to_read = 0;
    for (const WindowEntry &entry : window) {
        const Instruction next = entry.instruction;
        const bool independent =
            (next.reads() & written) == 0 && (next.writes() & (still_to_read | written)) == 0;
        if (independent && group.size() < units && entry.visible_at <= cycle) {
            group.push_back(next);
        } else {
            still_to_read |= next.reads();
            *staying++ = entry;
        }
        written |= next.writes();
    }
    window.erase(staying, window.end());
    return group;
}

} // namespace coprocessor

#endif
