// The values of a circuit's nets, and how a change spreads through them.
//
// When a cell's function changes, its output is due after the delay of the pin that changed it.
// It then takes the value that the function has at that time, so a shorter pulse never shows.
#pragma once

#include "gates/circuit.hpp"

#include <span>

namespace opgain::gates {

class Logic {
  public:
    // Settled, with every input and stored bit at 0.
    explicit Logic(const Circuit &circuit);

    bool value(uint32_t net) const { return (nodes[net].flags & HIGH) != 0; }
    uint32_t state(uint32_t net) const { return nodes[net].state; }

    // Without delays: `flip` some inputs or stored bits, and then `settle`.
    void flip(uint32_t net) { unsettled[net / 64] ^= uint64_t{1} << net % 64; }
    void settle();

    // With delays: `launch` some, and then `propagate`. That adds to the energy of each group, and
    // returns the number of toggles.
    void launch(uint32_t net);
    uint64_t propagate(std::span<double> energies);

    // In femtowatts.
    int64_t leakage();

  private:
    static constexpr uint32_t HIGH = 1;
    static constexpr uint32_t WRONG = 2; // it differs from its function
    static constexpr uint32_t FLAG_BITS = 2;

    // The speed depends on how many of these fit in the host's caches.
    struct Node {
        uint32_t due;   // its last event in the window; ever so late if it is quicker than one
        uint32_t flags; // and above them its first load. Bit fields would stall the host's loads
        uint32_t arcs;
        uint16_t state;
        uint16_t choice; // the arc of its next toggle

        uint32_t first_load() const { return flags >> FLAG_BITS; }
    };

    // A net or a load, with a time within the window in its low bits.
    using Timed = uint32_t;
    static constexpr uint32_t TIME_BITS = 5;
    static constexpr uint32_t TIME_MASK = (1 << TIME_BITS) - 1;

    struct Change {
        Timed load;
        uint32_t choice;
    };

    void schedule(std::span<const Change> changed);
    std::vector<Timed> &window_at(uint32_t time)
    {
        return windows[time >> window_bits & (windows.size() - 1)];
    }
    void sort_events();
    template <bool HAS_GROUPS> size_t toggle_nets(std::span<double> energies);
    template <bool HAS_CONDITIONS> size_t reach_pins(size_t count, std::span<double> energies);
    void put_back_events_after(uint32_t time, std::span<double> energies);
    void restart_clock();

    const Circuit &circuit;
    std::vector<Node> nodes;
    std::vector<Load> loads; // with some to spare
    std::vector<uint8_t> groups;
    std::vector<uint64_t> unsettled; // a bit for each net

    uint32_t window_bits = 0;
    uint32_t clock = 0;                      // where the window at hand begins
    std::vector<std::vector<Timed>> windows; // the nets that are due in each, round and round
    size_t waiting = 0;                      // in all of them
    std::vector<Timed> events;               // of the window at hand, in order of time
    std::vector<uint32_t> toggled;           // for each of those
    std::vector<Timed> pins;
    std::vector<Change> changes;
    uint64_t toggles = 0;

    int64_t leaking = 0;
    bool knows_leakage = false;
};

} // namespace opgain::gates
