// A region's figures, as the user gets them.
#pragma once

#include "run/regions.hpp"
#include "run/simulation.hpp"

namespace opgain {

// What any core can tell, even a real one. `machine` counts those that shared the execution.
RegionResult summarise_program(const Region &region, size_t machine, const Program &program,
                               std::span<const Extension> extensions);

} // namespace opgain
