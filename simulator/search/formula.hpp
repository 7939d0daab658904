// A piece of a program as a function of a few words, and operands to try it on.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace opgain {

constexpr unsigned FORMULA_INPUTS = 5;
constexpr unsigned LOADED = 4; // the input that comes from memory
using Inputs = std::array<uint32_t, FORMULA_INPUTS>;

// What is known of an input: the bits that are clear, that are set, and that equal the top one.
struct KnownBits {
    uint32_t zeros = 0;
    uint32_t ones = 0;
    uint32_t signs = 1;

    uint32_t conform(uint32_t word) const;
};

// opgain/rewrite/expressions.py says what each operator means.
const std::vector<std::string> &operator_names();

struct Formula {
    // Each has its operator's place in `operator_names`, and then its arguments. Those are earlier
    // nodes, but for a constant, the number of an input, and the number of a table.
    std::vector<std::array<uint32_t, 4>> nodes; // the last is the result
    std::vector<std::vector<uint32_t>> tables;

    // Throws a RunError if a node is not as described.
    void check() const;
    std::vector<uint32_t> constants() const;
    bool reads(unsigned input) const;
    uint32_t evaluate(const Inputs &inputs, std::vector<uint32_t> &scratch) const;
};

// The same numbers always give the same operands. The first are random words, and the later ones
// also corners, words that are equal or nearly so, and neighbours of the constants.
constexpr unsigned RANDOM_STRIDE = 4; // its multiples are random words too
Inputs sample(unsigned number, const std::vector<uint32_t> &constants);

} // namespace opgain
