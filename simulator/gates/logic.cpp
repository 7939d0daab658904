#include "gates/logic.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace opgain::gates {

Logic::Logic(const Circuit &circuit)
    : history(circuit.watched + circuit.multiplexers.size()), circuit(circuit),
      wrong(circuit.nets.size() / 64 + 1),
      events(circuit.inputs.size() + circuit.flip_flops.size() + 1)
{
    for (const Net &net : circuit.nets) {
        if (net.rests_high != 0)
            flip(nodes.size());
        nodes.push_back({.group = static_cast<uint8_t>(net.group),
                         .first_load = net.first_load,
                         .watch = net.watch});
    }
    uint32_t longest = 0;
    for (const Arc &arc : circuit.arcs)
        longest = std::max(longest, arc.delay);
    for (const Input &input : circuit.inputs)
        longest = std::max({longest, input.arcs[0].delay, input.arcs[1].delay});
    // With a word to spare, no event lands in the word at hand from its next time round.
    wheel.resize(std::bit_ceil(longest + 128));
    occupied.resize(wheel.size() / 64);
    settle();
}

void Logic::settle()
{
    const Load *const loads = circuit.loads.data();
    const uint16_t *const choices = circuit.choices.data();
    Node *const all = nodes.data();
    uint64_t *const bits = wrong.data();
    for (size_t word = 0; word < wrong.size(); ++word) {
        while (bits[word] != 0) {
            Node *const node = all + word * 64 + std::countr_zero(bits[word]);
            bits[word] &= bits[word] - 1;
            node->value ^= 1;
            history[node->watch] ^= from_now;
            const Load *const end = loads + node[1].first_load;
            for (const Load *load = loads + node->first_load; load != end; ++load) {
                const uint32_t state = all[load->net].state ^= load->bit;
                const uint64_t changes = choices[load->choices + state] != 0 ? 1 : 0;
                bits[load->net / 64] ^= changes << load->net % 64;
            }
            knows_leakage = false;
        }
    }
}

void Logic::launch(uint32_t net, Arc arc)
{
    nodes[net].due = arc.delay;
    events[event_count] = {net, wheel[arc.delay], arc.energy};
    wheel[arc.delay] = event_count++;
    occupied[arc.delay / 64] |= uint64_t{1} << arc.delay % 64;
}

uint64_t Logic::propagate(std::span<double> energies)
{
    return circuit.pin_costs.empty() ? run_events<false>(energies) : run_events<true>(energies);
}

// A pulse that is shorter than a cell's delay never shows: its end calls off its beginning.
template <bool HAS_CONDITIONS> uint64_t Logic::run_events(std::span<double> energies)
{
    const Load *const loads = circuit.loads.data();
    const uint16_t *const choices = circuit.choices.data();
    const Arc *const arcs = circuit.arcs.data();
    Node *const all = nodes.data();
    uint32_t *const heads = wheel.data();
    uint64_t *const bits = occupied.data();
    const uint32_t mask = wheel.size() - 1;
    uint32_t count = event_count;
    uint32_t done = 1;
    uint64_t toggles = 0;

    for (uint32_t start = 0; done != count; start += 64) {
        uint64_t &word = bits[(start & mask) / 64];
        while (word != 0) {
            const uint32_t now = start + std::countr_zero(word);
            word &= word - 1;
            for (uint32_t next = std::exchange(heads[now & mask], 0); next != 0; ++done) {
                const Event event = events[next];
                next = event.next;
                Node *const node = all + event.net;
                if (node->due != now)
                    continue;
                node->due = NEVER;
                node->value ^= 1;
                history[node->watch] ^= from_now;
                energies[node->group] += event.energy;
                ++toggles;

                const uint32_t first = node->first_load;
                const uint32_t end = node[1].first_load;
                if (count + (end - first) >= events.size())
                    events.resize(2 * (count + end - first));
                Event *const pool = events.data();
                for (uint32_t index = first; index != end; ++index) {
                    const Load load = loads[index];
                    Node &cell = all[load.net];
                    const uint32_t state = cell.state ^= load.bit;
                    if constexpr (HAS_CONDITIONS) {
                        const PinCost cost = circuit.pin_costs[index];
                        energies[cell.group] +=
                            circuit.pin_energies[cost.energies + choices[cost.choices + state]];
                        const int64_t *table = &circuit.leakages[circuit.nets[load.net].leakage];
                        leaking += table[state] - table[state ^ load.bit];
                    }
                    // Masks stand in for branches here, which no host could predict.
                    const uint32_t choice = choices[load.choices + state];
                    const uint32_t changes = -static_cast<uint32_t>(choice != 0);
                    const uint32_t starts = changes & -static_cast<uint32_t>(cell.due == NEVER);
                    const Arc arc = arcs[load.arcs + choice];
                    const uint32_t due = now + arc.delay;
                    const uint32_t slot = due & mask;
                    const uint32_t head = heads[slot];
                    cell.due = (cell.due | changes) & (due | ~starts);
                    pool[count] = {load.net, head, arc.energy};
                    heads[slot] = head ^ ((head ^ count) & starts);
                    bits[slot / 64] |= uint64_t{starts & 1} << slot % 64;
                    count -= starts;
                }
            }
        }
    }
    event_count = 1;
    return toggles;
}

int64_t Logic::leakage()
{
    if (!knows_leakage) {
        leaking = 0;
        for (size_t net = 0; net < nodes.size(); ++net)
            leaking += circuit.leakages[circuit.nets[net].leakage + nodes[net].state];
        knows_leakage = true;
    }
    return leaking;
}

} // namespace opgain::gates
