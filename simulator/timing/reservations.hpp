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
        rows.assign(size, empty);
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
        return book_one(earliest, demand.first_cycle);
    }

    // The same for what lasts one cycle.
    [[gnu::always_inline]] Cycle book_one(Cycle earliest, Row wanted)
    {
        for (Cycle cycle = earliest;; cycle++) {
            if (Row &row = row_to_book(cycle); (row & 8 * wanted) == 0) [[likely]] {
                row += wanted;
                note_booking(cycle);
                return cycle;
            }
        }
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
        for (Cycle cycle = std::max(start, first); cycle < stop; cycle++)
            if (is_free(cycle, one_of(unit)))
                take(cycle, one_of(unit));
    }

    [[gnu::noinline]] void make_room_for(Cycle last)
    {
        const auto used = rows.begin() + static_cast<ptrdiff_t>(std::max(end, base) - base);
        const auto kept = used - static_cast<ptrdiff_t>(std::max(end, first) - first);
        std::fill(std::shift_left(rows.begin(), used, kept - rows.begin()), used, empty);
        base = first;
        size = std::max(size, std::bit_ceil(2 * (last + 1 - first)));
        rows.resize(size, empty);
    }

    // For host code, which books by itself. Then `take_back` learns where its bookings end.
    struct Loan {
        Cycle first;
        std::span<Row> rows;
    };
    Loan lend()
    {
        if (size < LENT_SIZE)
            rows.resize(size = LENT_SIZE, empty);
        return {base, rows};
    }
    void take_back(Cycle stop)
    {
        end = std::max(end, std::min(stop, base + size));
        booked = UINT64_MAX;
    }

    // Each row that is not empty follows its distance from the one before, or from `floor`.
    void save(SnapshotWriter &writer, Cycle floor) const
    {
        const uint64_t candidates = std::rotr(booked, static_cast<int>(floor % 64) + 1);
        uint64_t still_booked = 0;
        Cycle previous = floor;
        for (Cycle start = floor + 1; start < end; start += 64) {
            uint64_t left = candidates & ~uint64_t{0} >> (64 - std::min<Cycle>(end - start, 64));
            for (; left != 0; left &= left - 1) {
                const Cycle cycle = start + std::countr_zero(left);
                if (const Row taken = rows[cycle - base] - empty; taken != 0) [[likely]] {
                    still_booked |= bit_of(cycle);
                    writer.put(cycle - std::exchange(previous, cycle));
                    writer.put_fixed(taken, row_bytes);
                }
            }
        }
        booked = still_booked;
        writer.put(0);
    }

    void restore(SnapshotReader &reader, Cycle floor)
    {
        std::fill_n(rows.begin(), std::max(end, base) - base, empty);
        base = first = end = floor + 1;
        booked = 0;
        Cycle cycle = floor;
        while (const uint64_t distance = reader.get())
            take(cycle += distance, reader.get_fixed(row_bytes));
    }

  private:
    static constexpr Cycle LENT_SIZE = 1024; // since host code is slow to ask for more

    static uint64_t bit_of(Cycle cycle) { return uint64_t{1} << cycle % 64; }

    bool is_free(Cycle cycle, Row wanted) const
    {
        return ((cycle - base < size ? rows[cycle - base] : empty) & 8 * wanted) == 0;
    }

    [[gnu::always_inline]] Row &row_to_book(Cycle cycle)
    {
        if (cycle - base >= size) [[unlikely]]
            make_room_for(cycle);
        return rows[cycle - base];
    }

    [[gnu::always_inline]] void note_booking(Cycle cycle)
    {
        end = std::max(end, cycle + 1);
        booked |= bit_of(cycle);
    }

    [[gnu::always_inline]] void take(Cycle cycle, Row wanted)
    {
        row_to_book(cycle) += wanted;
        note_booking(cycle);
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

    std::vector<Row> rows; // from `base` on
    Cycle size = 256;
    Cycle base = 0;
    Row empty;
    unsigned row_bytes;
    Cycle first = 0;
    Cycle end = 0;               // no row from here on is booked
    mutable uint64_t booked = 0; // no other cycles, modulo 64, can have a row; `save` narrows it
};

} // namespace opgain
