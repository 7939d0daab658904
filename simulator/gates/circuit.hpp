// A netlist with its delays and energies, as opgain/hardware/energy/circuit.py lays it out.
// Times are in picoseconds and energies in picojoules.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace opgain::gates {

// A net with what drives it: a constant, an input, a flip-flop's state or an output of a cell.
// Each comes after all that decide its value. A cell's `state` has a bit for each of its inputs.
struct Net {
    uint32_t first_load; // they end where those of the next net begin
    uint32_t leakage;    // plus the state, into `Circuit::leakages`
    uint32_t watch;      // its signal in the logic of the enables
    uint16_t group;
    uint16_t rests_high; // in state 0
};

// An input pin. `Circuit::choices[choices + state]` tells what its change to that state does to
// the output: 0 is nothing, and any other number, added to `arcs`, gives the arc.
struct Load {
    uint32_t net; // the output
    uint32_t bit; // of the state
    uint32_t choices;
    uint32_t arcs;
};

// One way for a net to toggle, with all that it costs in the cell and in the pins that it drives.
struct Arc {
    uint32_t delay;
    float energy;
};

// For each load, where a pin's own energy depends on the state. It is chosen as an arc is.
struct PinCost {
    uint32_t choices;
    uint32_t energies;
};

struct Input {
    uint32_t net;
    std::array<Arc, 2> arcs; // to 0 and to 1
};

struct FlipFlop {
    uint32_t cell;   // the net whose state has its pins
    uint32_t stored; // the net of its stored bit
    uint32_t edges;  // plus the state, into `Circuit::edges`
};

// What a clock cycle does to a flip-flop.
struct Edge {
    enum Flip : uint32_t { NO = 0, BY_DATA = 1, BY_RESET = 2 };
    float energy;
    Flip flip;
};

// Flip-flops that share an enable, and the cost of their clock gate.
struct Bank {
    uint32_t end; // of its flip-flops
    uint32_t enable;
    uint32_t group;
    float gate_energy;      // in each cycle
    float open_gate_energy; // more, when the enable holds
};

// The enables are computed by multiplexers that cost nothing, since the netlist has that logic too.
// Their signals are the watched nets, and then the multiplexers in order.
struct Multiplexer {
    uint32_t select;
    uint32_t low;
    uint32_t high;
};

constexpr uint32_t PORT_WORD = 64;

struct Circuit {
    std::vector<Net> nets; // and one more, which ends the loads
    std::vector<Load> loads;
    std::vector<uint16_t> choices;
    std::vector<Arc> arcs;
    std::vector<PinCost> pin_costs; // empty if no pin's energy or leakage depends on the state
    std::vector<float> pin_energies;
    std::vector<int64_t> leakages; // in femtowatts
    std::vector<Input> inputs;     // for each bit of each word; net 0 fills a word up
    std::vector<uint32_t> outputs; // likewise
    std::vector<FlipFlop> flip_flops;
    std::vector<Edge> edges;
    std::vector<Bank> banks;
    std::vector<Multiplexer> multiplexers;
    uint32_t watched = 0;
    uint32_t groups = 1;
};

} // namespace opgain::gates
