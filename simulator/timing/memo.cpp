#include "timing/memo.hpp"

#include <algorithm>
#include <cstddef>

namespace opgain {
namespace {

bool uses_asked_lines(const Path &path)
{
    const auto is_foreseen = [](const Miss &miss) { return miss.foreseen != 0; };
    return path.wrong_path != nullptr || std::ranges::any_of(path.fetch_misses, is_foreseen) ||
           std::ranges::any_of(path.data_misses, is_foreseen);
}

} // namespace

void Memo::clear()
{
    edges.assign(1, {});
    details.assign(1, {});
    further_guards.clear();
    later_edges = {};
    variants = {};
    requests.assign(1, {});
    askings.clear();
    notes.clear();
    divisions.clear();
    shares.clear();
    bus_waits.clear();
    bus_wait_index = {};
    states = {};
    last = START;
}

size_t Memo::bytes() const
{
    return edges.size() * (sizeof(Edge) + sizeof(Details)) +
           further_guards.size() * sizeof(FurtherGuard) + later_edges.bytes() + variants.bytes() +
           requests.size() * sizeof(BusRequests) + bus_waits.size() * sizeof(BusWait) +
           bus_wait_index.bytes() + notes.size() * sizeof(LoadNote) +
           askings.size() * sizeof(Asking) + states.bytes() + divisions.size() * sizeof(Division) +
           shares.size() * sizeof(uint32_t);
}

Memo::State Memo::save()
{
    pipeline.save(writer);
    return state_in_pipeline = states.add(writer.finish(), pipeline.memory_is_busy());
}

void Memo::restore(State state)
{
    if (std::exchange(state_in_pipeline, state) != state) {
        SnapshotReader reader = states.read(state);
        pipeline.restore(reader);
    }
}

void Memo::take_over()
{
    last = START;
    edges[START] = {.next_state = save()};
}

std::span<const Memo::FurtherGuard> Memo::further_guards_of(uint32_t edge) const
{
    return std::span(further_guards).subspan(details[edge].first_guard, details[edge].guard_count);
}

bool Memo::further_guards_hold(uint32_t edge, Distances distances) const
{
    bool all = true;
    for (const auto &[guard, first, to_fills] : further_guards_of(edge))
        all &=
            to_fills ? guard.holds(distances.fills + first) : guard.holds(distances.stores + first);
    return all;
}

inline const Memo::Asking *Memo::asking_of(uint32_t edge) const
{
    return askings.empty() || details[edge].asking == 0 ? nullptr
                                                        : &askings[details[edge].asking - 1];
}

inline bool Memo::holds(uint32_t edge, Distances distances) const
{
    if (const Asking *asking = asking_of(edge);
        asking != nullptr && asking->before != pipeline.asked_lines())
        return false;
    const Edge &it = edges[edge];
    return it.stores.holds(distances.stores) && it.fills.holds(distances.fills) &&
           (it.has_further_guards == 0 || further_guards_hold(edge, distances));
}

uint64_t Memo::hash_of_observed(uint32_t edge, Distances distances) const
{
    uint64_t hash = mix(mix(0, edge), edges[edge].stores.observe(distances.stores));
    hash = mix(hash, edges[edge].fills.observe(distances.fills));
    if (edges[edge].has_further_guards != 0)
        for (const auto &[guard, first, to_fills] : further_guards_of(edge))
            hash = mix(hash, to_fills ? guard.observe(distances.fills + first)
                                      : guard.observe(distances.stores + first));
    if (asking_of(edge) != nullptr) {
        const AskedLines lines = pipeline.asked_lines();
        hash = mix(mix(hash, lines.code), lines.data);
    }
    return mix(hash, 0);
}

// Returns whether guards can express all that the pipeline looked at.
bool Memo::set_guards(Edge &edge, Details &detail, Distances distances)
{
    detail.first_guard = further_guards.size();
    const auto guard_for = [&](const Sensitivity &access) -> Guard & {
        const uint32_t first = access.index / Guard::LANES * Guard::LANES;
        if (first == 0)
            return access.to_fill ? edge.fills : edge.stores;
        for (FurtherGuard &further : std::span(further_guards).subspan(detail.first_guard))
            if (further.first == first && further.to_fills == access.to_fill)
                return further.guard;
        return further_guards.emplace_back(FurtherGuard{{}, first, access.to_fill}).guard;
    };
    bool expressed = true;
    for (const Sensitivity &access : sensitivities) {
        guard_for(access).watch(access.index % Guard::LANES,
                                std::min(access.reach, Guard::LONGEST_REACH));
        if (access.reach > Guard::LONGEST_REACH && access.to_fill)
            expressed &= access.read(distances) < Guard::LONGEST_REACH;
    }
    edge.stores.expect(distances.stores);
    edge.fills.expect(distances.fills);
    for (auto &[guard, first, to_fills] : std::span(further_guards).subspan(detail.first_guard))
        to_fills ? guard.expect(distances.fills + first) : guard.expect(distances.stores + first);
    detail.guard_count = further_guards.size() - detail.first_guard;
    edge.has_further_guards = detail.guard_count != 0 ? 1 : 0;
    edge.has_more_than_stores = detail.guard_count != 0 || edge.fills.watches_any() ? 1 : 0;
    return expressed;
}

// Appends an edge, and returns whether it may be used again.
bool Memo::learn(State from, const Trace &trace, const Step &step)
{
    Edge &edge = edges.emplace_back();
    Details &detail = details.emplace_back();
    restore(from);
    const Distances distances = trace.distances_of(step);
    Slots slots{};
    sensitivities.clear();
    if (uses_asked_lines(trace.path_of(step))) {
        askings.push_back({.before = pipeline.asked_lines()});
        detail.asking = askings.size();
    }
    if (divider != nullptr)
        divider->begin(trace.path_of(step));
    edge.cycles = pipeline.run(trace.path_of(step), distances, slots, {divider, &sensitivities});
    if (divider != nullptr) {
        const std::span<const uint32_t> own = divider->divide(edge.cycles);
        divisions.resize(edges.size());
        divisions.back() = {trace.path_of(step).code->serial, static_cast<uint32_t>(shares.size()),
                            static_cast<uint32_t>(own.size())};
        shares.insert(shares.end(), own.begin(), own.end());
    }
    edge.path = step.path;
    if (detail.asking != 0)
        askings.back().after = pipeline.asked_lines();
    if (trace.path_of(step).events.ends_on_bus && pipeline.bus_requests().count != 0) {
        detail.requests = requests.size();
        requests.push_back(pipeline.bus_requests());
    }
    if (const std::span<const LoadNote> own = pipeline.load_notes(); !own.empty()) {
        detail.first_note = notes.size();
        detail.note_count = own.size();
        notes.insert(notes.end(), own.begin(), own.end());
    }
    edge.next_state = save();
    std::ranges::copy(slots, detail.slots.begin());
    return set_guards(edge, detail, distances);
}

// Finds or learns the step's edge. One that may not be used again gives START.
inline uint32_t Memo::find(State from, const Trace &trace, const Step &step)
{
    const uint32_t fresh = edges.size();
    const uint64_t first = states.note(from);
    // Of one path, no two states share the upper half of this.
    const uint64_t key = uint64_t{from * 0x9e3779b9U + step.path * 0x85ebca6bU} << 32;
    uint32_t edge = HashIndex::NONE;
    if (first != 0)
        edge = first >> 32 == step.path ? static_cast<uint32_t>(first)
                                        : later_edges.find(key, [&](uint32_t known) {
                                              return edges[known].path == step.path;
                                          });
    if (edge == HashIndex::NONE) {
        if (!learn(from, trace, step))
            return START;
        if (first == 0)
            states.note(from) = uint64_t{step.path} << 32 | fresh;
        else
            later_edges.add(key, fresh);
        return fresh;
    }
    const Distances distances = trace.distances_of(step);
    while (!holds(edge, distances)) {
        const uint32_t failed = edge;
        const uint64_t hash = hash_of_observed(failed, distances);
        edge = variants.find(hash, [&](uint32_t known) { return details[known].varies == failed; });
        if (edge == HashIndex::NONE) {
            if (!learn(from, trace, step))
                return START;
            details[fresh].varies = failed;
            variants.add(hash, fresh);
            return fresh;
        }
    }
    return edge;
}

// For when the link leads elsewhere.
[[gnu::noinline]] uint32_t Memo::follow(uint32_t previous, const Trace &trace, const Step &step)
{
    const uint32_t edge = find(edges[previous].next_state, trace, step);
    if (edge == START)
        return edges.size() - 1;
    if (const Asking *asking = asking_of(edge))
        pipeline.set_asked_lines(asking->after);
    else
        edges[previous].links[step.path % PATH_LANES] = edge * sizeof(Edge);
    return edge;
}

Cycle Memo::run(const Trace &trace)
{
    const Distances all = trace.distances;
    Cycle cycles = 0;
    auto *first = reinterpret_cast<std::byte *>(edges.data());
    size_t offset = last * sizeof(Edge);
    for (const Step &step : trace.steps) {
        const size_t previous = offset;
        const std::byte *links =
            first + offsetof(Edge, links) + step.path % PATH_LANES * sizeof(uint32_t);
        asm("" : "+r"(links)); // or the compiler adds the offset first, which the load then awaits
        offset = *reinterpret_cast<const uint32_t *>(links + previous);
        auto *edge = reinterpret_cast<Edge *>(first + offset);
        if (edge->path != step.path || !edge->stores.holds(all.stores + step.stores) ||
            (edge->has_more_than_stores != 0 &&
             (!edge->fills.holds(all.fills + step.fills) ||
              (edge->has_further_guards != 0 &&
               !further_guards_hold(offset / sizeof(Edge), trace.distances_of(step))))))
            [[unlikely]] {
            offset = follow(previous / sizeof(Edge), trace, step) * sizeof(Edge);
            first = reinterpret_cast<std::byte *>(edges.data());
            edge = reinterpret_cast<Edge *>(first + offset);
        }
        if (edge->runs++ == 0) [[unlikely]]
            unsettled.push_back(offset / sizeof(Edge));
        cycles += edge->cycles;
    }
    last = offset / sizeof(Edge);
    return cycles;
}

Cycle Memo::await_bus(std::span<const MicroOp> ops, const BusDelays &delays)
{
    uint64_t hash = mix(0, last);
    for (const uint32_t delay : std::span(delays.each).first(bus_requests().count))
        hash = mix(hash, delay);
    const uint32_t found = bus_wait_index.find_or_add(hash, bus_waits.size(), [&](uint32_t known) {
        return bus_waits[known].after == last && bus_waits[known].delays == delays;
    });
    if (found == bus_waits.size()) {
        bus_waits.push_back({last, static_cast<uint32_t>(edges.size()), delays});
        restore(edges[last].next_state);
        details.emplace_back();
        Edge &edge = edges.emplace_back();
        edge.cycles = pipeline.await_bus(ops, delays);
        edge.next_state = save();
    }
    last = bus_waits[found].edge;
    return edges[last].cycles;
}

void Memo::settle(Ledger &ledger)
{
    for (const uint32_t number : unsettled) {
        Edge &edge = edges[number];
        const uint64_t runs = std::exchange(edge.runs, 0);
        ledger.add(number_of(edge.path), runs, runs * edge.cycles);
        const Details &detail = details[number];
        add_to(ledger.slots, detail.slots, runs);
        ledger.add(std::span(notes).subspan(detail.first_note, detail.note_count), runs);
        if (number < divisions.size()) {
            const auto [serial, first, count] = divisions[number];
            ledger.share(serial, std::span(shares).subspan(first, count), runs);
        }
    }
    unsettled.clear();
}

} // namespace opgain
