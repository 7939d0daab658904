// A netlist with its delays and energies, as opgain/hardware/energy/circuit.py lays it out.
// Times are in picoseconds and energies in picojoules.
#pragma once

#include <cstdint>
#include <vector>

namespace opgain::gates {

// A net with what drives it: a constant, an input, a flip-flop's stored bit or a cell's output.
// Each comes after all that decide its value.
struct Net {
    uint32_t first_load;   // they end where those of the next net begin
    uint32_t arcs;         // plus a choice. An input's are 1 to fall and 2 to rise
    uint32_t pin_energies; // plus a choice
    uint32_t least_delay;  // from any input of its cell
    uint16_t state;        // with all inputs low. Each pin inverts its own bit
    uint8_t group;
    uint8_t rests_high; // in that state
};

// The net of a cell's output, and below it the number of one of the cell's input pins.
using Load = uint32_t;
constexpr uint32_t PIN_BITS = 4;
constexpr uint32_t PIN_MASK = (1 << PIN_BITS) - 1;

// One way for a net to toggle, with all that it costs in the cell and in the pins that it drives.
struct Arc {
    uint32_t delay;
    float energy;
};

struct FlipFlop {
    uint32_t cell;   // the net whose state has its pins
    uint32_t stored; // the net of its stored bit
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
    std::vector<Arc> arcs;
    std::vector<float> pin_energies;
    // By the state that a change leads to, and below that by its pin. An arc of 0 is none.
    std::vector<uint16_t> arc_choices;
    std::vector<uint16_t> pin_choices; // empty if no pin's energy or leakage depends on the state
    // By state.
    std::vector<int64_t> leakages; // in femtowatts
    std::vector<Edge> edges;

    std::vector<uint32_t> inputs;  // a net for each bit of each word; net 0 fills a word up
    std::vector<uint32_t> outputs; // likewise
    std::vector<FlipFlop> flip_flops;
    std::vector<Bank> banks;
    std::vector<uint32_t> watched; // nets
    std::vector<Multiplexer> multiplexers;
    uint32_t groups = 1;
};

} // namespace opgain::gates
