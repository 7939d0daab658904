// What runs along paths have cost, and which distances that depended on. Many edges of the memo
// share an effect, so there are few enough for the host's cache.
#pragma once

#include "timing/core_model.hpp"
#include "timing/guard.hpp"
#include "timing/ledger.hpp"

#include <vector>

namespace opgain {

// For a path that uses the lines which wrong paths asked for.
struct Asking {
    AskedLines before; // the effect holds only for these
    AskedLines after;
};

// All that the pipeline has told of one run along a path.
struct Lesson {
    PathId path;
    Distances distances;
    Cycle cycles = 0;
    Slots slots{};
    std::span<const Sensitivity> sensitivities;
    std::span<const LoadNote> notes;
    const Asking *asking = nullptr;
    const BusRequests *requests = nullptr;
    // For a profile: the cycles of each instruction from the one with that serial number on.
    uint32_t serial = 0;
    std::span<const uint32_t> shares;
};

// It holds as long as each guarded access finds the same store or fill, or none in reach. This is
// all that most steps need, in one line of the host's cache.
struct alignas(64) Effect {
    Guard stores;
    Guard fills;
    uint32_t runs = 0; // since the last settlement
    uint32_t cycles = 0;
    PathId path = 0;
    uint32_t has_more_than_stores : 1 = 0; // to guard
    uint32_t has_rare_guards : 1 = 0;      // among its extras
    uint32_t extras : 30 = 0;
    std::array<uint16_t, SLOT_COUNTS> slots{};

    // False also if it has rare guards.
    bool holds_plainly(Distances all, const Step &step) const
    {
        if (!stores.holds(all.stores + step.stores)) [[unlikely]]
            return false;
        if (has_more_than_stores == 0) [[likely]]
            return true;
        return has_rare_guards == 0 && fills.holds(all.fills + step.fills);
    }
};

class Effects {
  public:
    // An effect's number is its offset in bytes.
    static constexpr uint32_t NOTHING = 0;

    // A copy that can stay in registers. It is valid until the next `add`.
    struct View {
        std::byte *first;

        Effect &at(uint32_t number) const { return *reinterpret_cast<Effect *>(first + number); }
    };

    View view() { return {reinterpret_cast<std::byte *>(effects.data())}; }
    const Effect &at(uint32_t number) const { return effects[number / sizeof(Effect)]; }

    // Whether guards can express all that the pipeline looked at.
    static bool can_guard(const Lesson &lesson);
    uint32_t add(const Lesson &lesson);

    bool holds(uint32_t number, Distances distances, AskedLines lines) const;
    // Mixes in all that `holds` looks at.
    uint64_t mix_observed(uint64_t hash, uint32_t number, Distances distances,
                          AskedLines lines) const;

    const Asking *asking_of(uint32_t number) const;
    const BusRequests &requests_of(uint32_t number) const
    {
        return requests[extras[at(number).extras].requests];
    }

    // Returns its cycles. Once `runs` is not 0, anyone may count further ones there.
    Cycle count_run(uint32_t number)
    {
        Effect &effect = view().at(number);
        if (effect.runs++ == 0)
            unsettled.push_back(number / sizeof(Effect));
        return effect.cycles;
    }
    void settle(Ledger &ledger);
    size_t bytes() const;

  private:
    // For the distances beyond a step's first few.
    struct FurtherGuard {
        Guard guard;
        uint32_t first;
        bool to_fills;

        uint64_t observe(Distances distances) const;
        bool holds(Distances distances) const;
        bool operator==(const FurtherGuard &) const = default;
    };

    // A part of one of the lists below.
    struct Range {
        uint32_t first = 0;
        uint32_t count = 0;

        template <class Item> std::span<const Item> in(const std::vector<Item> &list) const
        {
            return std::span(list).subspan(first, count);
        }
    };

    // What few effects have.
    struct Extras {
        Range guards;
        Range notes;
        Range shares;
        uint32_t serial = 0;
        uint32_t asking = 0;
        uint32_t requests = 0;
        uint32_t further_slots = 0;
    };

    void set_guards(Effect &effect, const Lesson &lesson);
    uint32_t add_extras(const Lesson &lesson, bool has_further_slots);

    // In each of these five, the first stands for none.
    std::vector<Effect> effects{1};
    std::vector<Extras> extras{1};
    std::vector<Asking> askings{1};
    std::vector<BusRequests> requests{1};
    std::vector<Slots> further_slots{Slots{}}; // beyond what an effect has room for

    HashIndex index;
    std::vector<FurtherGuard> guards;
    std::vector<FurtherGuard> fresh_guards; // of the lesson at hand
    std::vector<LoadNote> notes;
    std::vector<uint32_t> shares;
    std::vector<uint32_t> unsettled;
};

} // namespace opgain
