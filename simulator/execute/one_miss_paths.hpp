// Remembers recent paths that ran a whole block and missed on one word, as most with a miss do.
// It answers from one line of the host's cache, where the PathTable needs several.
#pragma once

#include "execute/block.hpp"

#include <bit>

namespace opgain {

class OneMissPaths {
  public:
    // `outcome` is Block::path_index. The result is NO_PATH if it is yet to be filled in.
    PathId &of(const Block &block, unsigned outcome, Miss miss)
    {
        const uint64_t run = uint64_t{block.code.serial} << 32 | outcome;
        const auto missed = std::bit_cast<uint32_t>(miss);
        Entry &entry = entries[(run ^ uint64_t{missed} << 12) * GOLDEN_RATIO >> (64 - INDEX_BITS)];
        if (entry.run != run || entry.missed != missed)
            entry = {run, missed, NO_PATH};
        return entry.path;
    }

    void clear() { entries.fill({}); }

  private:
    static constexpr unsigned INDEX_BITS = 10;
    static constexpr uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;

    struct Entry {
        uint64_t run = 0;
        uint32_t missed = 0;
        PathId path = NO_PATH;
    };

    std::array<Entry, size_t{1} << INDEX_BITS> entries;
};

} // namespace opgain
