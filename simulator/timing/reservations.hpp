// Which issue slots and units are taken in the cycles ahead. Older instructions book first.
#pragma once

#include "machine.hpp"
#include "timing/snapshot.hpp"

#include <bit>
#include <utility>
#include <vector>

namespace opgain {

class Reservations {
  public:
    // A cycle's row holds four-bit counts: of issue slots, then of each kind of unit.
    using Row = uint64_t;

    struct Demand {
        Row first_cycle = 0;
        Row later_cycles = 0;
        uint32_t cycles = 1;
    };

    static constexpr Row ISSUE_SLOT = 1;
    static constexpr Row one_of(unsigned unit) { return Row{1} << 4 * (unit + 1); }

    // Counts start at 8 less the capacity, so that a count's top bit says that it is full.
    explicit Reservations(const Core &core)
        : empty(ISSUE_SLOT * (8 - core.width)), row_bytes(core.units.size() / 2 + 1)
    {
        for (unsigned unit = 0; unit < core.units.size(); unit++)
            empty += one_of(unit) * (8 - core.units[unit].count);
    }

    // No booking will be made for a cycle before this one.
    void forget_before(Cycle cycle) { first = cycle; }

    Cycle first_with_room(Cycle earliest, const Demand &demand) const
    {
        while (!has_room(earliest, demand))
            earliest++;
        return earliest;
    }

    // Books the first cycle from `earliest` on that has room, and returns it.
    [[gnu::always_inline]] Cycle book(Cycle earliest, const Demand &demand)
    {
        if (demand.cycles != 1) [[unlikely]]
            return book_several(earliest, demand);
        while (!is_free(earliest, demand.first_cycle))
            earliest++;
        take(earliest, demand.first_cycle);
        return earliest;
    }

    // The same, with the issue slot kept for `further` cycles.
    Cycle book(Cycle earliest, const Demand &demand, uint32_t further)
    {
        const Demand slot{ISSUE_SLOT, ISSUE_SLOT, further};
        while (!has_room(earliest, demand) || !has_room(earliest + 1, slot))
            earliest++;
        book(earliest, demand);
        book(earliest + 1, slot);
        return earliest;
    }

    // Keeps one more unit of a kind busy, where one is left, from `start` to before `stop`.
    void hold(unsigned unit, Cycle start, Cycle stop)
    {
        for (Cycle cycle = start; cycle < stop; cycle++)
            if (is_free(cycle, one_of(unit)))
                take(cycle, one_of(unit));
    }

    // Each row that is not empty follows its distance from `floor`.
    void save(SnapshotWriter &writer, Cycle floor) const
    {
        const uint64_t candidates =
            std::rotr(std::exchange(booked, 0), static_cast<int>(floor % 64) + 1);
        for (Cycle start = floor + 1; start < end; start += 64) {
            uint64_t left = candidates & ~uint64_t{0} >> (64 - std::min<Cycle>(end - start, 64));
            for (; left != 0; left &= left - 1) {
                const Cycle cycle = start + std::countr_zero(left);
                if (const Row taken = row(cycle) - empty; taken != 0) [[likely]] {
                    booked |= bit_of(cycle);
                    writer.put(cycle - floor);
                    writer.put_fixed(taken, row_bytes);
                }
            }
        }
        writer.put(0);
    }

    void restore(SnapshotReader &reader, Cycle floor)
    {
        epoch += end;
        first = end = floor + 1;
        booked = 0;
        while (const uint64_t distance = reader.get())
            take(floor + distance, reader.get_fixed(row_bytes));
    }

  private:
    struct Entry {
        Cycle stamp = UINT64_MAX; // its cycle plus the epoch
        Row taken = 0;
    };

    static uint64_t bit_of(Cycle cycle) { return uint64_t{1} << cycle % 64; }

    Row row(Cycle cycle) const
    {
        const Entry entry = ring[cycle & mask];
        return empty + (entry.taken & -Row{entry.stamp == cycle + epoch});
    }
    bool is_free(Cycle cycle, Row wanted) const { return (row(cycle) & 8 * wanted) == 0; }

    [[gnu::always_inline]] void take(Cycle cycle, Row wanted)
    {
        if (cycle > first + mask) [[unlikely]]
            widen_to(cycle);
        ring[cycle & mask] = {cycle + epoch, row(cycle) - empty + wanted};
        end = std::max(end, cycle + 1);
        booked |= bit_of(cycle);
    }

    [[gnu::noinline]] Cycle book_several(Cycle earliest, const Demand &demand)
    {
        const Cycle start = first_with_room(earliest, demand);
        take(start, demand.first_cycle);
        for (uint32_t later = 1; later < demand.cycles; later++)
            take(start + later, demand.later_cycles);
        return start;
    }

    bool has_room(Cycle start, const Demand &demand) const
    {
        for (uint32_t later = 1; later < demand.cycles; later++)
            if (!is_free(start + later, demand.later_cycles))
                return false;
        return is_free(start, demand.first_cycle);
    }

    [[gnu::noinline]] void widen_to(Cycle last)
    {
        std::vector<Entry> wider(std::bit_ceil(last + 1 - first));
        for (Cycle cycle = first; cycle < end; cycle++)
            wider[cycle & (wider.size() - 1)] = ring[cycle & mask];
        ring = std::move(wider);
        mask = ring.size() - 1;
    }

    std::vector<Entry> ring = std::vector<Entry>(64); // what is taken from `first` to before `end`
    size_t mask = ring.size() - 1;
    Cycle epoch = 0; // keeps stamps apart when a snapshot turns the clock back
    Row empty;
    unsigned row_bytes;
    Cycle first = 0;
    Cycle end = 0;
    mutable uint64_t booked = 0; // no other cycles, modulo 64, can have a row; `save` narrows it
};

} // namespace opgain
