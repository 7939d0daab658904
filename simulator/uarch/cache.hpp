// Which lines a cache holds. Least recently used replacement; a write miss brings the line in.
#pragma once

#include "guest/sparse_array.hpp"
#include "machine.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace opgain {

class Cache {
  public:
    explicit Cache(const CacheShape &shape)
        : shift(std::countr_zero(shape.line)), last_use((ADDRESS_SPACE >> shift) + 1),
          ways(shape.ways), sets(shape.size / shape.line / shape.ways),
          held(size_t{sets} * ways, ADDRESS_SPACE >> shift)
    {
    }

    uint32_t line_of(uint32_t address) const { return address >> shift; }

    // Counts as an access only when it succeeds.
    bool try_hit(uint32_t line)
    {
        uint64_t &use = last_use.peek(line);
        if (use == 0)
            return false;
        use = ++access_count;
        return true;
    }

    // Returns whether it hit.
    bool access(uint32_t line)
    {
        if (try_hit(line)) [[likely]]
            return true;
        fill(line);
        return false;
    }

    uint64_t accesses() const { return access_count; }
    uint64_t misses() const { return miss_count; }

  private:
    void fill(uint32_t line)
    {
        const std::span set(&held[size_t{line & (sets - 1)} * ways], ways);
        // The way rides in the low bits of its age, so that the search has no branch to mispredict.
        uint64_t oldest = UINT64_MAX;
        for (uint32_t way = 0; way < ways; way++)
            oldest = std::min(oldest, last_use.peek(set[way]) * MAX_WAYS + way);
        uint32_t &victim = set[oldest % MAX_WAYS];
        last_use.peek(victim) = 0;
        victim = line;
        last_use[line] = ++access_count;
        miss_count++;
    }

    unsigned shift;
    // Indexed by line, over the whole address space, so that a hit needs no search. 0 is absent.
    SparseArray<uint64_t> last_use;
    uint64_t access_count = 0;
    uint64_t miss_count = 0;
    uint32_t ways;
    uint32_t sets;
    std::vector<uint32_t> held; // an empty way holds a line beyond the address space
};

} // namespace opgain
