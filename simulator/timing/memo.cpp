#include "timing/memo.hpp"

#include <bit>

namespace opgain {
namespace {

constexpr size_t FIRST_EDGES = 256;
constexpr size_t BYTES_AROUND_SNAPSHOT = 96; // the map's node and bucket, and the allocator's share
constexpr uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;

uint64_t path_key(uint32_t state, uint32_t path)
{
    return uint64_t{path} << 32 | state;
}

uint64_t guard_key(uint32_t edge, unsigned guard, uint32_t distance)
{
    return uint64_t{1} << 63 | uint64_t{distance} << 36 | uint64_t{guard} << 24 | edge;
}

} // namespace

void Memo::clear()
{
    edges = std::vector<Edge>(FIRST_EDGES);
    hash_shift = 64 - std::countr_zero(FIRST_EDGES);
    costs.clear();
    guards.clear();
    state_numbers.clear();
    snapshots.clear();
    busy_states.clear();
    snapshot_bytes = 0;
}

size_t Memo::bytes() const
{
    return edges.size() * sizeof(Edge) + costs.size() * sizeof(Cost) +
           guards.size() * sizeof(Guard) + snapshot_bytes;
}

uint32_t Memo::current_state()
{
    pipeline.save(scratch_snapshot);
    const auto [entry, is_new] = state_numbers.try_emplace(scratch_snapshot, snapshots.size());
    if (is_new) {
        snapshots.push_back(&entry->first);
        busy_states.push_back(pipeline.memory_is_busy());
        snapshot_bytes += scratch_snapshot.size() + BYTES_AROUND_SNAPSHOT;
    }
    return entry->second;
}

void Memo::take_over()
{
    state = state_in_pipeline = current_state();
}

void Memo::hand_back()
{
    if (state != state_in_pipeline)
        pipeline.restore(*snapshots[state]);
    state_in_pipeline = state;
}

inline Memo::Edge &Memo::slot_for(uint64_t key)
{
    size_t index = key * GOLDEN_RATIO >> hash_shift;
    while (edges[index].key != key && edges[index].key != NO_KEY) [[unlikely]]
        index = (index + 1) & (edges.size() - 1);
    return edges[index];
}

void Memo::grow()
{
    const std::vector<Edge> old = std::exchange(edges, std::vector<Edge>(2 * edges.size()));
    hash_shift--;
    unsettled.clear();
    for (const Edge &edge : old) {
        if (edge.key == NO_KEY)
            continue;
        const Edge &moved = slot_for(edge.key) = edge;
        if (moved.runs != 0)
            unsettled.push_back(&moved - edges.data());
    }
}

// The first `checked` sensitivities need no guard: the way to this key has settled them.
Memo::Edge &Memo::learn(const Trace &trace, const Step &step, uint32_t from, uint64_t key,
                        unsigned checked)
{
    state = from;
    hand_back();
    const Distances distances = trace.distances_of(step);
    Slots slots{};
    scratch_sensitivities.clear();
    Edge edge{.key = key, .first_guard = static_cast<uint32_t>(guards.size())};
    edge.cycles = pipeline.run(trace.paths[step.path], distances, slots,
                               {.sensitivities = &scratch_sensitivities});
    edge.next_state = state_in_pipeline = current_state();
    edge.number = costs.size();
    for (const Sensitivity access : std::span(scratch_sensitivities).subspan(checked))
        guards.push_back({access, access.read(distances)});
    edge.guard_count = guards.size() - edge.first_guard;
    Cost &cost = costs.emplace_back(Cost{step.path, {}});
    std::ranges::copy(slots, cost.slots.begin());

    if (costs.size() > edges.size() / 3)
        grow();
    return slot_for(key) = edge;
}

inline Memo::Edge &Memo::find(const Trace &trace, const Step &step, uint32_t from)
{
    uint64_t key = path_key(from, step.path);
    for (unsigned checked = 0;;) {
        Edge &edge = slot_for(key);
        if (edge.key != key) [[unlikely]]
            return learn(trace, step, from, key, checked);
        for (unsigned index = 0;; index++) {
            if (index == edge.guard_count)
                return edge;
            const Guard &guard = guards[edge.first_guard + index];
            const uint32_t distance = guard.access.read(trace.distances_of(step));
            if (distance != guard.distance) {
                key = guard_key(edge.number, index, distance);
                checked += index + 1;
                break;
            }
        }
    }
}

Cycle Memo::run(const Trace &trace)
{
    Cycle cycles = 0;
    uint32_t at = state;
    for (const Step &step : trace.steps) {
        Edge &edge = find(trace, step, at);
        if (edge.runs++ == 0) [[unlikely]]
            unsettled.push_back(&edge - edges.data());
        cycles += edge.cycles;
        at = edge.next_state;
    }
    state = at;
    return cycles;
}

void Memo::settle(Ledger &ledger)
{
    for (const uint32_t index : unsettled) {
        Edge &edge = edges[index];
        const Cost &cost = costs[edge.number];
        ledger.add(cost.path, edge.runs, edge.runs * edge.cycles);
        add_to(ledger.slots, cost.slots, edge.runs);
        edge.runs = 0;
    }
    unsettled.clear();
}

} // namespace opgain
