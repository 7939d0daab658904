#include "timing/window_pipeline.hpp"

#include "timing/host_run.hpp"

namespace opgain {
namespace {

// A load this few stores after one to its word could have passed it, on a wrong path or with
// slightly other timing.
constexpr uint32_t NEAR = 16;

} // namespace

WindowPipeline::WindowPipeline(const Machine &machine, MicroOpCache &micro_ops, Pace pace)
    : Pipeline(machine, micro_ops), run_leanly(pace == Pace::Fast ? choose_lean_run() : nullptr),
      lean_plans(core, micro_ops), window(core.window), lsq(core.lsq), store_queue(core.lsq),
      store_values(recent_stores())
{
    if (core.skid_buffers)
        skid_buffers.emplace(core.width);
    if (core.disambiguation == Disambiguation::StoreSets)
        store_sets.emplace(recent_stores());
    if (run_leanly != nullptr && HostRun::suits(machine))
        host_run = std::make_unique<HostRun>(*this);
    forget_the_past();
}

WindowPipeline::~WindowPipeline() = default;

StepsTaken WindowPipeline::run_hot(const Trace &trace, Slots &slots)
{
    return host_run ? host_run->run(trace, slots) : StepsTaken{};
}

size_t WindowPipeline::host_code_size() const
{
    return host_run ? host_run->bytes() : 0;
}

void WindowPipeline::forget_paths()
{
    if (host_run)
        host_run->forget_paths();
}

// The window has room for it at `room`, and its queue at `entry`.
inline void WindowPipeline::enter(const MicroOp &op, Passage &at, Cycle room, Cycle entry)
{
    Cycle earliest = std::max({dispatch_gate, room, entry});
    if (skid_buffers && at.takes_slot)
        earliest = std::max(earliest, skid_buffers->approach(at.fetched + core.front_end, room));
    dispatch_from(earliest, op, at);
    if (skid_buffers) {
        skid_buffers->passed(at.dispatched);
        at.left_queue = skid_buffers->left_queue() - (core.front_end - 1);
    }
}

inline void WindowPipeline::enter_queue(const MicroOp &op, Passage &at)
{
    const Cycle room = !op.is_access() || core.window_holds_all ? window.oldest() : 0;
    const Cycle entry = has_store_entry(op)   ? store_queue.oldest()
                        : has_queue_entry(op) ? lsq.oldest()
                                              : 0;
    // An entry that outlasts all retirements so far by more than a hit has waited for a line, or
    // for a device.
    if (entry > retire.cycle + 2 * core.retire_delay + core.units[MEM].latency &&
        entry > std::max(dispatch.cycle, at.fetched + core.front_end))
        at.dispatch_cause = entry <= device_writes_end ? DEVICE : MEMORY;
    enter(op, at, room, entry);
}

// A load that passes a store to its word is found out by the store, and fetched again.
Cycle WindowPipeline::pass_stores(StoreSets &sets, const MicroOp &load, const Passage &at,
                                  PathAccesses &accesses)
{
    Cycle ready = at.ready;
    const Cycle issued = reservations.first_with_room(ready, demands[MEM]);
    const uint32_t reach = store_values.reach(issued);
    for (unsigned word = 0; word < load.words; word++) {
        const uint32_t distance = accesses.store_distance(word, reach);
        if (const Cycle stored = store_values.ago(distance); stored > issued) {
            sets.violated(at.address, distance);
            const Cycle fetched = stored + 1 + 2 * core.retire_delay + core.branch_penalty;
            dispatch_gate = std::max(dispatch_gate, fetched + core.front_end);
            ready = dispatch_gate + 1;
        }
    }
    return ready;
}

inline Cycle WindowPipeline::wait_for_stores(const MicroOp &load, const Passage &at,
                                             PathAccesses &accesses)
{
    Cycle ready = std::max(at.ready, load_gate);
    if (is_prefetch(load))
        return ready;
    const uint32_t reach = accesses.is_watched() ? store_values.reach(ready) : NO_RECENT_STORE;
    for (unsigned word = 0; word < load.words; word++)
        ready = std::max(ready, store_values.ago(accesses.store_distance(word, reach)));
    return wait_for_parts(load, ready, accesses);
}

inline void WindowPipeline::load_from_cache(const MicroOp &load, Passage &at,
                                            PathAccesses &accesses)
{
    issue(load, at, demands[MEM]);
    at.memory_wait = access_cache(load, at.issued, !is_prefetch(load), accesses) - at.issued;
    at.completed = at.issued + at.memory_wait + core.units[MEM].latency;
}

// Also notes what its set, or the lack of one, has done for it.
inline void WindowPipeline::load_by_sets(StoreSets &sets, const MicroOp &load, Passage &at,
                                         PathAccesses &accesses)
{
    LoadRecord record;
    const Cycle unhindered = at.ready;
    at.ready = std::max(unhindered, sets.gate(at.address));
    record.waited = at.ready - unhindered;
    const Cycle passed = pass_stores(sets, load, at, accesses);
    record.violations = passed != at.ready ? 1 : 0;
    at.ready = wait_for_parts(load, passed, accesses);
    load_from_cache(load, at, accesses);

    const auto held_up_by = [&](Cycle completed, Cycle wait) {
        return std::min(wait, std::max(completed + core.retire_delay, retire.cycle) - retire.cycle);
    };
    if (record.waited != 0) {
        const uint32_t distance = accesses.store_distance(0, store_values.reach(unhindered));
        record.prevented =
            record.violations == 0 && store_values.ago(distance) > unhindered ? 1 : 0;
        record.held_up = held_up_by(at.completed, record.waited);
    } else if (has_lines_in_flight() && !sets.knows(at.address)) {
        // Only in data too large for the cache do a load and a store meet so seldom.
        record.near_misses = accesses.store_distance(0, NEAR) < NEAR ? 1 : 0;
        if (const Cycle last_store = store_values.ago(0); last_store >= at.issued) {
            const Cycle wait = last_store + 1 - at.issued;
            record.would_hold_up = at.memory_wait == 0 ? 0 : held_up_by(at.completed + wait, wait);
        }
    }
    if (record != LoadRecord{})
        notes.push_back({at.address, record});
}

inline void WindowPipeline::note_store(const MicroOp &store, const Passage &at, Cycle operands)
{
    if (core.disambiguation == Disambiguation::Conservative)
        load_gate = std::max(load_gate, ready_time(store.address));
    if (store_sets)
        store_sets->stored(at.address, store.words, at.issued + 1);
    // Its queue cannot have the value before its dispatch, and a snapshot forgets earlier times.
    const Cycle value = std::max(operands, at.dispatched) + core.retire_delay;
    for (unsigned word = 0; word < store.words; word++)
        store_values.push(store_sets ? at.issued : value);
}

// Its first try only finds that the address is a device's. Once it is the oldest instruction, and
// every store has been written, the retire stage has it issued again.
void WindowPipeline::read_device(const MicroOp &load, Passage &at)
{
    const Cycle news = 1 + core.retire_delay; // to the retire stage, or from it
    issue(load, at, demands[MEM]);
    const Cycle written = queue_of_stores().latest();
    const Cycle oldest = std::max({at.issued + 1 + news, retire.cycle + 1,
                                   written - std::min<Cycle>(written, core.retire_delay)});
    at.ready = oldest + news;
    issue(load, at, demands[MEM]);
    request_bus(load, at.issued + 1, 2 * news + 2);
    at.completed = at.issued + 2;
}

inline void WindowPipeline::compute(const MicroOp &op, Passage &at, Slots &slots)
{
    if (at.is_clocked && op.keeps_state && !core.in_order) // it waits until it is the oldest
        at.ready = std::max(at.ready, retire.cycle);
    if (count_extension_wait(op, at, slots)) // it also ends its group in dispatch
        slots[EXTENSION_WAIT] += core.width - dispatch.used;
    issue(op, at, demands[op.unit]);
    at.completed = at.issued + latency_of(op, at);
}

inline void WindowPipeline::execute(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                    Slots &slots)
{
    const Cycle operands = ready_time(op);
    at.ready = std::max({operands, at.dispatched + 1, issue_gate});
    const bool may_violate =
        store_sets && op.role == MicroOp::Load && !at.on_bus && !is_prefetch(op);
    if (store_sets && !may_violate)
        at.ready = std::max(at.ready, store_sets->gate(at.address));
    if (may_violate) {
        load_by_sets(*store_sets, op, at, accesses);
    } else if (at.on_bus && !core.queues_device_accesses) {
        access_device(at);
    } else if (at.on_bus && op.role == MicroOp::Load) {
        read_device(op, at);
    } else if (has_store_entry(op)) {
        issue(op, at, demands[MEM]);
        at.completed = at.issued + 1;
    } else if (op.role == MicroOp::Store) {
        issue(op, at, SLOT_ALONE);
        at.completed = at.issued;
    } else if (op.role == MicroOp::Load) {
        at.ready = wait_for_stores(op, at, accesses);
        load_from_cache(op, at, accesses);
    } else {
        compute(op, at, slots);
    }
    all_complete = std::max(all_complete, at.completed);
    hand_on_results(op, at, at.completed);

    if (op.role == MicroOp::Store)
        note_store(op, at, operands);
    else if (store_sets && op.failed_role == MicroOp::Store) // its set waits for it all the same
        store_sets->stored(at.address, 0, at.issued + 1);
    else if (core.in_order && op.role != MicroOp::Load)
        dispatch_gate = operands;
}

// With no queue of its own, a store needs a memory unit to retire, and the start of any fill.
inline void WindowPipeline::write_on_retiring(const MicroOp &store, PathAccesses &accesses,
                                              Slots &slots)
{
    const auto wait_until = [&](Cycle cycle, Cause cause) {
        if (cycle > retire.cycle) {
            slots[cause] += (cycle - retire.cycle) * core.width - retire.used;
            retire = {cycle, 0};
        }
    };
    const Reservations::Demand &load = demands[MEM];
    wait_until(reservations.book(retire.cycle, {load.later_cycles, load.later_cycles, load.cycles}),
               UNIT);
    wait_until(access_cache(store, retire.cycle, false, accesses), MEMORY);
}

// Returns when the stages before hear of it.
inline Cycle WindowPipeline::take_retire_slot(Passage &at, Slots &slots)
{
    at.retired = retire.cycle;
    retire.used++;
    slots[BASE_SLOTS]++;
    return at.retired + core.retire_delay;
}

// Retires it, and frees what it held.
inline void WindowPipeline::leave(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                  Slots &slots)
{
    wait_to_retire(at.completed + 1 + core.retire_delay, at, slots);
    if (op.role == MicroOp::Store && !at.on_bus && !has_store_entry(op))
        write_on_retiring(op, accesses, slots);
    const Cycle known = take_retire_slot(at, slots);

    // News of a queue's free entry goes by way of the queue.
    if (op.role == MicroOp::Store && is_queued_for_bus(at)) { // it stays until it is answered
        request_bus(op, known + 1, 0);
        queue_of_stores().push(device_writes_end = known + 2 + core.retire_delay);
        offer_words(op, 0, 0);
    } else if (op.failed_role != MicroOp::Compute) {
        if (has_store_entry(op))
            store_queue.push(known + 1 + core.retire_delay);
        else if (has_queue_entry(op))
            lsq.push(known + core.retire_delay);
    } else if (has_store_entry(op)) { // it stays until it is in the cache
        const Cycle served = at.on_bus ? known : access_cache(op, known, true, accesses);
        store_queue.push(served + core.units[MEM].latency + core.retire_delay);
        offer_words(op, known + 1, known + 2);
    } else if (op.is_access()) {
        lsq.push(known + core.retire_delay);
        if (op.role == MicroOp::Store)
            offer_words(op, at.retired, at.retired);
    }
    if (!op.is_access() || core.window_holds_all)
        window.push(known);
}

inline void WindowPipeline::pass_computation(const MicroOp &op, Passage &at, Slots &slots)
{
    enter(op, at, window.oldest(), 0);
    const Cycle operands = ready_time(op);
    at.ready = std::max({operands, at.dispatched + 1, issue_gate});
    compute(op, at, slots);
    all_complete = std::max(all_complete, at.completed);
    hand_on_results(op, at, at.completed);
    if (core.in_order)
        dispatch_gate = operands;
    wait_to_retire(at.completed + 1 + core.retire_delay, at, slots);
    window.push(take_retire_slot(at, slots));
}

inline void WindowPipeline::pass_access(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                        Slots &slots)
{
    enter_queue(op, at);
    execute(op, at, accesses, slots);
    leave(op, at, accesses, slots);
}

Cycle WindowPipeline::run_by_all_rules(const Path &path, Distances distances, Slots &slots,
                                       Probes probes)
{
    notes.clear();
    const Cycle cycles =
        run_path(path, distances, slots, probes,
                 [&](const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &charged) {
                     if (op.unit == MEM)
                         pass_access(op, at, accesses, charged);
                     else
                         pass_computation(op, at, charged);
                 });
    if (skid_buffers && path.events.flow >= Flow::Misfetched)
        skid_buffers->flush();
    forget_the_past();
    return cycles;
}

// A read holds up retirement, and a write only its entry. All else goes on.
Cycle WindowPipeline::await_bus(std::span<const MicroOp> ops, const BusDelays &delays)
{
    const Cycle floor = earliest_dispatch();
    const auto queue_of = [&](const MicroOp &op) {
        return !op.is_access() ? nullptr : has_store_entry(op) ? &store_queue : &lsq;
    };
    const auto in_window = [&](const MicroOp &op) {
        return !op.is_access() || core.window_holds_all;
    };
    postpone_results(ops, delays);
    unsigned access = 0;
    Cycle late = 0;
    for (std::span<const MicroOp> rest = ops; !rest.empty();) {
        const MicroOp &op = rest.front();
        rest = rest.subspan(1);
        if (History *queue = queue_of(op)) {
            const Cycle delay = delays.each[access++];
            const uint32_t age = std::ranges::count(rest, queue, queue_of);
            queue->postpone(age, floor, delay);
            if (op.role == MicroOp::Load)
                late = delay;
            else
                device_writes_end = queue->ago(age);
        }
        if (in_window(op))
            window.postpone(std::ranges::count_if(rest, in_window), floor, late);
    }
    retire.cycle += late;
    // Loads that ran ahead of the read may have missed what DMA wrote, so all is fetched again.
    if (delays.memory_was_written && late != 0) {
        front_end.restart_after(retire.cycle + 2 * core.retire_delay + core.branch_penalty - 1);
        if (skid_buffers)
            skid_buffers->flush();
        forget_the_past();
    }
    return late;
}

void WindowPipeline::forget_load(uint32_t address)
{
    if (store_sets)
        store_sets->forget(address);
}

void WindowPipeline::forget_the_past()
{
    if (skid_buffers)
        skid_buffers->forget_before(front_end.cycle() + core.front_end);
    if (store_sets)
        store_sets->forget_before(earliest_dispatch());
}

void WindowPipeline::drain_own()
{
    store_queue.clear();
    if (core.queues_device_accesses)
        lsq.clear();
    device_writes_end = 0;
    if (skid_buffers)
        skid_buffers->flush();
    forget_the_past();
}

void WindowPipeline::save_own(SnapshotWriter &writer, Cycle floor) const
{
    writer.put_after(floor, dispatch_gate);
    if (core.queues_device_accesses)
        writer.put_after(floor, device_writes_end);
    for (const History *history : {&window, &lsq, &store_queue, &store_values})
        history->save(writer, floor);
    if (skid_buffers)
        skid_buffers->save(writer, front_end.cycle() + core.front_end);
    if (store_sets)
        store_sets->save(writer, floor, store_values.reach(floor));
}

void WindowPipeline::restore_own(SnapshotReader &reader, Cycle floor)
{
    dispatch_gate = floor + reader.get();
    device_writes_end = core.queues_device_accesses ? floor + reader.get() : 0;
    for (History *history : {&window, &lsq, &store_queue, &store_values})
        history->restore(reader, floor);
    if (skid_buffers)
        skid_buffers->restore(reader, front_end.cycle() + core.front_end);
    if (store_sets)
        store_sets->restore(reader, floor);
}

} // namespace opgain
