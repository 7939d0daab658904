// What a predictor sees of an instruction that can write pc.
#pragma once

#include <cstdint>

namespace opgain {

struct BranchSite {
    uint32_t address = 0;
    uint8_t size = 0;
    bool conditional = false;
    bool direct = false;
    bool calls = false;
    bool returns = false;
    bool is_branch = false; // rather than a load or move into pc
};

} // namespace opgain
