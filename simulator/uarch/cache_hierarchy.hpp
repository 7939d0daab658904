// The first-level caches and, if there is one, the second level that they share. That takes in
// every line that passes through it or is written back, and may drop one that a first level keeps.
#pragma once

#include "uarch/cache.hpp"
#include "uarch/foreseen_lines.hpp"
#include "uarch/miss_list.hpp"

#include <map>
#include <memory>
#include <string>

namespace opgain {

class CacheHierarchy {
  public:
    CacheHierarchy(const Predictors &shape, std::pmr::memory_resource *memory)
        : dcache(shape.dcache, memory, true), icache(shape.icache, memory),
          l2(shape.l2.size != 0 ? std::make_unique<Cache>(shape.l2, memory) : nullptr),
          times_write_backs(shape.times_write_backs)
    {
    }

    // Brings a line that it lacks into `icache` or `dcache`, which must exist. The slot must be
    // used next.
    [[gnu::always_inline]] std::pair<Cache::Slot, Miss> fill(Cache &first_level, uint32_t line,
                                                             size_t place)
    {
        const Cache::Filled filled = first_level.fill(line);
        Traffic traffic{true, filled.writes_back ? 1U : 0U};
        if (l2) [[unlikely]]
            traffic = pass_second_level(line, filled.victim, filled.writes_back);
        ForeseenLines &foreseen = &first_level == &dcache ? foreseen_data : foreseen_code;
        return {filled.slot,
                {static_cast<uint16_t>(place), traffic.from_memory,
                 static_cast<uint8_t>(times_write_backs ? traffic.write_backs : 0),
                 foreseen.take(line)}};
    }

    // The same for any first level.
    [[gnu::noinline]] void fill(Cache &first_level, uint32_t line, size_t place, MissList &misses)
    {
        if (first_level.exists())
            misses.add(fill(first_level, line, place).second);
        else
            first_level.admit(line);
    }

    // Touches each line that the bytes lie in.
    void fetch(uint32_t start, uint32_t end, MissList &misses)
    {
        const uint32_t first = icache.line_of(start);
        const uint32_t last = icache.line_of(end - 1);
        for (uint32_t line = first; line <= last; line++) {
            if (icache.touch(line) == Cache::ABSENT) [[unlikely]] {
                fill(icache, line, line - first, misses);
                icache.touch(line);
            }
        }
    }

    // Only a fill without room can throw.
    void make_room_for_code(uint32_t line)
    {
        icache.make_room_for(line);
        if (l2)
            l2->make_room_for(line);
    }
    bool has_room_for_data(uint32_t line) const
    {
        return dcache.has_room_for(line) && (!l2 || l2->has_room_for(line));
    }

    bool has_second_level() const { return l2 != nullptr; }
    bool second_level_holds(uint32_t line) { return l2 && l2->holds(line); }

    bool holds_data(uint32_t address)
    {
        const uint32_t line = dcache.line_of(address);
        return dcache.holds(line) || second_level_holds(line);
    }

    // For DMA: brings memory up to date with the address's line, which the caches keep unless
    // `invalidates`. Returns whether that took a write-back.
    bool release(uint32_t address, bool invalidates)
    {
        const uint32_t line = dcache.line_of(address);
        if (invalidates)
            foreseen_data.take(line);
        const bool dirty = dcache.exists() && dcache.release(line, invalidates);
        return (l2 && l2->release(line, invalidates)) || dirty;
    }

    void report(std::map<std::string, uint64_t> &counters) const
    {
        if (icache.exists())
            counters["icache.misses"] = icache.fills();
        if (dcache.exists()) {
            counters["dcache.accesses"] = dcache.touches();
            counters["dcache.misses"] = dcache.fills();
            counters["dcache.writebacks"] = dcache.write_backs();
        }
        if (l2) {
            counters["l2.accesses"] = l2_reads;
            counters["l2.misses"] = l2_misses;
            counters["l2.writebacks"] = l2->write_backs();
        }
    }

    Cache dcache;
    Cache icache;
    ForeseenLines foreseen_data;
    ForeseenLines foreseen_code;

  private:
    friend x86::Fills;

    struct Traffic {
        bool from_memory;
        unsigned write_backs;
    };

    [[gnu::noinline]] Traffic pass_second_level(uint32_t line, uint32_t victim, bool writes_back)
    {
        const bool from_memory = l2->find(line) == Cache::ABSENT;
        unsigned write_backs = from_memory && l2->fill(line).writes_back ? 1 : 0;
        l2->touch(line);
        l2_reads++;
        l2_misses += from_memory ? 1 : 0;
        if (writes_back) {
            write_backs +=
                l2->find(victim) == Cache::ABSENT && l2->fill(victim).writes_back ? 1 : 0;
            l2->make_dirty(l2->touch(victim));
        }
        return {from_memory, write_backs};
    }

    std::unique_ptr<Cache> l2;
    bool times_write_backs;
    uint64_t l2_reads = 0;
    uint64_t l2_misses = 0;
};

} // namespace opgain
