// What the pipelined cores share. Each takes instructions in program order and works out the cycles
// of their stages, from the times of those before. There is no loop over cycles.
#pragma once

#include "timing/core_model.hpp"
#include "timing/front_end.hpp"
#include "timing/history.hpp"
#include "timing/memory_system.hpp"
#include "timing/path_accesses.hpp"
#include "timing/reservations.hpp"

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace opgain {

class Pipeline : public CoreModel {
  public:
    void drain(Slots &slots) final;
    bool memory_is_busy() const final { return memory.is_busy(origin(), earliest_dispatch()); }
    void stand_still(Cycle cycles) final { memory.bring_forward(origin(), cycles); }
    Cycle book_memory_bus(int64_t delay, uint32_t beats) final;
    AskedLines asked_lines() const final { return memory.asked_lines(); }
    void set_asked_lines(AskedLines lines) final { memory.set_asked_lines(lines); }
    void save(SnapshotWriter &writer) const final;
    void restore(SnapshotReader &reader) final;

  protected:
    // A micro-operation on its way through the stages.
    struct Passage : Timeline {
        // Without a constructor, GCC clears all of it with a slow string instruction.
        explicit Passage(uint32_t address) : address(address) {}

        uint32_t address;       // of its instruction
        bool takes_slot = true; // in fetch and dispatch
        bool on_bus = false;
        bool at_device = false; // and not on the private bus
        bool of_extension = false;
        Cause dispatch_cause = DEPENDENCE; // of any wait for dispatch
        bool is_clocked = false;           // its unit's latency and interval do not count
        uint32_t extra_latency = 0;        // that its meaning computed, or its handshake took
        Cycle left_queue = 0;              // the fetch queue
        Cycle fetch_wait = 0;              // for its line of code
        Cycle memory_wait = 0;             // for its data, beyond the latency of a hit
    };

    static constexpr Reservations::Demand SLOT_ALONE{Reservations::ISSUE_SLOT};

    Pipeline(const Machine &machine, MicroOpCache &micro_ops);

    // Fetches each micro-operation, and calls pass(op, passage, accesses, slots) for the rest.
    template <class Pass>
    Cycle run_path(const Path &path, Distances distances, Slots &slots, Probes probes, Pass pass);

    // The state that a kind of core adds. No time up to `floor` can matter.
    virtual void save_own(SnapshotWriter &writer, Cycle floor) const = 0;
    virtual void restore_own(SnapshotReader &reader, Cycle floor) = 0;
    virtual void drain_own() {}
    // Before fetch is steered back.
    virtual void run_wrong_path(const Path & /*path*/, Timeline /*branch*/) {}

    Cycle origin() const { return std::min(front_end.cycle(), retire.cycle); }
    // No later micro-operation is dispatched before this cycle, so no time up to it can delay one.
    Cycle earliest_dispatch() const
    {
        return std::max(dispatch.cycle, front_end.cycle() + core.front_end);
    }
    void dispatch_from(Cycle earliest, const MicroOp &op, Passage &at);
    Cycle ready_time(ResourceSet sources) const;
    Cycle ready_time(const MicroOp &op) const;
    // Books its slot and unit. It has issued in the last cycle in which it needs the slot.
    void issue(const MicroOp &op, Passage &at, const Reservations::Demand &demand);
    Cycle latency_of(const MicroOp &op, const Passage &at) const
    {
        if (op.unit == MEM && op.role != MicroOp::Load)
            return 1; // a store, or an access whose condition failed, only has an address to
                      // compute
        return (at.is_clocked ? 0 : core.units[op.unit].latency) + at.extra_latency;
    }
    bool count_extension_wait(const MicroOp &op, const Passage &at, Slots &slots) const;
    void access_device(Passage &at);
    // The other way to a device, with `queues_device_accesses`.
    void request_bus(const MicroOp &op, Cycle earliest, uint32_t turnaround);
    // Postpones what the instruction's loads bring, and what it computes from that.
    void postpone_results(std::span<const MicroOp> ops, const BusDelays &delays);
    // Returns the cycle in which the access, had it hit then, would end at the same time. One that
    // does not await its line is done once the fill has started.
    Cycle access_cache(const MicroOp &op, Cycle asked, bool awaits_line, PathAccesses &accesses)
    {
        if (!memory.has_fills() && !accesses.has_misses() && !memory.may_refuse(asked)) [[likely]]
            return asked;
        return access_busy_cache(op, asked, awaits_line, accesses);
    }
    Cycle cache_accepts(Cycle asked) const { return memory.accepts(asked); }
    bool has_lines_in_flight() const { return memory.reach(dispatch.cycle) != 0; }
    // A load with no destination, such as PLD, only asks for its line.
    static bool is_prefetch(const MicroOp &load) { return load.results == 0 && !load.writes_pc; }
    // Until `departure`, loads of the store's words need not wait for their line. A load that
    // cannot take all of its bytes from the store waits until that is `written`.
    void offer_words(const MicroOp &store, Cycle departure, Cycle written);
    Cycle wait_for_parts(const MicroOp &load, Cycle ready, PathAccesses &accesses) const;
    // How many stored words a load can meet on their way.
    uint32_t recent_stores() const { return std::min<uint32_t>(2 * core.lsq, NO_RECENT_STORE); }
    void wait_to_retire(Cycle earliest, const Passage &at, Slots &slots);
    void hand_on_results(const MicroOp &op, const Passage &at, Cycle usable);

    Core core;
    std::vector<Reservations::Demand> demands; // by unit
    unsigned line_shift;                       // of the instruction cache
    bool has_wrong_paths;
    MicroOpCache &micro_ops;

    // The state, all of which `save` must cover.
    FrontEnd front_end;
    Stage dispatch;
    Stage retire;
    Cycle issue_gate = 0; // when the last device access ends
    Cycle load_gate = 0;  // when the stores so far let any load go ahead
    Cycle all_complete = 0;
    Reservations reservations;
    MemorySystem memory;
    // Of those beyond the resources, the first stays 0. A LeanRun writes to the others.
    using Availability = std::array<Cycle, RESOURCES + 3>;
    Availability available{};
    mutable ResourceSet in_flight = 0; // no others can be awaited; `save` narrows it
    ResourceSet from_extensions = 0;
    History store_departures; // by word

  private:
    Cycle access_busy_cache(const MicroOp &op, Cycle asked, bool awaits_line,
                            PathAccesses &accesses);
    template <bool IS_ORDINARY, class Pass>
    Cycle run_each(const Path &path, Distances distances, Slots &slots, Probes probes, Pass pass);
    static Cycle wait_until_written(const History &stores, const MicroOp &load, Cycle ready,
                                    PathAccesses &accesses);
    bool reads_counter(const Path &path);
    void shut_issue_gate();
    Cycle issue_slowly(const MicroOp &op, Cycle ready, Reservations::Demand demand);
    Cycle fetch_lines(std::span<const Miss> &misses, uint32_t line, Cycle fetched);
    void charge_lost_slots(uint64_t lost, const Passage &at, Slots &slots) const;

    Cycle path_start = 0; // from which `requests` count, while their path runs

    // More state.
    History lone_stores;      // by word: when it is written, unless it was stored as a pair
    History narrow_stores;    // the same, unless it was stored whole
    Cycle narrow_written = 0; // the latest of those; they are kept up only until then
    std::array<Cycle, OPGAIN_MAX_TOTAL_STATE> hidden_available{};
    uint64_t hidden_written = 0; // the words whose times above mean anything
};

template <class Pass>
Cycle Pipeline::run_path(const Path &path, Distances distances, Slots &slots, Probes probes,
                         Pass pass)
{
    // A counter is read when all before it are done and none after it has begun, so that nothing
    // between two readings runs in the shadow of an earlier miss.
    const bool is_barrier = path.code->instructions.size() == 1 && reads_counter(path);
    if (probes.watcher == nullptr && !path.events.ends_on_bus && path.events.extra_latency == 0 &&
        !is_barrier)
        return run_each<true>(path, distances, slots, probes, pass);

    path_start = retire.cycle;
    requests.count = 0;
    if (is_barrier)
        shut_issue_gate();
    const Cycle cycles = run_each<false>(path, distances, slots, probes, pass);
    if (is_barrier)
        shut_issue_gate();
    for (BusRequest &request : std::span(requests.each).first(requests.count))
        request.earliest -= static_cast<int32_t>(cycles);
    return cycles;
}

// A passage can stay in registers as long as nothing out of line gets its address.
template <bool IS_ORDINARY, class Pass>
[[gnu::flatten, gnu::noinline]] Cycle Pipeline::run_each(const Path &path, Distances distances,
                                                         Slots &slots, Probes probes, Pass pass)
{
    const Cycle start = retire.cycle;
    const StaticInstruction *last = &path.code->instructions[path.events.length - 1];
    const uint32_t first_line = path.code->instructions.front().address >> line_shift;
    std::span<const Miss> fetch_misses = path.fetch_misses;
    PathAccesses accesses(path, distances, probes.sensitivities);
    Timeline branch;
    memory.forget_transfers(origin());

    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        const uint32_t line = (it.end() - 1) >> line_shift; // it may straddle two
        const bool starts_line = line << line_shift >= it.address;
        Cycle fetched = 0;
        const std::span<const MicroOp> ops = micro_ops.of(it, serial, executed);
        for (const MicroOp &op : ops) {
            const bool leads = &op == ops.data();
            Passage at(it.address);
            at.takes_slot = leads || core.fetches_micro_ops;
            at.on_bus = !IS_ORDINARY && path.events.ends_on_bus && &it == last && op.is_access();
            at.at_device = at.on_bus && !path.events.bus_is_private;
            at.of_extension = executed && it.extension != nullptr && !op.is_access();
            at.extra_latency = !IS_ORDINARY && op.computes_latency ? path.events.extra_latency : 0;
            at.is_clocked = op.is_clocked && at.extra_latency != 0;
            at.fetched = at.takes_slot ? front_end.fetch(starts_line && leads) : fetched;
            if (leads && !fetch_misses.empty() && fetch_misses.front().place <= line - first_line)
                [[unlikely]] {
                at.fetch_wait =
                    fetch_lines(fetch_misses, line - first_line, at.fetched) - at.fetched;
                at.fetched += at.fetch_wait;
            }
            fetched = at.fetched;

            Slots charged;
            if (!IS_ORDINARY && probes.watcher != nullptr)
                charged = slots;
            pass(op, at, accesses, slots);
            if (!IS_ORDINARY && probes.watcher != nullptr) {
                for (unsigned count = 0; count < SLOT_COUNTS; count++)
                    charged[count] = slots[count] - charged[count];
                probes.watcher->retired(it, &op - ops.data(), op, at, charged);
            }
            if (core.fetches_micro_ops || &op == &ops.back())
                front_end.dispatched(at.left_queue);
            if (op.writes_pc)
                branch = static_cast<const Timeline &>(at);
            accesses.after(op);
        }
        accesses.after(it);
    });
    if (has_wrong_paths && path.events.flow >= Flow::Misfetched) [[unlikely]]
        run_wrong_path(path, branch);
    front_end.steer(path.events.flow, branch);
    return retire.cycle - start;
}

inline void Pipeline::dispatch_from(Cycle earliest, const MicroOp &op, Passage &at)
{
    earliest = std::max(earliest, at.fetched + core.front_end);
    if (op.role == MicroOp::SystemCall)
        earliest = std::max(earliest, retire.cycle);
    dispatch.wait_for_room(earliest, core.width);
    dispatch.used += at.takes_slot ? 1 : 0;
    at.left_queue = at.dispatched = dispatch.cycle;
    reservations.forget_before(dispatch.cycle + 1);
    if (op.is_access())
        memory.forget_fills(dispatch.cycle);
}

inline Cycle Pipeline::ready_time(ResourceSet sources) const
{
    // Most have at most two, and so a loop that the host would mispredict is left for the rest.
    constexpr ResourceSet NOTHING = ResourceSet{1} << RESOURCES;
    Cycle ready = available[std::countr_zero(sources | NOTHING)];
    sources &= sources - 1;
    ready = std::max(ready, available[std::countr_zero(sources | NOTHING)]);
    for (sources &= sources - 1; sources != 0; sources &= sources - 1)
        ready = std::max(ready, available[std::countr_zero(sources)]);
    return ready;
}

inline Cycle Pipeline::ready_time(const MicroOp &op) const
{
    Cycle ready = ready_time(op.sources);
    for (uint64_t words = op.hidden_sources & hidden_written; words != 0; words &= words - 1)
        ready = std::max(ready, hidden_available[std::countr_zero(words)]);
    return ready;
}

inline void Pipeline::issue(const MicroOp &op, Passage &at, const Reservations::Demand &demand)
{
    if ((op.port_cycles | at.extra_latency) == 0) [[likely]]
        at.issued = reservations.book(at.ready, demand);
    else
        at.issued = issue_slowly(op, at.ready,
                                 {demand.first_cycle, demand.later_cycles,
                                  (at.is_clocked ? 0 : demand.cycles) + at.extra_latency});
}

// For a micro-operation that is about to issue, and that holds up all behind it while it waits.
// Returns whether it did wait.
inline bool Pipeline::count_extension_wait(const MicroOp &op, const Passage &at, Slots &slots) const
{
    if (((op.sources & from_extensions) | op.hidden_sources) == 0 || !core.in_order)
        return false;
    const Cycle otherwise =
        std::max({ready_time(op.sources & ~from_extensions), at.dispatched + 1, issue_gate});
    const Cycle waited = reservations.first_with_room(at.ready, demands[op.unit]) -
                         reservations.first_with_room(otherwise, demands[op.unit]);
    slots[EXTENSION_WAIT] += core.width * waited;
    return waited != 0;
}

inline void Pipeline::offer_words(const MicroOp &store, Cycle departure, Cycle written)
{
    const bool is_narrow = store.variety == MicroOp::Narrow && core.forwards_whole_loads;
    for (unsigned word = 0; word < store.words; word++) {
        store_departures.push(memory.has_fills() ? departure : 0);
        if (core.word_pairs)
            lone_stores.push(store.words == 1 ? written : 0);
        if (is_narrow || narrow_written > dispatch.cycle)
            narrow_stores.push(is_narrow ? written : 0);
    }
    if (is_narrow)
        narrow_written = std::max(narrow_written, written);
}

inline Cycle Pipeline::wait_for_parts(const MicroOp &load, Cycle ready,
                                      PathAccesses &accesses) const
{
    if (load.words > 1)
        return wait_until_written(lone_stores, load, ready, accesses);
    if (narrow_written > ready && load.variety != MicroOp::Narrow) [[unlikely]]
        return wait_until_written(narrow_stores, load, ready, accesses);
    return ready;
}

// Such an instruction is a path by itself.
inline bool Pipeline::reads_counter(const Path &path)
{
    return micro_ops.of(path.code->instructions.front(), path.code->serial, path.last_executed())
               .front()
               .variety == MicroOp::ReadsCounter;
}

// Slots lost while this is the oldest micro-operation go to its delays, in this order.
inline void Pipeline::charge_lost_slots(uint64_t lost, const Passage &at, Slots &slots) const
{
    const auto charge = [&](Cause cause, Cycle delay) {
        const uint64_t charged = std::min(lost, delay * core.width);
        slots[cause] += charged;
        lost -= charged;
    };
    const Cycle latency = std::max(at.completed, at.issued + 1) - at.issued - 1;
    charge(MEMORY, at.memory_wait != 0 ? latency : 0);
    // A stream that a busy unit holds up hides its latencies, so the wait comes first.
    charge(UNIT, at.issued - at.ready);
    charge(DEPENDENCE, at.memory_wait != 0 ? 0 : latency);
    charge(at.at_device ? DEVICE : DEPENDENCE, at.ready - at.dispatched - 1);
    charge(at.dispatch_cause, at.dispatched - at.fetched - core.front_end);
    charge(FETCH, at.fetch_wait);
    slots[front_end.follows_redirect() ? BRANCH : FETCH] += lost;
}

inline void Pipeline::wait_to_retire(Cycle earliest, const Passage &at, Slots &slots)
{
    const Stage before = retire;
    retire.wait_for_room(earliest, core.width);
    if (retire.cycle != before.cycle)
        if (const uint64_t lost = (retire.cycle - before.cycle) * core.width - before.used)
            charge_lost_slots(lost, at, slots);
}

inline void Pipeline::hand_on_results(const MicroOp &op, const Passage &at, Cycle usable)
{
    for (ResourceSet results = op.results; results != 0; results &= results - 1)
        available[std::countr_zero(results)] = usable;
    if (op.hidden_results != 0) [[unlikely]] {
        hidden_written |= op.hidden_results;
        for (uint64_t words = op.hidden_results; words != 0; words &= words - 1)
            hidden_available[std::countr_zero(words)] = usable;
    }
    in_flight |= op.results;
    from_extensions &= ~op.results;
    if (at.of_extension && core.in_order)
        from_extensions |= op.results;
}

} // namespace opgain
