// Which lines a cache holds. Least recently used replacement; a write miss brings the line in.
#pragma once

#include "guest/sparse_array.hpp"
#include "machine.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace opgain {

namespace x86 {
class Accesses;
class BlockTranslator;
class Code;
class Endings;
} // namespace x86

class Cache {
  public:
    struct Line {
        uint64_t last_use; // 0 if it is absent
        uint32_t fill;     // the count of fills just after its own
        bool dirty;
    };

    explicit Cache(const CacheShape &shape)
        : shift(std::countr_zero(shape.line)), lines(nowhere() + 1), ways(shape.ways),
          sets(shape.size / shape.line / shape.ways), held(size_t{sets} * ways, nowhere())
    {
    }

    uint32_t line_of(uint32_t address) const { return address >> shift; }

    // A cache of size 0 only remembers which lines have been checked, by `admit`. It never misses.
    bool exists() const { return sets != 0; }
    void admit(uint32_t number) { lines[number] = {.last_use = 1}; }

    bool holds(uint32_t number) { return exists() && lines.peek(number).last_use != 0; }

    // Null if the line is absent, and then it does not count as an access.
    [[gnu::always_inline]] Line *touch(uint32_t number)
    {
        Line &line = lines.peek(number);
        if (line.last_use == 0)
            return nullptr;
        line.last_use = ++touch_count;
        return &line;
    }

    // The line must be touched next. Returns the line that gave way, if it was dirty.
    std::optional<uint32_t> fill(uint32_t number)
    {
        const std::span set = set_of(number);
        // The way rides in the low bits of its age, so that the search has no branch to mispredict.
        uint64_t oldest = UINT64_MAX;
        for (uint32_t way = 0; way < ways; way++)
            oldest = std::min(oldest, lines.peek(set[way]).last_use * MAX_WAYS + way);
        const uint32_t victim = std::exchange(set[oldest % MAX_WAYS], number);
        const bool dirty = std::exchange(lines.peek(victim), {}).dirty;
        lines[number] = {UINT32_MAX, static_cast<uint32_t>(++fill_count), false};
        write_back_count += dirty ? 1 : 0;
        return dirty ? std::optional(victim) : std::nullopt;
    }

    // Makes the line clean, or absent. Returns whether it was dirty.
    bool release(uint32_t number, bool invalidates)
    {
        Line &line = lines.peek(number);
        if (line.last_use == 0)
            return false;
        const bool dirty = std::exchange(line.dirty, false);
        write_back_count += dirty ? 1 : 0;
        if (invalidates) {
            line = {};
            *std::ranges::find(set_of(number), number) = nowhere();
        }
        return dirty;
    }

    uint64_t touches() const { return touch_count; }
    uint64_t fills() const { return fill_count; }
    uint64_t write_backs() const { return write_back_count; }

  private:
    // Host code has its own copy of `touch`.
    friend x86::Accesses;
    friend x86::BlockTranslator;
    friend x86::Code;
    friend x86::Endings;

    // An empty way holds a line beyond the address space.
    uint32_t nowhere() const { return ADDRESS_SPACE >> shift; }
    std::span<uint32_t> set_of(uint32_t number)
    {
        return {&held[size_t{number & (sets - 1)} * ways], ways};
    }

    unsigned shift;
    uint64_t touch_count = 0;
    uint64_t fill_count = 0;
    uint64_t write_back_count = 0;
    SparseArray<Line> lines; // over the whole address space, so that a hit needs no search
    uint32_t ways;
    uint32_t sets;
    std::vector<uint32_t> held;
};

} // namespace opgain
