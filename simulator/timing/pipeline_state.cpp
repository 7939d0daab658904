// Saves and restores a pipeline's state, for the memo.
#include "timing/pipeline.hpp"

namespace opgain {

// No later micro-operation is dispatched before this cycle, so no time up to it can delay one.
Cycle Pipeline::earliest_dispatch() const
{
    return std::max(dispatch.cycle, front_end.cycle() + core.front_end);
}

void Pipeline::save(std::string &snapshot) const
{
    SnapshotWriter writer(snapshot);
    const Cycle floor = earliest_dispatch();
    const Cycle origin = std::min(front_end.cycle(), retire.cycle);
    front_end.save(writer, origin);
    writer.put(retire.cycle - origin);
    writer.put(retire.used);
    writer.put(floor - origin);
    writer.put(dispatch.cycle == floor ? dispatch.used : 0);
    writer.put(strict_retire.cycle > floor ? strict_retire.used : 0);
    for (const Cycle time :
         {strict_retire.cycle, dispatch_gate, issue_gate, load_gate, all_complete})
        writer.put_after(floor, time);
    for (const History *history : {&window, &lsq, &store_queue, &store_values})
        history->save(writer, floor);
    for (unsigned resource = 0; resource < RESOURCES; resource++) {
        if (available[resource] > floor) {
            writer.put(available[resource] - floor);
            writer.put(resource);
        }
    }
    writer.put(0);
    reservations.save(writer, floor);
}

void Pipeline::restore(std::string_view snapshot)
{
    SnapshotReader reader(snapshot);
    front_end.restore(reader);
    retire.cycle = reader.get();
    retire.used = reader.get();
    const Cycle floor = dispatch.cycle = reader.get();
    dispatch.used = reader.get();
    strict_retire.used = reader.get();
    for (Cycle *time :
         {&strict_retire.cycle, &dispatch_gate, &issue_gate, &load_gate, &all_complete})
        *time = floor + reader.get();
    for (History *history : {&window, &lsq, &store_queue, &store_values})
        history->restore(reader, floor);
    available.fill(0);
    while (const uint64_t wait = reader.get())
        available[reader.get()] = floor + wait;
    reservations.restore(reader, floor);
}

} // namespace opgain
