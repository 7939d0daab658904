#include "timing/pipeline.hpp"

#include <bit>

namespace opgain {
namespace {

// A store needs a memory unit only when it retires.
constexpr Reservations::Demand STORE_ISSUE{Reservations::ISSUE_SLOT};

bool is_access(const MicroOp &op)
{
    return op.role == MicroOp::Load || op.role == MicroOp::Store;
}

} // namespace

Pipeline::Pipeline(const Core &core, uint32_t icache_line)
    : core(core), icache_line_shift(std::countr_zero(icache_line)), fetch_queue(core.fetch_queue),
      window(core.window), lsq(core.lsq),
      store_values(std::min<uint32_t>(core.lsq, NO_RECENT_STORE)), reservations(core)
{
    for (unsigned unit = 0; unit < core.units.size(); unit++)
        demands.push_back({Reservations::ISSUE_SLOT + Reservations::one_of(unit),
                           Reservations::one_of(unit), core.units[unit].interval});
    fetch.used = retire.used = core.width; // cycle 0 is over
}

std::span<const MicroOp> Pipeline::micro_ops(const Instruction &it, uint32_t serial, bool executed)
{
    const size_t index = size_t{2} * serial + (executed ? 1 : 0);
    if (index >= splits.size())
        splits.resize(index + 1);
    if (splits[index].empty())
        splits[index] = split(it, executed, core);
    return splits[index];
}

inline Cycle Pipeline::ready_time(ResourceSet sources) const
{
    Cycle ready = 0;
    for (; sources != 0; sources &= sources - 1)
        ready = std::max(ready, available[std::countr_zero(sources)]);
    return ready;
}

// A queue entry that is freed in a cycle can be filled in that cycle, here and in dispatch.
inline Cycle Pipeline::fetch_instruction(bool missed)
{
    fetch.wait_for_room(fetch_queue.oldest(), core.width);
    if (missed)
        fetch.wait_for_room(fetch.cycle + core.icache_fill, core.width);
    fetch.used++;
    return fetch.cycle;
}

inline Cycle Pipeline::dispatch_micro_op(const MicroOp &op, const Fate &fate, Cycle fetched)
{
    Cycle earliest =
        std::max({fetched + 1, dispatch_gate, (is_access(op) ? lsq : window).oldest()});
    if (op.role == MicroOp::SystemCall)
        earliest = std::max(earliest, retire.cycle);
    dispatch.wait_for_room(earliest, core.width);
    dispatch.used += fate.first ? 1 : 0; // the width counts instructions
    reservations.forget_before(dispatch.cycle + 1);
    return dispatch.cycle;
}

inline void Pipeline::execute_micro_op(const MicroOp &op, const Fate &fate, Timeline &time)
{
    const Cycle operands = ready_time(op.sources);
    time.ready = std::max({operands, time.dispatched + 1, issue_gate});
    if (fate.on_bus) {
        time.ready = std::max(time.ready, all_complete);
    } else if (op.role == MicroOp::Load) {
        time.ready = std::max({time.ready, store_addresses, store_values.ago(fate.store_distance)});
    }

    if (op.role == MicroOp::Store) {
        store_addresses = std::max(store_addresses, ready_time(op.address));
        store_values.push(operands);
    } else if (core.in_order && op.role != MicroOp::Load) {
        dispatch_gate = operands;
    }

    if (fate.on_bus) {
        // The access gets one cycle here. For the rest of it the whole core stands still.
        time.issued = reservations.book(time.ready, STORE_ISSUE);
        issue_gate = time.completed = time.issued + 1;
    } else if (op.role == MicroOp::Store) {
        time.completed = time.issued = reservations.book(time.ready, STORE_ISSUE);
    } else {
        time.issued = reservations.book(time.ready, demands[op.unit]);
        time.completed = time.issued + core.units[op.unit].latency +
                         (fate.load_missed ? core.dcache_fill - 1 : 0);
    }
    all_complete = std::max(all_complete, time.completed);
    for (ResourceSet results = op.results; results != 0; results &= results - 1)
        available[std::countr_zero(results)] = time.completed;
}

// Slots lost while this is the oldest micro-operation go to its delays, the latest first.
inline void Pipeline::charge_lost_slots(uint64_t lost, const Fate &fate, const Timeline &time,
                                        Slots &slots) const
{
    const auto charge = [&](Cause cause, Cycle delay) {
        const uint64_t charged = std::min(lost, delay * core.width);
        slots[cause] += charged;
        lost -= charged;
    };
    if (time.completed > time.issued)
        charge(fate.load_missed ? MEMORY : DEPENDENCE, time.completed - time.issued - 1);
    charge(UNIT, time.issued - time.ready);
    charge(fate.on_bus ? DEVICE : DEPENDENCE, time.ready - time.dispatched - 1);
    charge(DEPENDENCE, time.dispatched - time.fetched - 1);
    charge(FETCH, fate.fetch_missed ? core.icache_fill : 0);
    slots[redirected ? BRANCH : FETCH] += lost;
}

inline void Pipeline::retire_micro_op(const MicroOp &op, const Fate &fate, Timeline &time,
                                      Slots &slots)
{
    const Stage before = retire;
    retire.wait_for_room(time.completed + 1, core.width);
    const Cycle unhindered = retire.cycle;
    if (op.role == MicroOp::Store && !fate.on_bus) {
        const Reservations::Demand &load = demands[MEM];
        const Reservations::Demand write{load.later_cycles, load.later_cycles, load.cycles};
        retire.wait_for_room(reservations.book(retire.cycle, write), core.width);
    }
    time.retired = retire.cycle;
    if (retire.cycle != before.cycle) {
        const uint64_t lost = (retire.cycle - before.cycle) * core.width - before.used;
        const uint64_t to_port = std::min(lost, (retire.cycle - unhindered) * core.width);
        slots[UNIT] += to_port;
        if (lost != to_port)
            charge_lost_slots(lost - to_port, fate, time, slots);
    }
    retire.used++;
    slots[BASE_SLOTS]++;
    redirected = false;
    (is_access(op) ? lsq : window).push(retire.cycle);
}

void Pipeline::steer_fetch(Flow flow, const Timeline &branch)
{
    if (flow == Flow::Taken) {
        fetch.used = core.width;
    } else if (flow != Flow::Straight) {
        const Cycle known = flow == Flow::Misfetched ? branch.dispatched : branch.completed;
        fetch = {std::max(known + core.branch_penalty, fetch.cycle + 1), 0};
        redirected = true;
    }
}

Cycle Pipeline::run(const Path &path, const StoreDistance *distances, Slots &slots, Probes probes)
{
    const Cycle start = retire.cycle;
    const Instruction *first = path.code->instructions.data();
    const Instruction *last = first + path.events.length - 1;
    uint64_t fetch_misses = path.events.fetch_misses;
    unsigned first_slot = 0;
    Timeline branch;

    path.for_each([&](const Instruction &it, uint32_t serial, bool executed) {
        Fate fate{.first = true};
        if (fetch_misses != 0) {
            const uint64_t line = uint64_t{1} << ((it.address >> icache_line_shift) -
                                                  (first->address >> icache_line_shift));
            fate.fetch_missed = (fetch_misses & line) != 0;
            fetch_misses &= ~line;
        }
        Timeline time{.fetched = fetch_instruction(fate.fetch_missed)};
        unsigned slot = first_slot;
        unsigned index = 0;
        for (const MicroOp &op : micro_ops(it, serial, executed)) {
            time.dispatched = dispatch_micro_op(op, fate, time.fetched);
            fate.on_bus = path.events.ends_on_bus && &it == last && is_access(op);
            fate.load_missed = false;
            if (op.role == MicroOp::Load && !fate.on_bus) {
                fate.load_missed = (path.events.load_misses >> slot & 1) != 0;
                fate.store_distance = distances[slot];
                if (probes.sensitivities != nullptr) {
                    const auto reach = static_cast<StoreDistance>(store_values.reach(
                        std::max({ready_time(op.sources), time.dispatched + 1, store_addresses})));
                    if (reach != 0)
                        probes.sensitivities->push_back({static_cast<uint8_t>(slot), reach});
                }
                slot++;
            }
            execute_micro_op(op, fate, time);
            if (probes.watcher == nullptr) {
                retire_micro_op(op, fate, time, slots);
            } else {
                Slots charged{};
                retire_micro_op(op, fate, time, charged);
                probes.watcher->retired(it, index++, op, time, charged);
                add_to(slots, charged);
            }
            if (op.writes_pc)
                branch = time;
            fate.first = fate.fetch_missed = false;
        }
        fetch_queue.push(time.dispatched);
        first_slot += it.words_loaded();
    });
    steer_fetch(path.events.flow, branch);
    return retire.cycle - start;
}

void Pipeline::drain(Slots &slots)
{
    slots[BASE_SLOTS] += core.width - retire.used;
    retire.used = core.width;
    fetch = {retire.cycle, core.width};
    redirected = false;
}

// No later micro-operation is dispatched before this cycle, so no time up to it can delay one.
Cycle Pipeline::horizon() const
{
    return std::max(dispatch.cycle, fetch.cycle + 1);
}

void Pipeline::save(std::string &snapshot) const
{
    SnapshotWriter writer(snapshot);
    const Cycle floor = horizon();
    const Cycle origin = std::min(fetch.cycle, retire.cycle);
    writer.put(fetch.cycle - origin);
    writer.put(retire.cycle - origin);
    writer.put(floor - origin);
    writer.put(fetch.used << 1 | (redirected ? 1 : 0));
    writer.put(dispatch.cycle == floor ? dispatch.used : 0);
    writer.put(retire.used);
    for (const Cycle time : {dispatch_gate, issue_gate, store_addresses, all_complete})
        writer.put_after(floor, time);
    fetch_queue.save(writer, fetch.cycle);
    for (const History *history : {&window, &lsq, &store_values})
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
    fetch.cycle = reader.get();
    retire.cycle = reader.get();
    const Cycle floor = dispatch.cycle = reader.get();
    const uint64_t fetch_state = reader.get();
    fetch.used = fetch_state >> 1;
    redirected = (fetch_state & 1) != 0;
    dispatch.used = reader.get();
    retire.used = reader.get();
    for (Cycle *time : {&dispatch_gate, &issue_gate, &store_addresses, &all_complete})
        *time = floor + reader.get();
    fetch_queue.restore(reader, fetch.cycle);
    for (History *history : {&window, &lsq, &store_values})
        history->restore(reader, floor);
    available.fill(0);
    while (const uint64_t wait = reader.get())
        available[reader.get()] = floor + wait;
    reservations.restore(reader, floor);
}

} // namespace opgain
