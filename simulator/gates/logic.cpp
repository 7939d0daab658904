// An ordinary event queue spends its time on branches that no host can predict. So time is cut into
// windows that are shorter than nearly every delay, and a window's events go through a few flat
// loops together. Where one of them may bear on a later one, the window is cut short there.
#include "gates/logic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace opgain::gates {
namespace {

constexpr uint32_t EVER_SO_LATE = ~uint32_t{0};
constexpr uint32_t USUAL_LOADS = 12; // synthesis gives hardly any net more

constexpr uint32_t FOUR = 4;
using FourLoads [[gnu::vector_size(FOUR * sizeof(Load))]] = Load;

} // namespace

Logic::Logic(const Circuit &circuit)
    : circuit(circuit), loads(circuit.loads), unsettled(circuit.nets.size() / 64 + 1),
      pins(circuit.loads.size() + USUAL_LOADS), changes(circuit.loads.size() + 1)
{
    if (std::max(circuit.nets.size(), loads.size()) >> (32 - PIN_BITS - TIME_BITS) != 0)
        throw std::length_error("The circuit has too many pins to be simulated.");
    loads.resize(pins.size());
    for (const Net &net : circuit.nets) {
        if (net.rests_high != 0)
            flip(nodes.size());
        nodes.push_back(
            {.flags = net.first_load << FLAG_BITS, .arcs = net.arcs, .state = net.state});
        groups.push_back(net.group);
    }

    // A longer window would more often be cut short.
    std::vector<uint32_t> delays(circuit.nets.size());
    std::ranges::transform(circuit.nets, delays.begin(), &Net::least_delay);
    const auto quick = delays.begin() + delays.size() / 50;
    std::ranges::nth_element(delays, quick);
    window_bits = std::min<uint32_t>(std::bit_width(*quick / 2 | 1) - 1, TIME_BITS);
    const uint32_t longest = std::ranges::max(circuit.arcs, {}, &Arc::delay).delay;
    windows.resize(std::bit_ceil((longest >> window_bits) + 2));
    restart_clock();
    settle();
}

void Logic::restart_clock()
{
    clock = 0;
    for (size_t net = 0; net < nodes.size(); ++net)
        nodes[net].due = circuit.nets[net].least_delay >> window_bits == 0 ? EVER_SO_LATE : 0;
}

void Logic::settle()
{
    const uint16_t *const choices = circuit.arc_choices.data();
    Node *const all = nodes.data();
    uint64_t *const bits = unsettled.data();
    for (size_t word = 0, words = unsettled.size(); word < words; ++word) {
        while (bits[word] != 0) {
            Node *const node = all + word * 64 + std::countr_zero(bits[word]);
            bits[word] &= bits[word] - 1;
            node->flags ^= HIGH;
            for (const Load load :
                 std::span(&loads[node->first_load()], &loads[node[1].first_load()])) {
                const uint32_t net = load >> PIN_BITS;
                const uint32_t pin = load & PIN_MASK;
                const uint32_t state = all[net].state ^= 1 << pin;
                const uint64_t is_change = choices[state << PIN_BITS | pin] != 0 ? 1 : 0;
                bits[net / 64] ^= is_change << net % 64;
            }
        }
    }
    knows_leakage = false;
}

void Logic::launch(uint32_t net)
{
    const Change change{net << PIN_BITS << TIME_BITS, value(net) ? 1U : 2U};
    schedule({&change, 1});
}

void Logic::schedule(std::span<const Change> changed)
{
    const Arc *const arcs = circuit.arcs.data();
    Node *const all = nodes.data();
    const Load *const all_loads = loads.data();
    std::vector<Timed> *const ring = windows.data();
    const uint32_t start = clock;
    const uint32_t bits = window_bits;
    const uint32_t last = windows.size() - 1;
    for (const auto [load, choice] : changed) {
        const uint32_t net = load >> TIME_BITS >> PIN_BITS;
        Node &node = all[net];
        node.flags ^= WRONG;
        node.choice = choice;
        const uint32_t due = start + (load & TIME_MASK) + arcs[node.arcs + choice].delay;
        ring[due >> bits & last].push_back(net << TIME_BITS | (due & ((1 << bits) - 1)));
        __builtin_prefetch(all_loads + node.first_load());
    }
    waiting += changed.size();
}

uint64_t Logic::propagate(std::span<double> energies)
{
    for (; waiting != 0; clock += 1 << window_bits) {
        while (!window_at(clock).empty()) {
            sort_events();
            const size_t reached =
                circuit.groups == 1 ? toggle_nets<false>(energies) : toggle_nets<true>(energies);
            const size_t changed = circuit.pin_choices.empty()
                                       ? reach_pins<false>(reached, energies)
                                       : reach_pins<true>(reached, energies);
            schedule(std::span(changes).first(changed));
        }
    }
    if (clock > EVER_SO_LATE / 2)
        restart_clock();
    return std::exchange(toggles, 0);
}

void Logic::sort_events()
{
    std::vector<Timed> &due = window_at(clock);
    std::array<uint32_t, TIME_MASK + 1> places{};
    for (const Timed event : due)
        ++places[event & TIME_MASK];
    uint32_t sum = 0;
    for (uint32_t &place : std::span(places).first(1 << window_bits))
        sum += std::exchange(place, sum);
    events.resize(due.size());
    for (const Timed event : due)
        events[places[event & TIME_MASK]++] = event;
    waiting -= due.size();
    due.clear();
}

// Lists the pins that the toggles reach, and returns their number.
template <bool HAS_GROUPS> size_t Logic::toggle_nets(std::span<double> energies)
{
    toggled.resize(std::max(toggled.size(), events.size()));
    uint32_t *outcome = toggled.data();
    const Arc *const arcs = circuit.arcs.data();
    const Load *const all_loads = loads.data();
    Node *const all = nodes.data();
    Timed *next = pins.data();
    const uint32_t start = clock;
    uint64_t count = 0;
    double ungrouped = 0;
    for (const Timed event : events) {
        Node *const node = all + (event >> TIME_BITS);
        const uint32_t does = node->flags / WRONG & 1;
        const uint32_t time = event & TIME_MASK;
        const uint32_t reached = (node[1].first_load() - node->first_load()) & -does;
        const Load *const first = all_loads + node->first_load();
        const float energy = arcs[(node->arcs + node->choice) & -does].energy;
        if constexpr (HAS_GROUPS)
            energies[groups[event >> TIME_BITS]] += energy;
        else
            ungrouped += energy;
        node->flags = (node->flags ^ does) & ~WRONG;
        node->due = std::max(node->due, start + time);
        *outcome++ = does;
        count += does;
        __builtin_prefetch(all + (*first >> PIN_BITS));
        // A fixed number, of which the next net overwrites the rest, needs no branch.
        for (uint32_t part = 0; part < USUAL_LOADS; part += FOUR) {
            FourLoads four;
            std::memcpy(&four, first + part, sizeof four);
            four = four << TIME_BITS | time;
            std::memcpy(next + part, &four, sizeof four);
        }
        for (uint32_t load = USUAL_LOADS; load < reached; ++load)
            next[load] = first[load] << TIME_BITS | time;
        next += reached;
    }
    energies[0] += ungrouped;
    toggles += count;
    return next - pins.data();
}

// Lists the functions that change, and returns their number.
template <bool HAS_CONDITIONS> size_t Logic::reach_pins(size_t count, std::span<double> energies)
{
    const uint16_t *const choices = circuit.arc_choices.data();
    const Arc *const arcs = circuit.arcs.data();
    Node *const all = nodes.data();
    Change *next = changes.data();
    const uint32_t start = clock;
    uint32_t cut = TIME_MASK;
    for (const Timed *pin = pins.data(), *end = pin + count; pin != end; ++pin) {
        const Timed load = *pin;
        const uint32_t net = load >> TIME_BITS >> PIN_BITS;
        const uint32_t number = load >> TIME_BITS & PIN_MASK;
        const uint32_t time = load & TIME_MASK;
        Node &cell = all[net];
        const uint32_t state = cell.state ^= 1 << number;
        const uint32_t cause = state << PIN_BITS | number;
        if constexpr (HAS_CONDITIONS) {
            energies[groups[net]] +=
                circuit.pin_energies[circuit.nets[net].pin_energies + circuit.pin_choices[cause]];
            leaking += circuit.leakages[state] - circuit.leakages[state ^ 1 << number];
        }
        const uint32_t choice = choices[cause];
        const uint32_t is_change = choice != 0 ? 1 : 0;
        *next = {load, choice};
        next += is_change;
        __builtin_prefetch(arcs + ((cell.arcs + choice) & -is_change));
        if ((cell.due & -is_change) > start + time) [[unlikely]] {
            cut = time;
            end = std::find_if(pin, end, [time](Timed one) { return (one & TIME_MASK) > time; });
        }
    }
    put_back_events_after(cut, energies);
    return next - changes.data();
}

void Logic::put_back_events_after(uint32_t time, std::span<double> energies)
{
    size_t kept = events.size();
    for (; kept != 0 && (events[kept - 1] & TIME_MASK) > time; --kept) {
        const uint32_t net = events[kept - 1] >> TIME_BITS;
        const uint32_t did = toggled[kept - 1];
        Node &node = nodes[net];
        node.flags ^= did * (HIGH | WRONG);
        energies[groups[net]] -= circuit.arcs[(node.arcs + node.choice) & -did].energy;
        toggles -= did;
    }
    window_at(clock).assign(events.begin() + kept, events.end());
    waiting += events.size() - kept;
}

int64_t Logic::leakage()
{
    if (!knows_leakage) {
        leaking = 0;
        for (const Node &node : nodes)
            leaking += circuit.leakages[node.state];
        knows_leakage = true;
    }
    return leaking;
}

} // namespace opgain::gates
