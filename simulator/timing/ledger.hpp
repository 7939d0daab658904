// How often each path ran since the last mark, and what it cost.
#pragma once

#include "timing/load_records.hpp"
#include "timing/stalls.hpp"

#include <span>
#include <utility>
#include <vector>

namespace opgain {

class Ledger {
  public:
    void add(uint32_t path, uint64_t runs, Cycle cycles)
    {
        if (path >= entries.size())
            entries.resize(path + 1);
        Entry &entry = entries[path];
        if (!std::exchange(entry.touched, true))
            touched.push_back(path);
        entry.runs += runs;
        entry.cycles += cycles;
    }

    void add(std::span<const LoadNote> notes, uint64_t runs)
    {
        for (const LoadNote &note : notes)
            loads[note.address].add(note.record, runs);
    }

    // In a profile, a path's cycles are its last instruction's, but for these of the ones before.
    void share(uint32_t serial, std::span<const uint32_t> shares, uint64_t runs)
    {
        const size_t last = serial + shares.size();
        if (last >= shared.size())
            shared.resize(last + 1);
        for (const uint32_t cycles : shares) {
            shared[serial++] += runs * cycles;
            shared[last] -= runs * cycles; // it wraps around
        }
    }
    Cycle take_share(uint32_t serial)
    {
        return serial < shared.size() ? std::exchange(shared[serial], 0) : 0;
    }

    // Calls visit(path, runs, cycles) for each path that ran, and starts afresh.
    template <class Visit> void close(Visit visit)
    {
        for (const uint32_t path : touched) {
            const Entry entry = std::exchange(entries[path], {});
            visit(path, entry.runs, entry.cycles);
        }
        touched.clear();
    }

    Slots slots{};
    LoadRecords loads;

  private:
    struct Entry {
        uint64_t runs = 0;
        Cycle cycles = 0;
        bool touched = false;
    };

    std::vector<Entry> entries;
    std::vector<uint32_t> touched;
    std::vector<Cycle> shared; // by an instruction's serial number
};

} // namespace opgain
