// When the lines that the caches lack arrive. Which lines those are is settled in uarch/.
// Older accesses book first, and a younger one takes what gap is left.
#pragma once

#include "machine.hpp"
#include "timing/early_fills.hpp"
#include "timing/memory_bus.hpp"
#include "timing/write_buffer.hpp"
#include "trace/path.hpp"

#include <vector>

namespace opgain {

class MemorySystem {
  public:
    explicit MemorySystem(const Machine &machine);

    // Returns the cycle in which the line can be fetched from.
    Cycle fill_code(Cycle asked, const Miss &miss);
    Fill fill_data(Cycle asked, const Miss &miss);
    // The same if no wrong path has asked for a line, an MSHR is free and no write is buffered.
    const Fill &fill_data_at_once(Cycle asked, Miss miss)
    {
        if (uses_bus(miss.from_memory))
            asked = bus.book(asked + shape.l2_latency, data_beats) - shape.l2_latency;
        const Cycle end = asked + duration(miss.from_memory, data_beats);
        for (unsigned line = 0; line < miss.write_backs; line++)
            bus.book(end, data_beats);
        Fill &fill = fills.emplace_back();
        fill.start = asked;
        fill.end = end;
        fill.from_memory = miss.from_memory;
        return fill;
    }
    // For a wrong path's want, with the cycle in which it is asked for, if it is. The second
    // returns when the line is there.
    void foresee_code(std::optional<Cycle> asked, const WrongPath::Want &want);
    Cycle foresee_data(std::optional<Cycle> asked, const WrongPath::Want &want);
    AskedLines asked_lines() const
    {
        return {early_code.asked_places(), early_data.asked_places()};
    }
    void set_asked_lines(AskedLines lines)
    {
        early_code.set_asked_places(lines.code);
        early_data.set_asked_places(lines.data);
    }
    Cycle arrival_of(FillDistance distance) const
    {
        return distance < fills.size() ? fills[fills.size() - 1 - distance].end : 0;
    }
    // For an access to the line of an earlier miss. Out of order it may reach the cache first, and
    // then it starts the fill itself.
    Fill join(Cycle asked, FillDistance distance);
    // How many of the newest fills it takes to cover all that end after `cycle`.
    uint32_t reach(Cycle cycle) const
    {
        auto fill = fills.begin();
        while (fill != fills.end() && fill->end <= cycle)
            ++fill;
        return fills.end() - fill;
    }
    // The first cycle from `asked` on in which the data cache takes an access.
    Cycle accepts(Cycle asked) const
    {
        return shape.blocks_when_full ? free_mshr(asked, 1) : asked;
    }
    Cycle book_bus(Cycle from, uint32_t beats);

    bool is_short_of_mshrs() const
    {
        return fills.size() + early_data.in_flight().size() >= shape.mshrs;
    }
    bool blocks_when_full() const { return shape.blocks_when_full; }
    uint32_t fills_in_flight() const { return fills.size(); } // or lately
    std::span<const Fill> recent_fills() const { return fills; }
    Cycle last_arrival() const
    {
        return fills.empty() ? 0 : std::ranges::max(fills, {}, &Fill::end).end;
    }
    bool has_fills() const { return !fills.empty(); }
    // Even if it has none, since those of wrong paths take MSHRs too.
    bool may_refuse(Cycle asked) const { return asked < may_refuse_until; }
    bool is_busy(Cycle origin, Cycle floor) const;
    // No data access will be made in this cycle or before.
    void forget_fills(Cycle floor) { fills.erase(fills.begin(), fills.end() - reach(floor)); }
    // Nothing at all will be asked for before this cycle.
    void forget_transfers(Cycle origin)
    {
        if (!write_buffer.is_empty())
            write_buffer.book_before(bus, origin);
        bus.forget_before(origin);
    }
    void forget_early_fills(Cycle origin, Cycle floor)
    {
        early_code.forget_before(origin);
        early_data.forget_before(floor);
    }
    void finish_fills();
    void bring_forward(Cycle origin, Cycle cycles);

    void save(SnapshotWriter &writer, Cycle origin, Cycle floor) const;
    void restore(SnapshotReader &reader, Cycle floor);

  private:
    uint32_t duration(bool from_memory, uint32_t beats) const
    {
        return shape.l2_latency + (from_memory ? shape.latency + beats - 1 : 0);
    }
    bool uses_bus(bool from_memory) const { return from_memory && shape.limits_bandwidth; }
    Cycle free_mshr(Cycle earliest, uint32_t cycles) const;
    Cycle start_code_fill(Cycle asked, bool from_memory);
    void note_early_mshrs();
    Fill start_fill(Cycle asked, bool from_memory);
    Cycle book_transfer(Cycle from, uint32_t beats);
    void write_back(Cycle arrival, const Miss &miss);

    MemoryShape shape;
    uint32_t code_beats;
    uint32_t data_beats;
    bool has_wrong_paths;

    std::vector<Fill> fills; // in program order
    EarlyFills early_code;
    EarlyFills early_data;
    Cycle may_refuse_until = 0;
    // `save` books what is final.
    mutable MemoryBus bus;
    mutable WriteBuffer write_buffer;
};

} // namespace opgain
