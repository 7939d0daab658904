// Finds a path with misses as quickly as one without. A block has a row of paths, by its conditions
// and its flow. Each miss leads from a row to another like it, for the runs with that miss next.
#pragma once

#include "execute/block.hpp"

#include <algorithm>
#include <bit>
#include <memory_resource>
#include <vector>

namespace opgain {

class MissTree {
  public:
    using Key = uint32_t;

    MissTree() { clear(); }

    static Key key_of(const Miss &miss, bool of_fetch)
    {
        constexpr Key OF_FETCH = 1U << 15; // above any place
        return std::bit_cast<Key>(miss) | (of_fetch ? OF_FETCH : 0);
    }

    // A block that a misaligned access cuts short takes this step after its misses of data.
    static Key key_of_cut(unsigned length)
    {
        constexpr Key OF_CUT = 1U << 14;
        return OF_CUT | length;
    }

    // If that row is yet to be grown, one that holds no path and leads to none.
    const PathId *after(const PathId *row, Key key) const { return branches[find(row, key)].to; }

    PathId *grow(const PathId *row, Key key, size_t length)
    {
        if (const Branch &known = branches[find(row, key)]; known.from != nullptr)
            return const_cast<PathId *>(known.to);
        if (++count > branches.size() / SPARSENESS)
            widen();
        auto *fresh = std::pmr::polymorphic_allocator<PathId>(&rows).allocate(length);
        std::fill_n(fresh, length, NO_PATH);
        row_bytes += length * sizeof(PathId);
        branches[find(row, key)] = {row, fresh, key};
        return fresh;
    }

    bool is_full() const { return row_bytes + branches.size() * sizeof(Branch) > MOST_BYTES; }

    void clear()
    {
        replace_branches(FIRST_BRANCHES);
        row_bytes = count = 0;
        rows.release();
    }

  private:
    // Host code has its own copy of `after`.
    friend x86::Fills;

    static constexpr size_t FIRST_BRANCHES = 256;
    static constexpr size_t SPARSENESS = 8; // the host would not guess a second probe
    static constexpr size_t MOST_BYTES = 16 << 20;
    // For a hash that takes the host four instructions.
    static constexpr uint32_t KEY_FACTOR = 0x2545f491, HASH_FACTOR = 0x61c88647;
    static constexpr auto NO_PATHS = [] {
        std::array<PathId, Block::MOST_USUAL_PATHS> row{};
        row.fill(NO_PATH);
        return row;
    }();

    struct Branch {
        const PathId *from = nullptr;
        const PathId *to = NO_PATHS.data();
        Key key = 0;
    };

    size_t find(const PathId *row, Key key) const
    {
        const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(row));
        size_t index = __builtin_bswap32((low_bits + key * KEY_FACTOR) * HASH_FACTOR) & last;
        while ((branches[index].from != row || branches[index].key != key) &&
               branches[index].from != nullptr) [[unlikely]]
            index = (index + 1) & last;
        return index;
    }

    // Returns the old ones.
    std::vector<Branch> replace_branches(size_t length)
    {
        std::vector<Branch> old = std::exchange(branches, std::vector<Branch>(length));
        first = branches.data();
        last = length - 1;
        return old;
    }

    void widen()
    {
        for (const Branch &branch : replace_branches(2 * branches.size()))
            if (branch.from != nullptr)
                branches[find(branch.from, branch.key)] = branch;
    }

    std::vector<Branch> branches; // open addressing
    const Branch *first = nullptr;
    uint32_t last = 0; // index
    uint32_t count = 0;
    size_t row_bytes = 0;
    std::pmr::monotonic_buffer_resource rows;
};

} // namespace opgain
