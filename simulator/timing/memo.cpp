#include "timing/memo.hpp"

#include <algorithm>
#include <cstddef>

namespace opgain {
namespace {

// Any program may learn so many edges before it must show that they pay.
constexpr uint64_t MISSES_PER_JUDGEMENT = 1 << 16;
// Scouts pay if one step in so many needs an edge that is not recent.
constexpr size_t STEPS_PER_RECALL = 10;

bool uses_asked_lines(const Path &path)
{
    const auto is_foreseen = [](const Miss &miss) { return miss.foreseen != 0; };
    return path.wrong_path != nullptr || std::ranges::any_of(path.fetch_misses, is_foreseen) ||
           std::ranges::any_of(path.data_misses, is_foreseen);
}

// Keeps the compiler from rearranging the sums that the value is part of.
template <class Value> Value opaque(Value value)
{
    asm("" : "+r"(value));
    return value;
}

} // namespace

void Memo::clear()
{
    known = {};
    last_effect = Effects::NOTHING;
}

size_t Memo::bytes() const
{
    return known.states.bytes() + known.edges.bytes() + known.effects.bytes() +
           known.variants.size() * sizeof(Variant) + known.variant_index.bytes() +
           known.bus_waits.size() * sizeof(BusWait) + known.bus_wait_index.bytes();
}

uint64_t Memo::take_loss()
{
    if (known.misses - known.judged_misses < MISSES_PER_JUDGEMENT)
        return 0;
    // Any memo learns most at first, so it is too soon to prefer host code.
    const uint64_t each = known.judged_misses == 0 ? COST_OF_A_MISS : cost_of_a_miss;
    const uint64_t cost = each * (known.misses - std::exchange(known.judged_misses, known.misses));
    return cost - std::min(cost, known.steps - std::exchange(known.judged_steps, known.steps));
}

// Its first number can be had without restoring it.
std::span<const SnapshotByte> Memo::snapshot()
{
    writer.put(pipeline.memory_is_busy() ? 1 : 0);
    pipeline.save(writer);
    return writer.finish();
}

State Memo::save()
{
    const std::span<const SnapshotByte> bytes = snapshot();
    return state_in_pipeline = known.states.add(bytes, known.states.hash_of(bytes), [](State) {});
}

void Memo::restore(State wanted)
{
    if (std::exchange(state_in_pipeline, wanted) != wanted) {
        SnapshotReader reader = known.states.read(wanted);
        reader.get();
        pipeline.restore(reader);
    }
}

void Memo::take_over()
{
    state = save();
    last_effect = Effects::NOTHING;
}

// Completes the edge, and returns whether it may be used again. The order of its work lets the
// host fetch several lines at a time.
bool Memo::learn(Edge &edge, const Trace &trace, const Step &step)
{
    const Path &path = trace.path_of(step);
    const PathId next_path = &step == &trace.steps.back() ? step.path : (&step + 1)->path;
    const auto expect = [&](State next) { known.edges.prefetch(next, next_path); };
    expect(known.states.next_fresh());
    known.misses++;
    restore(edge.from);

    Lesson lesson{step.path, trace.distances_of(step)};
    const AskedLines asked_before = pipeline.asked_lines();
    sensitivities.clear();
    if (divider != nullptr)
        divider->begin(path);
    lesson.cycles = pipeline.run(path, lesson.distances, lesson.slots, {divider, &sensitivities});
    const std::span<const SnapshotByte> bytes = snapshot();
    const uint64_t hash = known.states.hash_of(bytes);

    lesson.sensitivities = sensitivities;
    lesson.notes = pipeline.load_notes();
    if (divider != nullptr) {
        lesson.serial = path.code->serial;
        lesson.shares = divider->divide(lesson.cycles);
    }
    if (path.events.ends_on_bus && pipeline.bus_requests().count != 0)
        lesson.requests = &pipeline.bus_requests();
    const Asking asking{asked_before, pipeline.asked_lines()};
    if (uses_asked_lines(path))
        lesson.asking = &asking;
    edge.effect = known.effects.add(lesson);
    edge.to = state_in_pipeline = known.states.add(bytes, hash, expect);
    known.scouts.suggest(step.path, edge.to);
    return Effects::can_guard(lesson);
}

// Each variant whose guards fail leads to the next by what they have observed.
Edge Memo::find_variant(Edge &failed, const Trace &trace, const Step &step)
{
    const Distances distances = trace.distances_of(step);
    const AskedLines lines = pipeline.asked_lines();
    const uint64_t first_hash = mix(mix(0, uint64_t{failed.from} << 32 | step.path), 0);
    const auto find = [&](uint64_t hash, uint32_t parent) {
        return known.variant_index.find(hash, [&](uint32_t number) {
            const Variant &variant = known.variants[number];
            return variant.parent == parent && variant.edge.is(failed.from, step.path);
        });
    };
    const auto add = [&](uint64_t hash, uint32_t parent, const Edge &edge) -> uint32_t {
        known.variant_index.add(hash, known.variants.size());
        known.variants.push_back({edge, parent});
        return known.variants.size() - 1;
    };

    uint32_t number = find(first_hash, HashIndex::NONE);
    if (number == HashIndex::NONE)
        number = add(first_hash, HashIndex::NONE, failed);
    for (;;) {
        Edge edge = known.variants[number].edge;
        if (known.effects.holds(edge.effect, distances, lines))
            return failed = edge;
        const uint32_t parent = number;
        const uint64_t hash =
            known.effects.mix_observed(mix(0, parent), edge.effect, distances, lines);
        number = find(hash, parent);
        if (number == HashIndex::NONE) {
            if (learn(edge, trace, step)) {
                add(hash, parent, edge);
                failed = edge;
            }
            return edge;
        }
    }
}

inline Edge Memo::follow(State from, const Trace &trace, const Step &step)
{
    Edge *found = known.edges.find(from, step.path);
    if (found == nullptr) {
        Edge edge{from, step.path};
        if (learn(edge, trace, step))
            known.edges.add(edge);
        return edge;
    }
    const Effect &effect = known.effects.at(found->effect);
    if (effect.holds_plainly(trace.distances, step))
        return *found;
    const bool holds =
        known.effects.holds(found->effect, trace.distances_of(step), pipeline.asked_lines());
    const Edge edge = holds ? *found : find_variant(*found, trace, step);
    if (const Asking *asking = known.effects.asking_of(edge.effect))
        pipeline.set_asked_lines(asking->after);
    return edge;
}

// Takes steps as long as their edges are recent and plainly hold, and returns the first that is
// left. It calls nothing, so all that it needs stays in registers, and one load is all that lies
// between two steps.
[[gnu::noinline]] const Step *Memo::run_usual(const Step *step, const Step *end, Distances all,
                                              Cycle &cycles)
{
    const EdgeTable::Recent edges = known.edges.recent();
    const Effects::View effects = known.effects.view();
    State at = state;
    size_t low_bits = static_cast<uint16_t>(at);
    Cycle sum = 0;
    for (; step != end; step++) {
        std::byte *row = opaque(edges.row_of(step->path));
        const Edge &edge = EdgeTable::Recent::in(row, low_bits);
        Effect &effect = effects.at(edge.effect);
        if (__builtin_expect(!edge.is(at, step->path), 0) ||
            __builtin_expect(!effect.holds_plainly(all, *step), 0) ||
            __builtin_expect(effect.runs == 0, 0))
            break;
        uint16_t next_bits = 0;
        std::memcpy(&next_bits, opaque(row + offsetof(Edge, to)) + low_bits, sizeof next_bits);
        low_bits = next_bits;
        at = edge.to;
        effect.runs++;
        sum += effect.cycles;
    }
    state = at;
    cycles += sum;
    return step;
}

Cycle Memo::run(const Trace &trace)
{
    if (known.edges.take_recalled() * STEPS_PER_RECALL > trace.steps.size() &&
        !known.edges.all_fit_host_cache())
        known.scouts.run_ahead(trace, state, known.edges, known.states, known.effects);

    known.steps += trace.steps.size();
    Cycle cycles = 0;
    const Step *end = trace.steps.data() + trace.steps.size();
    for (const Step *step = trace.steps.data(); step != end; step++) {
        step = run_usual(step, end - 1, trace.distances, cycles); // the last must leave its effect
        const Edge edge = follow(state, trace, *step);
        state = edge.to;
        last_effect = edge.effect;
        cycles += known.effects.count_run(edge.effect);
    }
    return cycles;
}

Cycle Memo::await_bus(uint32_t path, std::span<const MicroOp> ops, const BusDelays &delays)
{
    uint64_t hash = mix(0, uint64_t{state} << 32 | path);
    for (const uint32_t delay : std::span(delays.each).first(bus_requests().count))
        hash = mix(hash, delay);
    std::vector<BusWait> &waits = known.bus_waits;
    const uint32_t found =
        known.bus_wait_index.find_or_add(hash, waits.size(), [&](uint32_t other) {
            return waits[other].from == state && waits[other].path == path &&
                   waits[other].delays == delays;
        });
    if (found == waits.size()) {
        known.misses++;
        restore(state);
        const uint32_t cycles = pipeline.await_bus(ops, delays);
        waits.push_back({state, path, delays, save(), cycles});
    }
    state = waits[found].to;
    last_effect = Effects::NOTHING;
    return waits[found].cycles;
}

} // namespace opgain
