// The values of a circuit's nets, and how a change spreads through them.
#pragma once

#include "gates/circuit.hpp"

#include <span>

namespace opgain::gates {

class Logic {
  public:
    // Settled, with every input and stored bit at 0.
    explicit Logic(const Circuit &circuit);

    bool value(uint32_t net) const { return nodes[net].value != 0; }
    uint32_t state(uint32_t net) const { return nodes[net].state; }

    // Without delays: `flip` some inputs or stored bits, and then `settle`.
    void flip(uint32_t net) { wrong[net / 64] ^= uint64_t{1} << net % 64; }
    void settle();

    // With inertial delays: `launch` some, and then `propagate`. That adds to the energy of each
    // group, and returns the number of toggles.
    void launch(uint32_t net, Arc arc);
    uint64_t propagate(std::span<double> energies);

    // In femtowatts.
    int64_t leakage();

    // A bit for each of 64 cycles: a watched net's toggle flips `from_now` in its word.
    std::vector<uint64_t> history;
    uint64_t from_now = ~uint64_t{0};

  private:
    static constexpr uint32_t NEVER = ~uint32_t{0};

    struct Node {
        uint32_t due = NEVER; // when it will toggle
        uint16_t state = 0;
        uint8_t value = 0;
        uint8_t group = 0;
        uint32_t first_load = 0;
        uint32_t watch = 0;
    };

    // A toggle to come. One that is called off stays in its list, but its net is no longer due.
    struct Event {
        uint32_t net;
        uint32_t next; // at the same time; 0 ends the list
        float energy;
    };

    template <bool HAS_CONDITIONS> uint64_t run_events(std::span<double> energies);

    const Circuit &circuit;
    std::vector<Node> nodes;
    std::vector<uint64_t> wrong; // a bit for each net that differs from its function

    std::vector<Event> events;
    uint32_t event_count = 1;
    std::vector<uint32_t> wheel;    // the first event of each picosecond, round and round
    std::vector<uint64_t> occupied; // a bit for each of those

    int64_t leaking = 0;
    bool knows_leakage = false;
};

} // namespace opgain::gates
