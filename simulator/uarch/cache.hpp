// Which lines a cache holds. Least recently used replacement; a write miss brings the line in.
#pragma once

#include "guest/sparse_array.hpp"
#include "machine.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory_resource>
#include <utility>
#include <vector>

namespace opgain {

namespace x86 {
class Accesses;
class BlockTranslator;
class Code;
class Endings;
class Fills;
} // namespace x86

class Cache {
  public:
    // One way of one set. Those of a set lie side by side.
    using Slot = uint32_t;
    static constexpr Slot ABSENT = 0;

    struct Filled {
        Slot slot;
        uint32_t victim; // the line that gave way
        bool writes_back;
    };

    // The hottest cache `takes_whole` address space for its directory, if the host has enough.
    Cache(const CacheShape &shape, std::pmr::memory_resource *memory, bool takes_whole = false)
        : shift(std::countr_zero(shape.line)), way_bits(std::countr_zero(shape.ways)),
          sets(shape.size / shape.line / shape.ways), first_slot(std::max(shape.ways, PADDING)),
          high_bits(sets == 0 ? 0 : (capacity() - 1) & ~(WINDOW - 1)),
          directory(nowhere() + 1, takes_whole),
          uses(first_slot + std::max(capacity(), 1U), memory),
          held(uses.size(), {nowhere(), 0}, memory), states(uses.size(), Quiet, memory)
    {
        for (Slot slot = 0; slot < uses.size(); slot++)
            make_oldest(slot);
    }

    uint32_t line_of(uint32_t address) const { return address >> shift; }
    uint32_t start_of(uint32_t number) const { return number << shift; }
    uint32_t capacity() const { return sets << way_bits; } // in lines

    // A cache of size 0 only remembers which lines have been checked, by `admit`. It never misses.
    bool exists() const { return sets != 0; }
    Slot admit(uint32_t number) { return directory[number] = first_slot; }

    // These two are for host code, through which nothing may be thrown.
    void make_room_for(uint32_t number) { directory[number]; }
    bool has_room_for(uint32_t number) const { return directory.is_reserved(number); }

    [[gnu::always_inline]] Slot find(uint32_t number) const
    {
        const Slot low = directory.peek(number);
        return low <= GONE_WRITTEN ? ABSENT : low + (number << way_bits & high_bits);
    }
    bool holds(uint32_t number) const { return exists() && find(number) != ABSENT; }
    // How many lines have come in since the slot's.
    uint32_t fills_after(Slot slot) const
    {
        return static_cast<uint32_t>(fill_count) - held[slot].fill;
    }

    [[gnu::always_inline]] void use(Slot slot) { uses[slot] = (clock += tick()) + slot; }
    void make_dirty(Slot slot) { states[slot] = Dirty; }

    // An absent line does not count as an access.
    [[gnu::always_inline]] Slot touch(uint32_t number)
    {
        const Slot slot = find(number);
        if (slot != ABSENT)
            use(slot);
        return slot;
    }

    // The slot must be used next. No branch here depends on what the set holds.
    [[gnu::always_inline]] Filled fill(uint32_t number)
    {
        const uint32_t start = (number & (sets - 1)) << way_bits;
        const uint32_t index = start + oldest_way(&uses[first_slot + start]);
        const Slot slot = first_slot + index;
        const uint32_t victim = held[slot].line;
        uint16_t &entry = directory[number];
        const State old = std::exchange(states[slot], entry == GONE_WRITTEN ? Written : Quiet);
        const bool writes_back = old == Dirty;
        if (victim != nowhere())
            directory.peek(victim) = old == Quiet ? GONE_QUIET : GONE_WRITTEN;
        entry = first_slot + index % WINDOW;
        held[slot] = {number, static_cast<uint32_t>(++fill_count)};
        write_back_count += writes_back ? 1 : 0;
        return {slot, victim, writes_back};
    }

    // Makes the line clean, or absent. Returns whether it was dirty.
    bool release(uint32_t number, bool invalidates)
    {
        const Slot slot = find(number);
        if (slot == ABSENT)
            return false;
        const bool was_dirty = std::exchange(states[slot], Written) == Dirty;
        write_back_count += was_dirty ? 1 : 0;
        if (invalidates) {
            directory[number] = GONE_WRITTEN;
            held[slot].line = nowhere();
            make_oldest(slot);
        }
        return was_dirty;
    }

    // A line keeps 32 bits of the count, so one that stays for long is made to look younger.
    void age_fills()
    {
        if (fill_count < next_ageing) [[likely]]
            return;
        next_ageing = fill_count + LONG_AGO;
        const auto count = static_cast<uint32_t>(fill_count);
        for (Held &line : held)
            line.fill = count - std::min(count - line.fill, LONG_AGO);
    }

    uint64_t touches() const { return (clock - FIRST_TIME) >> way_bits; }
    uint64_t fills() const { return fill_count; }
    uint64_t write_backs() const { return write_back_count; }

  private:
    // Host code has its own copies of `touch` and `fill`.
    friend x86::Accesses;
    friend x86::BlockTranslator;
    friend x86::Code;
    friend x86::Endings;
    friend x86::Fills;

    static constexpr uint32_t LONG_AGO = 1 << 24; // in fills
    // The directory has 16 bits for a slot. In a cache of more lines than this, the set tells the
    // rest.
    static constexpr uint32_t WINDOW = 1 << 15;
    static constexpr uint32_t PADDING = 8; // slots that fill a line of the host's cache
    // From here up to 2^62, whole numbers have the same order as the doubles with their bits.
    static constexpr uint64_t NEVER_USED = uint64_t{1} << 52;
    static constexpr uint64_t FIRST_TIME = 2 * NEVER_USED;

    struct Held {
        uint32_t line;
        uint32_t fill; // the count of fills just after its own
    };

    // No recent store has gone to a quiet line, so a load from it need not read the note beside its
    // word, which would double what the host must cache. Host code masks the note's address with
    // the state, and finds out which lines have gone quiet when they give way.
    enum State : uint8_t { Quiet = 0, Written = 0xfe, Dirty = 0xff };
    // The directory's entries for absent lines.
    static constexpr uint16_t UNSEEN = 0, GONE_QUIET = 1, GONE_WRITTEN = 2;

    // An empty way holds a line beyond the address space.
    uint32_t nowhere() const { return ADDRESS_SPACE >> shift; }
    uint64_t tick() const { return uint64_t{1} << way_bits; }
    void make_oldest(Slot slot) { uses[slot] = NEVER_USED + slot; }

    // Any host can take the least of several doubles at once, but few can that of whole numbers.
    using Pair [[gnu::vector_size(16)]] = double;

    template <unsigned WAYS> [[gnu::always_inline]] static Pair least_of(const uint64_t *first)
    {
        if constexpr (WAYS == 2) {
            Pair pair;
            std::memcpy(&pair, __builtin_assume_aligned(first, sizeof pair), sizeof pair);
            return pair;
        } else {
            return least(least_of<WAYS / 2>(first), least_of<WAYS / 2>(first + WAYS / 2));
        }
    }
    static Pair least(Pair a, Pair b) { return a < b ? a : b; }

    [[gnu::always_inline]] uint32_t oldest_way(const uint64_t *set) const
    {
        const uint32_t ways = 1U << way_bits;
        Pair pair;
        if (ways >= 32) {
            pair = least_of<32>(set);
            for (uint32_t way = 32; way < ways; way += 32)
                pair = least(pair, least_of<32>(set + way));
        } else if (ways >= 8) {
            pair = least(least_of<8>(set), least_of<8>(set + ways - 8));
        } else if (ways >= 2) {
            pair = least(least_of<2>(set), least_of<2>(set + ways - 2));
        } else {
            return 0;
        }
        return std::bit_cast<uint64_t>(least(pair, Pair{pair[1], pair[0]})[0]) & (ways - 1);
    }

    unsigned shift;
    unsigned way_bits;
    uint32_t sets;
    Slot first_slot;
    uint32_t high_bits;          // of a slot, which the directory lacks
    uint64_t clock = FIRST_TIME; // each use is a tick
    uint64_t fill_count = 0;
    uint64_t write_back_count = 0;
    uint64_t next_ageing = LONG_AGO;
    // Each line's slot, over the whole address space, so that a hit needs no search.
    SparseArray<uint16_t> directory;
    // These are by slot, and `uses` must lie at a multiple of 16 bytes. A last use is the clock
    // plus the slot, so a set's least names its way.
    std::pmr::vector<uint64_t> uses;
    std::pmr::vector<Held> held;
    std::pmr::vector<State> states;
};

} // namespace opgain
