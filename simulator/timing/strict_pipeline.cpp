#include "timing/strict_pipeline.hpp"

namespace opgain {

inline void StrictPipeline::execute(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                    Slots &slots)
{
    at.ready = std::max({ready_time(op), at.dispatched + 1, issue_gate});
    if (at.on_bus) {
        access_device(at);
    } else {
        count_extension_wait(op, at, slots);
        issue(op, at, demands[op.unit]);
        Cycle start = at.issued;
        if (op.role == MicroOp::Load) {
            const Cycle asked = std::max(at.issued, load_gate);
            start = access_cache(op, asked, !is_prefetch(op), accesses);
            at.memory_wait = start - asked;
        }
        at.completed = start + (op.role == MicroOp::Store ? 1 : latency_of(op, at));
    }
    all_complete = std::max(all_complete, at.completed);
    // Nothing passes it; the issue slots limit the width.
    dispatch = {at.issued - 1 - (at.on_bus ? 0 : op.port_cycles), 0};
}

Cycle StrictPipeline::room_in_store_buffer(Cycle earliest)
{
    if (waiting_stores.size() >= core.lsq)
        earliest = std::max(earliest, waiting_stores.front());
    waiting_stores.erase(waiting_stores.begin(),
                         std::ranges::upper_bound(waiting_stores, earliest));
    return earliest;
}

inline void StrictPipeline::commit(const MicroOp &op, Passage &at, PathAccesses &accesses,
                                   Slots &slots)
{
    const bool buffered = op.role == MicroOp::Store && !at.on_bus;
    if (buffered && !waiting_stores.empty()) {
        const Cycle earliest = std::max(at.completed, committing.cycle);
        if (const Cycle room = room_in_store_buffer(earliest); room > earliest) {
            at.memory_wait = room - earliest;
            at.completed = room;
        }
    }
    // It has a slot to spare, to catch up after a stall. The clock keeps to the core's width.
    committing.wait_for_room(at.completed, core.width + 1);
    committing.used++;
    at.retired = committing.cycle;
    wait_to_retire(at.retired, at, slots);
    retire.used++;
    slots[BASE_SLOTS]++;

    if (op.role != MicroOp::Load) // with no window to wait in, a result stays in its unit
        reservations.hold(op.unit, at.completed, at.retired);
    if (op.role == MicroOp::Store) {
        load_gate = at.retired;
        const Cycle served = buffered ? access_cache(op, at.retired, true, accesses) : at.retired;
        const Cycle leaves = served + core.units[MEM].latency;
        if (served != at.retired)
            waiting_stores.insert(std::ranges::upper_bound(waiting_stores, leaves), leaves);
        offer_words(op, served);
    }
    hand_on_results(op, at, op.role == MicroOp::Load ? at.retired : at.completed);
}

Cycle StrictPipeline::run(const Path &path, Distances distances, Slots &slots, Probes probes)
{
    return run_path(path, distances, slots, probes,
                    [&](const MicroOp &op, Passage &at, PathAccesses &accesses, Slots &charged) {
                        dispatch_from(0, op, at);
                        execute(op, at, accesses, charged);
                        commit(op, at, accesses, charged);
                    });
}

void StrictPipeline::save_own(SnapshotWriter &writer, Cycle floor) const
{
    writer.put(committing.cycle > floor ? committing.used : 0);
    writer.put_after(floor, committing.cycle);
    for (const Cycle leaves : waiting_stores)
        if (leaves > floor)
            writer.put(leaves - floor);
    writer.put(0);
}

void StrictPipeline::restore_own(SnapshotReader &reader, Cycle floor)
{
    committing.used = reader.get();
    committing.cycle = floor + reader.get();
    waiting_stores.clear();
    while (const uint64_t wait = reader.get())
        waiting_stores.push_back(floor + wait);
}

} // namespace opgain
