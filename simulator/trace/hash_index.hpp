// Finds things by their hash, for an owner that keeps them side by side and numbers them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace opgain {

// Each bit of the result's upper half depends on all the words mixed in so far.
constexpr uint64_t mix(uint64_t hash, uint64_t word)
{
    constexpr uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;
    return ((hash >> 32 | hash << 32) ^ word) * GOLDEN_RATIO;
}

class HashIndex {
  public:
    static constexpr uint32_t NONE = UINT32_MAX;

    // The number with that hash which `matches`, or NONE.
    template <class Matches> uint32_t find(uint64_t hash, Matches matches) const
    {
        const auto tag = static_cast<uint32_t>(hash >> 32);
        for (size_t index = tag >> shift;; index = after(index)) {
            const Slot slot = slots[index];
            if (slot.number == NONE || (slot.tag == tag && matches(slot.number))) [[likely]]
                return slot.number;
        }
    }

    // For a search that is soon to come.
    void prefetch(uint64_t hash) const { __builtin_prefetch(&slots[hash >> 32 >> shift]); }

    void add(uint64_t hash, uint32_t number)
    {
        if (++count > slots.size() / 2) [[unlikely]]
            grow();
        place({static_cast<uint32_t>(hash >> 32), number});
    }

    // Adds and returns `fresh` if it finds none.
    template <class Matches> uint32_t find_or_add(uint64_t hash, uint32_t fresh, Matches matches)
    {
        if (const uint32_t known = find(hash, matches); known != NONE)
            return known;
        add(hash, fresh);
        return fresh;
    }

    size_t bytes() const { return slots.size() * sizeof(Slot); }

  private:
    static constexpr unsigned FIRST_BITS = 7;

    struct Slot {
        uint32_t tag = 0;
        uint32_t number = NONE;
    };

    size_t after(size_t index) const { return (index + 1) & (slots.size() - 1); }

    void place(Slot slot)
    {
        size_t index = slot.tag >> shift;
        while (slots[index].number != NONE)
            index = after(index);
        slots[index] = slot;
    }

    [[gnu::noinline]] void grow()
    {
        shift--;
        for (const Slot slot : std::exchange(slots, std::vector<Slot>(2 * slots.size())))
            if (slot.number != NONE)
                place(slot);
    }

    std::vector<Slot> slots = std::vector<Slot>(1U << FIRST_BITS); // open addressing
    unsigned shift = 32 - FIRST_BITS;
    size_t count = 0;
};

} // namespace opgain
