#include "timing/window_pipeline.hpp"

namespace opgain {

WindowPipeline::WindowPipeline(const Machine &machine, MicroOpCache &micro_ops)
    : Pipeline(machine, micro_ops), window(core.window), lsq(core.lsq), store_queue(core.lsq),
      store_values(recent_stores())
{
    if (core.skid_buffers)
        skid_buffers.emplace(core.width);
    if (core.disambiguation == Disambiguation::StoreSets)
        store_sets.emplace(recent_stores());
    forget_the_past();
}

inline void WindowPipeline::enter(const MicroOp &op, Passage &at)
{
    const Cycle room = !op.is_access() || core.window_holds_all ? window.oldest() : 0;
    const Cycle entry = has_store_entry(op) ? store_queue.oldest()
                        : op.is_access()    ? lsq.oldest()
                                            : 0;
    // An entry that outlasts all retirements so far by more than a hit has waited for a line.
    at.lacked_store_entry = entry > std::max(dispatch.cycle, at.fetched + core.front_end) &&
                            entry > retire.cycle + 2 * core.retire_delay + core.units[MEM].latency;
    Cycle earliest = std::max({dispatch_gate, room, entry});
    if (skid_buffers && at.takes_slot)
        earliest = std::max(earliest, skid_buffers->approach(at.fetched + core.front_end, room));
    dispatch_from(earliest, op, at);
    if (skid_buffers) {
        skid_buffers->passed(at.dispatched);
        at.left_queue = skid_buffers->left_queue() - (core.front_end - 1);
    }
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
    if (store_sets) {
        ready = pass_stores(*store_sets, load, at, accesses);
    } else {
        const uint32_t reach = accesses.is_watched() ? store_values.reach(ready) : NO_RECENT_STORE;
        for (unsigned word = 0; word < load.words; word++)
            ready = std::max(ready, store_values.ago(accesses.store_distance(word, reach)));
    }
    return wait_for_halves(load, ready, accesses);
}

inline void WindowPipeline::note_store(const MicroOp &store, const Passage &at, Cycle operands)
{
    if (core.disambiguation == Disambiguation::Conservative)
        load_gate = std::max(load_gate, ready_time(store.address));
    if (store_sets)
        store_sets->stored(at.address, store.words, at.issued + 1);
    for (unsigned word = 0; word < store.words; word++)
        store_values.push(store_sets ? at.issued : operands + core.retire_delay);
}

inline void WindowPipeline::execute(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                    Slots &slots)
{
    const Cycle operands = ready_time(op);
    at.ready = std::max({operands, at.dispatched + 1, issue_gate});
    if (store_sets && op.is_access())
        at.ready = std::max(at.ready, store_sets->gate(at.address));
    if (at.on_bus) {
        access_device(at);
    } else if (has_store_entry(op)) {
        issue(op, at, demands[MEM]);
        at.completed = at.issued + 1;
    } else if (op.role == MicroOp::Store) {
        issue(op, at, SLOT_ALONE);
        at.completed = at.issued;
    } else if (op.role == MicroOp::Load) {
        at.ready = wait_for_stores(op, at, accesses);
        issue(op, at, demands[op.unit]);
        at.memory_wait = access_cache(op, at.issued, !is_prefetch(op), accesses) - at.issued;
        at.completed = at.issued + at.memory_wait + core.units[op.unit].latency;
    } else {
        if (count_extension_wait(op, at, slots)) // it also ends its group in dispatch
            slots[EXTENSION_WAIT] += core.width - dispatch.used;
        issue(op, at, demands[op.unit]);
        at.completed = at.issued + latency_of(op, at);
    }
    all_complete = std::max(all_complete, at.completed);
    hand_on_results(op, at, at.completed);

    if (op.role == MicroOp::Store)
        note_store(op, at, operands);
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

// Retires it, and frees what it held.
inline void WindowPipeline::leave(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                  Slots &slots)
{
    wait_to_retire(at.completed + 1 + core.retire_delay, at, slots);
    if (op.role == MicroOp::Store && !at.on_bus && !has_store_entry(op))
        write_on_retiring(op, accesses, slots);
    at.retired = retire.cycle;
    retire.used++;
    slots[BASE_SLOTS]++;

    // News of a queue's free entry goes by way of the queue.
    const Cycle known = at.retired + core.retire_delay;
    if (has_store_entry(op)) { // it stays until it is in the cache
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

Cycle WindowPipeline::run(const Path &path, Distances distances, Slots &slots, Probes probes)
{
    const Cycle cycles =
        run_path(path, distances, slots, probes,
                 [&](const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &charged) {
                     enter(op, at);
                     execute(op, at, accesses, charged);
                     leave(op, at, accesses, charged);
                 });
    if (skid_buffers && path.events.flow >= Flow::Misfetched)
        skid_buffers->flush();
    forget_the_past();
    return cycles;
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
    if (skid_buffers)
        skid_buffers->flush();
    forget_the_past();
}

void WindowPipeline::save_own(SnapshotWriter &writer, Cycle floor) const
{
    writer.put_after(floor, dispatch_gate);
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
    for (History *history : {&window, &lsq, &store_queue, &store_values})
        history->restore(reader, floor);
    if (skid_buffers)
        skid_buffers->restore(reader, front_end.cycle() + core.front_end);
    if (store_sets)
        store_sets->restore(reader, floor);
}

} // namespace opgain
