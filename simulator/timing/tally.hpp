// What one machine did over a stretch of the program.
#pragma once

#include "machine.hpp"
#include "timing/load_records.hpp"
#include "timing/stalls.hpp"

#include <array>
#include <map>

namespace opgain {

struct FunctionTally {
    Cycle cycles = 0;
    uint64_t instructions = 0;
};

struct Cost {
    Cycle cycles = 0;
    uint64_t count = 0;
};
using Costs = std::map<uint64_t, Cost>;

inline void add_to(Costs &sum, const Costs &costs, uint64_t times)
{
    for (const auto &[key, cost] : costs) {
        Cost &total = sum[key];
        total.cycles += times * cost.cycles;
        total.count += times * cost.count;
    }
}

struct Tally {
    Cycle cycles = 0;
    Slots slots{};
    uint64_t instructions = 0;
    uint64_t micro_ops = 0;
    uint64_t loads = 0;
    uint64_t stores = 0;
    uint64_t branches = 0;
    uint64_t mispredictions = 0;
    std::array<uint64_t, MAX_UNITS> issued{};
    std::map<unsigned, uint64_t> executed; // by Extension::index
    std::map<uint32_t, FunctionTally> functions;
    Costs addresses;
    Costs stacks; // by the node of a CallTree
    Costs calls;  // by the caller's address in the upper word, and the function in the lower
    LoadRecords load_records;

    void add(const Tally &other, uint64_t times = 1)
    {
        cycles += times * other.cycles;
        add_to(slots, other.slots, times);
        instructions += times * other.instructions;
        micro_ops += times * other.micro_ops;
        loads += times * other.loads;
        stores += times * other.stores;
        branches += times * other.branches;
        mispredictions += times * other.mispredictions;
        for (unsigned unit = 0; unit < MAX_UNITS; unit++)
            issued[unit] += times * other.issued[unit];
        for (const auto &[extension, count] : other.executed)
            executed[extension] += times * count;
        add_to(load_records, other.load_records, times);
        add_to(addresses, other.addresses, times);
        add_to(stacks, other.stacks, times);
        add_to(calls, other.calls, times);
        for (const auto &[function, cost] : other.functions) {
            functions[function].cycles += times * cost.cycles;
            functions[function].instructions += times * cost.instructions;
        }
    }
};

} // namespace opgain
