// Where a core's retire slots went. Each slot of each cycle is charged to exactly one cause.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace opgain {

using Cycle = uint64_t;

enum Cause : uint8_t { BASE_SLOTS, FETCH, BRANCH, DEPENDENCE, UNIT, MEMORY, DEVICE, CAUSES };

constexpr std::array<const char *, CAUSES> CAUSE_NAMES = {"base", "fetch",  "branch", "dependence",
                                                          "unit", "memory", "device"};

// Counted beside the causes, as a part of them: slots that waited for an extension's result.
constexpr unsigned EXTENSION_WAIT = CAUSES;
constexpr unsigned SLOT_COUNTS = CAUSES + 1;

using Slots = std::array<uint64_t, SLOT_COUNTS>;

template <class Count>
void add_to(Slots &sum, const std::array<Count, SLOT_COUNTS> &slots, uint64_t times = 1)
{
    for (unsigned count = 0; count < SLOT_COUNTS; count++)
        sum[count] += times * slots[count];
}

// Whole cycles that add up to `cycles`, each the nearest possible to its share of the slots.
inline Slots to_cycles(const Slots &slots, uint64_t width, Cycle cycles)
{
    Slots whole{};
    Slots rest{};
    for (unsigned cause = 0; cause < CAUSES; cause++) {
        whole[cause] = slots[cause] / width;
        rest[cause] = slots[cause] % width;
        cycles -= whole[cause];
    }
    for (; cycles > 0; cycles--) {
        const auto largest = std::ranges::max_element(rest) - rest.begin();
        whole[largest]++;
        rest[largest] = 0;
    }
    return whole;
}

} // namespace opgain
