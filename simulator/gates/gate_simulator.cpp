#include "gates/gate_simulator.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace opgain {

using gates::Edge;
using gates::PORT_WORD;

GateSimulator::GateSimulator(gates::Circuit given, bool gates_clock)
    : circuit(std::move(given)), gates_clock(gates_clock), logic(circuit),
      used(circuit.inputs.size() / PORT_WORD), wanted(used), applied(used),
      output_widths(circuit.outputs.size() / PORT_WORD), flips(circuit.flip_flops.size() + 1),
      bank_energies(circuit.banks.size()), bank_takes_data(circuit.banks.size()),
      lanes_taking_data(circuit.banks.size()),
      signals(circuit.watched.size() + circuit.multiplexers.size())
{
    for (size_t bit = 0; bit < circuit.inputs.size(); ++bit)
        if (circuit.inputs[bit] != 0)
            used[bit / PORT_WORD] |= uint64_t{1} << bit % PORT_WORD;
    for (size_t bit = 0; bit < circuit.outputs.size(); ++bit)
        if (circuit.outputs[bit] != 0)
            output_widths[bit / PORT_WORD] = bit % PORT_WORD + 1;
    // A reset needs no edge.
    for (const gates::FlipFlop &one : circuit.flip_flops)
        if (circuit.edges[logic.state(one.cell)].flip == Edge::BY_RESET)
            logic.flip(one.stored);
    logic.settle();
}

uint64_t GateSimulator::output(size_t word) const
{
    uint64_t value = 0;
    for (uint32_t bit = output_widths.at(word); bit-- != 0;)
        value = value << 1 | (logic.value(circuit.outputs[word * PORT_WORD + bit]) ? 1 : 0);
    return value;
}

template <typename Change> void GateSimulator::change_inputs(Change change)
{
    for (size_t word = 0; word < wanted.size(); ++word) {
        for (uint64_t bits = wanted[word] ^ applied[word]; bits != 0; bits &= bits - 1)
            change(circuit.inputs[word * PORT_WORD + std::countr_zero(bits)]);
        applied[word] = wanted[word];
    }
}

void GateSimulator::step(uint64_t cycles)
{
    const size_t row = prices.toggles.size();
    prices.picojoules.resize((row + 1) * circuit.groups);
    prices.clock_picojoules.push_back(0);
    prices.leakage_femtowatts.push_back(0);
    prices.toggles.push_back(0);
    for (uint64_t left = cycles; left != 0;) {
        const uint64_t alike = is_quiet() ? left : 1;
        if (!is_quiet()) {
            for (size_t index = 0; index < flip_count; ++index)
                logic.launch(flips[index]);
            change_inputs([this](uint32_t net) { logic.launch(net); });
            const auto energies = std::span(prices.picojoules).last(circuit.groups);
            // A stored bit is no net of the netlist.
            prices.toggles[row] += logic.propagate(energies) - flip_count;
            look_at_flip_flops();
        }
        const double share = static_cast<double>(alike) / static_cast<double>(cycles);
        prices.leakage_femtowatts[row] += share * static_cast<double>(logic.leakage());
        add_lane(alike);
        left -= alike;
    }
}

void GateSimulator::skip(uint64_t cycles)
{
    for (; cycles != 0 && !is_quiet(); --cycles) {
        for (size_t index = 0; index < flip_count; ++index)
            logic.flip(flips[index]);
        change_inputs([this](uint32_t net) { logic.flip(net); });
        logic.settle();
        look_at_flip_flops();
    }
}

void GateSimulator::look_at_flip_flops()
{
    const gates::FlipFlop *one = circuit.flip_flops.data();
    const Edge *const edges = circuit.edges.data();
    uint32_t *next = flips.data();
    for (size_t bank = 0; bank < circuit.banks.size(); ++bank) {
        double energy = 0;
        uint32_t seen = 0;
        for (const auto *end = circuit.flip_flops.data() + circuit.banks[bank].end; one != end;
             ++one) {
            const Edge edge = edges[logic.state(one->cell)];
            energy += edge.energy;
            seen |= edge.flip;
            *next = one->stored;
            next += edge.flip != Edge::NO ? 1 : 0;
        }
        bank_energies[bank] = static_cast<float>(energy);
        bank_takes_data[bank] = seen & Edge::BY_DATA;
    }
    flip_count = next - flips.data();
    has_looked = true;
}

void GateSimulator::add_lane(uint64_t cycles)
{
    for (size_t bank = 0; bank < circuit.banks.size(); ++bank)
        lanes_taking_data[bank] |= uint64_t{bank_takes_data[bank]} << lanes.size();
    lane_energies.insert(lane_energies.end(), bank_energies.begin(), bank_energies.end());
    if (gates_clock) {
        const uint64_t lane = uint64_t{1} << lanes.size();
        uint64_t *signal = signals.data();
        for (const uint32_t net : circuit.watched)
            *signal++ |= lane * (logic.value(net) ? 1 : 0);
    }
    lanes.push_back({prices.toggles.size() - 1, cycles});
    if (lanes.size() == LANES)
        price_clocks();
}

void GateSimulator::price_clocks()
{
    if (gates_clock) {
        uint64_t *next = signals.data() + circuit.watched.size();
        for (const auto &[select, low, high] : circuit.multiplexers)
            *next++ = (signals[select] & signals[high]) | (~signals[select] & signals[low]);
    }
    for (size_t number = 0; number < circuit.banks.size(); ++number) {
        const gates::Bank &bank = circuit.banks[number];
        const uint64_t enabled = gates_clock ? signals[bank.enable] : ~uint64_t{0};
        if ((std::exchange(lanes_taking_data[number], 0) & ~enabled) != 0)
            throw std::logic_error("A flip-flop took a new value while its clock was gated off.");
        const double shut = gates_clock ? bank.gate_energy : 0;
        const double open = gates_clock ? shut + bank.open_gate_energy : 0;
        for (size_t lane = 0; lane < lanes.size(); ++lane) {
            const double pins = lane_energies[lane * circuit.banks.size() + number];
            const auto [row, cycles] = lanes[lane];
            const double energy =
                static_cast<double>(cycles) * ((enabled >> lane & 1) != 0 ? open + pins : shut);
            prices.clock_picojoules[row] += energy;
            prices.picojoules[row * circuit.groups + bank.group] += energy;
        }
    }
    std::fill_n(signals.begin(), circuit.watched.size(), 0);
    lanes.clear();
    lane_energies.clear();
}

GateSimulator::Prices GateSimulator::take()
{
    if (!lanes.empty())
        price_clocks();
    return std::exchange(prices, {});
}

std::string GateSimulator::flip_flops() const
{
    std::string values;
    for (const gates::FlipFlop &one : circuit.flip_flops)
        values.push_back(logic.value(one.stored) ? 1 : 0);
    return values;
}

void GateSimulator::invert_flip_flops(std::span<const uint32_t> numbers)
{
    for (const uint32_t number : numbers)
        if (number >= circuit.flip_flops.size())
            throw std::out_of_range("There is no flip-flop " + std::to_string(number) + ".");
    for (const uint32_t number : numbers)
        logic.flip(circuit.flip_flops[number].stored);
    logic.settle();
    if (has_looked)
        look_at_flip_flops();
}

// The inputs and the stored bits decide all other nets.
std::string GateSimulator::save() const
{
    std::string saved;
    for (const auto *words : {&wanted, &applied})
        for (const uint64_t word : *words)
            saved.append(reinterpret_cast<const char *>(&word), sizeof word);
    saved += flip_flops();
    saved.push_back(has_looked ? 1 : 0);
    return saved;
}

void GateSimulator::restore(std::string_view saved)
{
    const size_t bytes = wanted.size() * sizeof(uint64_t);
    if (saved.size() != 2 * bytes + circuit.flip_flops.size() + 1)
        throw std::invalid_argument("This state was saved from another circuit.");
    const auto set_inputs = [&](size_t offset) {
        for (size_t word = 0; word < wanted.size(); ++word) {
            uint64_t value = 0;
            std::memcpy(&value, saved.data() + offset + word * sizeof value, sizeof value);
            set_input(word, value);
        }
    };
    set_inputs(bytes);
    change_inputs([this](uint32_t net) { logic.flip(net); });
    set_inputs(0);
    size_t place = 2 * bytes;
    for (const gates::FlipFlop &one : circuit.flip_flops)
        if (logic.value(one.stored) != (saved[place++] != 0))
            logic.flip(one.stored);
    logic.settle();
    flip_count = 0;
    has_looked = false;
    if (saved.back() != 0)
        look_at_flip_flops();
}

} // namespace opgain
