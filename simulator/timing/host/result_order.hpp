// Which results of a path are sure to be ready no later than others, whatever the state.
#pragma once

#include "trace/micro_op.hpp"

#include <array>
#include <bit>
#include <span>

namespace opgain {

// Numbers from RESOURCES up stand for no source.
class ResultOrder {
  public:
    // Those of the sources that can be the last to be ready.
    ResourceSet latest_of(std::span<const uint8_t> sources) const
    {
        ResourceSet latest = 0;
        ResourceSet covered = 0;
        for (const uint8_t source : sources) {
            if (source < RESOURCES && (covered >> source & 1) == 0) {
                latest = (latest & ~no_later[source]) | ResourceSet{1} << source;
                covered |= no_later[source];
            }
        }
        return latest;
    }

    void note(std::span<const uint8_t> sources, ResourceSet results)
    {
        ResourceSet before = results;
        for (const uint8_t source : sources)
            if (source < RESOURCES)
                before |= no_later[source] | ResourceSet{1} << source;
        for (ResourceSet &others : no_later)
            others &= ~results;
        for (ResourceSet left = results; left != 0; left &= left - 1)
            no_later[std::countr_zero(left)] = before;
    }

  private:
    std::array<ResourceSet, RESOURCES> no_later{}; // than each
};

} // namespace opgain
