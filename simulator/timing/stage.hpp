// The pieces that the pipeline's parts share.
#pragma once

#include "timing/stalls.hpp"

#include <algorithm>

namespace opgain {

// Passes `width` items a cycle, in order.
struct Stage {
    Cycle cycle = 0;
    uint32_t used = 0;

    void wait_for_room(Cycle earliest, uint32_t width)
    {
        const Cycle next = std::max(earliest, cycle + (used == width ? 1 : 0));
        used = next == cycle ? used : 0;
        cycle = next;
    }
};

// The cycles of one micro-operation.
struct Timeline {
    Cycle fetched = 0;
    Cycle dispatched = 0;
    Cycle ready = 0; // nothing but a unit or a slot keeps it from issuing
    Cycle issued = 0;
    Cycle completed = 0; // a consumer may issue in this cycle
    Cycle retired = 0;
};

} // namespace opgain
