#include "timing/pipeline.hpp"

#include <bit>

namespace opgain {
namespace {

constexpr Reservations::Demand SLOT_ALONE{Reservations::ISSUE_SLOT};

} // namespace

Pipeline::Pipeline(Core shape, uint32_t icache_line, MicroOpCache &micro_ops)
    : core(std::move(shape)), icache_line_shift(std::countr_zero(icache_line)),
      micro_ops(micro_ops), front_end(core), retire{0, core.width}, window(core.window),
      lsq(core.lsq), store_queue(core.lsq),
      store_values(std::min<uint32_t>(2 * core.lsq, NO_RECENT_STORE)), reservations(core)
{
    for (unsigned unit = 0; unit < core.units.size(); unit++)
        demands.push_back({Reservations::ISSUE_SLOT + Reservations::one_of(unit),
                           Reservations::one_of(unit), core.units[unit].interval});
}

inline Cycle Pipeline::ready_time(ResourceSet sources) const
{
    Cycle ready = 0;
    for (; sources != 0; sources &= sources - 1)
        ready = std::max(ready, available[std::countr_zero(sources)]);
    return ready;
}

inline History &Pipeline::queue_of(const MicroOp &access)
{
    return core.window_holds_all && access.role == MicroOp::Store ? store_queue : lsq;
}

inline void Pipeline::dispatch_micro_op(const MicroOp &op, const MicroOpEvents &events,
                                        Timeline &time)
{
    Cycle earliest = std::max(time.fetched + core.front_end, dispatch_gate);
    if (op.is_access())
        earliest = std::max(earliest, queue_of(op).oldest());
    if (!op.is_access() || core.window_holds_all)
        earliest = std::max(earliest, window.oldest());
    if (op.role == MicroOp::SystemCall)
        earliest = std::max(earliest, retire.cycle);
    dispatch.wait_for_room(earliest, core.width);
    dispatch.used += events.takes_slot ? 1 : 0;
    time.dispatched = dispatch.cycle;
    reservations.forget_before(dispatch.cycle + 1);
}

inline Cycle Pipeline::wait_for_stores(const MicroOp &load, const MicroOpEvents &events,
                                       Cycle ready, Probes probes) const
{
    const Cycle unhindered = ready = std::max(ready, load_gate);
    for (unsigned slot = events.slot; slot < events.slot + load.words; slot++) {
        ready = std::max(ready, store_values.ago(events.distances[slot]));
        if (probes.sensitivities != nullptr)
            if (const uint32_t reach = store_values.reach(unhindered); reach != 0)
                probes.sensitivities->push_back(
                    {static_cast<uint8_t>(slot), static_cast<StoreDistance>(reach)});
    }
    return ready;
}

inline void Pipeline::execute_micro_op(const MicroOp &op, const MicroOpEvents &events,
                                       Timeline &time, Probes probes)
{
    const Cycle operands = ready_time(op.sources);
    const Cycle latency =
        core.units[op.unit].latency + (events.load_missed ? core.dcache_fill - 1 : 0);
    time.ready = std::max({operands, time.dispatched + 1, issue_gate});
    if (events.on_bus) {
        // The access gets one cycle here. For the rest of it the whole core stands still.
        time.ready = std::max(time.ready, all_complete);
        time.issued = reservations.book(time.ready, SLOT_ALONE);
        issue_gate = time.completed = time.issued + 1;
    } else if (op.role == MicroOp::Store && stores_at_issue()) {
        time.issued = reservations.book(time.ready, demands[MEM]);
        time.completed = time.issued + 1;
    } else if (op.role == MicroOp::Store) {
        time.completed = time.issued = reservations.book(time.ready, SLOT_ALONE);
    } else if (op.role == MicroOp::Load && core.strict_issue) {
        time.issued = reservations.book(time.ready, demands[MEM]);
        time.completed = std::max(time.issued, load_gate) + latency;
    } else {
        if (op.role == MicroOp::Load)
            time.ready = wait_for_stores(op, events, time.ready, probes);
        time.issued = reservations.book(time.ready, demands[op.unit]);
        time.completed = time.issued + latency;
    }
    all_complete = std::max(all_complete, time.completed);

    if (core.strict_issue) {
        dispatch = {time.issued - 1, 0}; // nothing passes it; the issue slots limit the width
    } else if (op.role == MicroOp::Store) {
        if (!core.perfect_disambiguation)
            load_gate = std::max(load_gate, ready_time(op.address));
        for (unsigned word = 0; word < op.words; word++)
            store_values.push(operands + core.retire_delay);
    } else if (core.in_order && op.role != MicroOp::Load) {
        dispatch_gate = operands;
    }
}

// Slots lost while this is the oldest micro-operation go to its delays, in this order.
inline void Pipeline::charge_lost_slots(uint64_t lost, const MicroOpEvents &events,
                                        const Timeline &time, Slots &slots) const
{
    const auto charge = [&](Cause cause, Cycle delay) {
        const uint64_t charged = std::min(lost, delay * core.width);
        slots[cause] += charged;
        lost -= charged;
    };
    const Cycle latency = std::max(time.completed, time.issued + 1) - time.issued - 1;
    charge(MEMORY, events.load_missed ? latency : 0);
    // A stream that a busy unit holds up hides its latencies, so the wait comes first.
    charge(UNIT, time.issued - time.ready);
    charge(DEPENDENCE, events.load_missed ? 0 : latency);
    charge(events.on_bus ? DEVICE : DEPENDENCE, time.ready - time.dispatched - 1);
    charge(DEPENDENCE, time.dispatched - time.fetched - core.front_end);
    charge(FETCH, events.fetch_missed ? core.icache_fill : 0);
    slots[front_end.follows_redirect() ? BRANCH : FETCH] += lost;
}

inline void Pipeline::retire_micro_op(const MicroOp &op, const MicroOpEvents &events,
                                      Timeline &time, Slots &slots)
{
    const Stage before = retire;
    if (core.strict_issue) {
        // It has a slot to spare, to catch up after a stall. The clock keeps to the core's width.
        strict_retire.wait_for_room(time.completed, core.width + 1);
        strict_retire.used++;
    }
    retire.wait_for_room(core.strict_issue ? strict_retire.cycle
                                           : time.completed + 1 + core.retire_delay,
                         core.width);
    const Cycle unhindered = retire.cycle;
    if (op.role == MicroOp::Store && !events.on_bus && !stores_at_issue()) {
        const Reservations::Demand &load = demands[MEM];
        const Reservations::Demand write{load.later_cycles, load.later_cycles, load.cycles};
        retire.wait_for_room(reservations.book(retire.cycle, write), core.width);
    }
    time.retired = core.strict_issue ? strict_retire.cycle : retire.cycle;
    if (retire.cycle != before.cycle) {
        const uint64_t lost = (retire.cycle - before.cycle) * core.width - before.used;
        const uint64_t to_port = std::min(lost, (retire.cycle - unhindered) * core.width);
        slots[UNIT] += to_port;
        if (lost != to_port)
            charge_lost_slots(lost - to_port, events, time, slots);
    }
    retire.used++;
    slots[BASE_SLOTS]++;
}

// Hands on its results, and frees what it held.
inline void Pipeline::release_micro_op(const MicroOp &op, const Timeline &time)
{
    Cycle usable = time.completed;
    if (!core.strict_issue) {
        // News of a queue's free entry goes by way of the queue. A store of its own queue stays
        // until the cache has taken it.
        const bool lingers = op.role == MicroOp::Store && core.window_holds_all;
        if (op.is_access())
            queue_of(op).push(time.retired + 2 * core.retire_delay +
                              (lingers ? core.units[MEM].latency : 0));
        if (!op.is_access() || core.window_holds_all)
            window.push(time.retired + core.retire_delay);
    } else if (op.role == MicroOp::Load) {
        usable = time.retired;
    } else {
        // With no window to wait in, a result stays in its unit until it retires.
        reservations.hold(op.unit, time.completed, time.retired);
        if (op.role == MicroOp::Store)
            load_gate = time.retired;
    }
    for (ResourceSet results = op.results; results != 0; results &= results - 1)
        available[std::countr_zero(results)] = usable;
}

Cycle Pipeline::run(const Path &path, const StoreDistance *distances, Slots &slots, Probes probes)
{
    const Cycle start = retire.cycle;
    const StaticInstruction *first = path.code->instructions.data();
    const StaticInstruction *last = first + path.events.length - 1;
    uint64_t fetch_misses = path.events.fetch_misses;
    unsigned first_slot = 0;
    Timeline branch;

    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        const bool starts_line = it.address >> icache_line_shift << icache_line_shift == it.address;
        fetch_misses >>= starts_line && &it != first ? 1 : 0;
        MicroOpEvents events{
            .fetch_missed = (fetch_misses & 1) != 0, .distances = distances, .slot = first_slot};
        fetch_misses &= ~uint64_t{1};
        Timeline time;
        const std::span<const MicroOp> ops = micro_ops.of(it, serial, executed);
        for (const MicroOp &op : ops) {
            const bool leads = &op == ops.data();
            events.takes_slot = leads || core.fetches_micro_ops;
            events.fetch_missed &= leads;
            events.on_bus = path.events.ends_on_bus && &it == last && op.is_access();
            const unsigned loaded = op.role == MicroOp::Load ? op.words : 0;
            events.load_missed =
                loaded != 0 && (path.events.load_misses >> events.slot & ((1U << loaded) - 1)) != 0;
            if (events.takes_slot)
                time.fetched = front_end.fetch(starts_line && leads, events.fetch_missed);
            dispatch_micro_op(op, events, time);
            execute_micro_op(op, events, time, probes);
            if (probes.watcher == nullptr) {
                retire_micro_op(op, events, time, slots);
            } else {
                Slots charged{};
                retire_micro_op(op, events, time, charged);
                probes.watcher->retired(it, &op - ops.data(), op, time, charged);
                add_to(slots, charged);
            }
            release_micro_op(op, time);
            if (core.fetches_micro_ops || &op == &ops.back())
                front_end.dispatched(dispatch.cycle);
            if (op.writes_pc)
                branch = time;
            events.slot += loaded;
        }
        first_slot += it.words_loaded;
    });
    front_end.steer(path.events.flow, branch);
    return retire.cycle - start;
}

void Pipeline::drain(Slots &slots)
{
    slots[BASE_SLOTS] += core.width - retire.used;
    retire.used = core.width;
    front_end.restart_after(retire.cycle);
}

} // namespace opgain
