// Runs a synthesised circuit cycle by cycle, and prices what switches.
//
// A cycle is the clock's rising edge, new inputs at that same instant, and the settling. Its
// clock energy is that of the edge that ends it. No edge comes before the first cycle.
#pragma once

#include "gates/circuit.hpp"
#include "gates/logic.hpp"

#include <string>
#include <string_view>

namespace opgain {

class GateSimulator {
  public:
    // A row for each call of `step`.
    struct Prices {
        std::vector<double> picojoules; // of each group in turn, with the clock
        std::vector<double> clock_picojoules;
        std::vector<double> leakage_femtowatts; // the mean of the row's cycles
        std::vector<uint64_t> toggles;
    };

    GateSimulator(gates::Circuit circuit, bool gates_clock);
    GateSimulator(const GateSimulator &) = delete;
    GateSimulator &operator=(const GateSimulator &) = delete;

    // Each port begins a new word. An input takes effect in the next cycle.
    void set_input(size_t word, uint64_t value) { wanted.at(word) = value & used[word]; }
    uint64_t output(size_t word) const;

    // With delays and prices. Once nothing changes, further cycles take the host no time.
    void step(uint64_t cycles = 1);
    // Without either.
    void skip(uint64_t cycles = 1);
    // Of the steps since the last call. Clocks are priced 64 cycles at a time, so call it seldom.
    Prices take();

    // A byte for each: its present value.
    std::string flip_flops() const;
    // Changes their present values, for nothing. The next edge acts on what then settles.
    void invert_flip_flops(std::span<const uint32_t> numbers);

    std::string save() const;
    void restore(std::string_view saved);

  private:
    static constexpr size_t LANES = 64;

    // Cycles, all alike, whose clock is still to be priced.
    struct Lane {
        size_t row;
        uint64_t cycles;
    };

    bool is_quiet() const { return flip_count == 0 && wanted == applied && has_looked; }
    template <typename Change> void change_inputs(Change change);
    void look_at_flip_flops();
    void add_lane(uint64_t cycles);
    void price_clocks();

    const gates::Circuit circuit;
    const bool gates_clock;
    gates::Logic logic;

    std::vector<uint64_t> used; // the bits of each input word
    std::vector<uint64_t> wanted;
    std::vector<uint64_t> applied;
    std::vector<uint32_t> output_widths;

    // What the next edge will do.
    std::vector<uint32_t> flips; // stored bits
    size_t flip_count = 0;
    std::vector<float> bank_energies;
    std::vector<uint8_t> bank_takes_data;
    bool has_looked = false;

    std::vector<Lane> lanes;
    std::vector<float> lane_energies;        // of each bank, for each lane
    std::vector<uint64_t> lanes_taking_data; // for each bank
    std::vector<uint64_t> signals;           // of the enables, with a bit for each lane
    Prices prices;
};

} // namespace opgain
