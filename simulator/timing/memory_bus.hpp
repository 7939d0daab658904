// The cycles in which the memory's bus is taken. A transfer is booked at the cycle of its request;
// the beats of all follow by the same latency.
#pragma once

#include "timing/snapshot.hpp"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

namespace opgain {

class MemoryBus {
  public:
    // A transfer takes the first free cycles from `earliest` on, in a row or not, so the bus never
    // idles while one waits. Returns when it would have had to start to end as it does, unhindered.
    Cycle turn(Cycle earliest, uint32_t beats) const
    {
        Cycle end = earliest + beats;
        const auto first = std::ranges::upper_bound(taken, earliest, {}, &Span::end);
        for (const Span &span : std::ranges::subrange(first, taken.end())) {
            if (span.start >= end)
                break;
            end += span.end - std::clamp(earliest, span.start, span.end);
        }
        return end - beats;
    }

    Cycle book(Cycle earliest, uint32_t beats)
    {
        if (taken.empty() || taken.back().end < earliest) {
            taken.push_back({earliest, earliest + beats});
            return earliest;
        }
        if (taken.back().start <= earliest)
            return std::exchange(taken.back().end, taken.back().end + beats);
        return book_among_others(earliest, beats);
    }

    void cancel(Cycle start, uint32_t beats)
    {
        spare.clear();
        for (const Span &span : taken)
            for (const Span &part : {Span{span.start, std::min(span.end, start)},
                                     Span{std::max(span.start, start + beats), span.end}})
                if (part.start < part.end)
                    spare.push_back(part);
        taken.swap(spare);
    }

    void forget_before(Cycle cycle)
    {
        if (!taken.empty() && taken.front().end <= cycle)
            taken.erase(taken.begin(), std::ranges::upper_bound(taken, cycle, {}, &Span::end));
    }

    bool is_busy_after(Cycle cycle) const { return !taken.empty() && taken.back().end > cycle; }

    void bring_forward(Cycle cycles)
    {
        for (Span &each : taken)
            each = {earlier(each.start, cycles), earlier(each.end, cycles)};
    }

    void save(SnapshotWriter &writer, Cycle floor) const
    {
        for (const Span &span : taken) {
            if (span.end > floor) {
                writer.put_after(floor, span.end);
                writer.put_after(floor, span.start);
            }
        }
        writer.put(0);
    }

    void restore(SnapshotReader &reader, Cycle floor)
    {
        taken.clear();
        while (const uint64_t end = reader.get())
            taken.push_back({floor + reader.get(), floor + end});
    }

    static Cycle earlier(Cycle cycle, Cycle by) { return cycle - std::min(cycle, by); }

  private:
    struct Span {
        Cycle start;
        Cycle end;
    };

    Cycle book_among_others(Cycle earliest, uint32_t beats)
    {
        auto first = taken.end();
        while (first != taken.begin() && first[-1].end >= earliest)
            --first;
        Cycle end = earliest + beats;
        auto beyond = first;
        for (; beyond != taken.end() && beyond->start < end; ++beyond)
            end += beyond->end - std::max(earliest, beyond->start);
        if (beyond != taken.end() && beyond->start == end)
            ++beyond;
        if (first == beyond) {
            taken.insert(first, {earliest, end});
        } else {
            *first = {std::min(earliest, first->start), std::max(end, beyond[-1].end)};
            taken.erase(first + 1, beyond);
        }
        return end - beats;
    }

    std::vector<Span> taken; // in order of time, and apart
    std::vector<Span> spare; // kept for its room
};

} // namespace opgain
