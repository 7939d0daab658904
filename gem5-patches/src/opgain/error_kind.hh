#pragma once

#include <cstdint>

namespace gem5::opgain {

// What the reader of a report may act on. opgain/model/job.py has the same kinds.
struct ErrorKind {
    const char *name = "other";
    uint32_t word = 0;               // of an undefined instruction
    bool blames_instruction = false; // the text completes "The instruction at ..."
};

} // namespace gem5::opgain
