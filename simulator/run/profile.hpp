// A region's cycles by instruction, by call and by call stack.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace opgain {

struct Profile {
    // Address, kind, runs and cycles.
    std::vector<std::tuple<uint32_t, std::string, uint64_t, uint64_t>> instructions;
    // The caller's address, or all ones for the program's start; function, calls and cycles.
    std::vector<std::tuple<uint32_t, uint32_t, uint64_t, uint64_t>> calls;
    // The parent's place here, or -1; function, or all ones as in StackNode; own cycles.
    std::vector<std::tuple<int64_t, uint32_t, uint64_t>> stacks;
};

class CallProfiler;
struct Tally;

// Adds the kinds, calls and stacks to a profile that has its instructions.
void complete(Profile &profile, const Tally &tally, const CallProfiler &profiler);

} // namespace opgain
