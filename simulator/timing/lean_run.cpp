// A fast form of WindowPipeline's rules, for the usual paths of a core like SimpleScalar's. It
// works on the same state, so any other path goes by all the rules, which are also its oracle.
// host/path_writer.cpp writes the same as host code.
#include "timing/window_pipeline.hpp"

namespace opgain {
namespace {

constexpr uint32_t ANY_WIDTH = 0;
constexpr MicroOp ONE_LOAD{.role = MicroOp::Load, .unit = MEM, .words = 1};
constexpr MicroOp ONE_STORE{.role = MicroOp::Store, .unit = MEM, .words = 1};

} // namespace

template <bool IN_ORDER, uint32_t WIDTH> class WindowPipeline::LeanRun {
  public:
    [[gnu::flatten]] static Cycle run(WindowPipeline &pipeline, const LeanPlan &plan,
                                      const Path &path, PathAccesses &accesses, Slots &slots)
    {
        const Cycle start = pipeline.retire.cycle;
        LeanRun run(pipeline, accesses);
        for (const LeanOp &op : plan.ops) {
            if (op.role == MicroOp::Compute)
                run.compute(op);
            else if (op.role == MicroOp::Load)
                run.load(op);
            else
                run.store(op);
        }
        run.charge(plan.ops.size(), slots);
        run.finish(plan, path.events.flow);
        return pipeline.retire.cycle - start;
    }

  private:
    // A stage is one number here: that of its next free slot, counted through all cycles.
    using Slot = uint64_t;

    LeanRun(WindowPipeline &pipeline, PathAccesses &accesses)
        : pipeline(pipeline), accesses(accesses), fetch(slot_of(pipeline.front_end.position())),
          dispatch(std::max(slot_of(pipeline.dispatch), slots_in(pipeline.dispatch_gate))),
          retire(slot_of(pipeline.retire))
    {
        pipeline.memory.forget_transfers(pipeline.origin());
        pipeline.reservations.forget_before(pipeline.dispatch.cycle + 1);
        pipeline.available[LeanOp::NEXT_PC] = 0;
    }

    uint64_t width() const { return WIDTH != ANY_WIDTH ? WIDTH : pipeline.core.width; }
    Slot slots_in(Cycle cycles) const { return cycles * width(); }
    Cycle cycle_of(Slot slot) const { return slot / width(); }
    Slot slot_of(Stage stage) const { return slots_in(stage.cycle) + stage.used; }
    Stage stage_at(Slot slot, Cycle cycle) const
    {
        return {cycle, static_cast<uint32_t>(slot - slots_in(cycle))};
    }

    // Its queue has an entry at `room`. Returns the cycle of its dispatch.
    Cycle enter(const LeanOp &op, Cycle room)
    {
        History &fetch_queue = pipeline.front_end.departures();
        if (!op.leads) {
            dispatch = std::max(dispatch, slots_in(room));
            fetch_queue.replace_newest(cycle_of(dispatch));
            return cycle_of(dispatch);
        }
        fetch = std::max(fetch, slots_in(fetch_queue.oldest()));
        arrival = cycle_of(fetch++) + pipeline.core.front_end;
        dispatch = std::max(dispatch, slots_in(std::max(room, arrival)));
        fetch_queue.push(cycle_of(dispatch));
        return cycle_of(dispatch++);
    }

    template <size_t COUNT> Cycle ready_time(const std::array<uint8_t, COUNT> &sources) const
    {
        Cycle ready = 0;
        for (const uint8_t source : sources)
            ready = std::max(ready, pipeline.available[source]);
        return ready;
    }

    void hand_on_results(const LeanOp &op, Cycle completed)
    {
        for (const uint8_t result : op.results)
            pipeline.available[result] = completed;
    }

    // As in `charge_lost_slots`. With no delay of its own it would retire `least` cycles after its
    // arrival, and any slots that are lost before then are the front end's.
    void wait_to_retire(const LeanOp &op, Cycle completed, Cycle least, Cycle for_memory,
                        Cycle for_unit)
    {
        pipeline.all_complete = std::max(pipeline.all_complete, completed);
        lost_to_front_end[op.is_early ? 1 : 0] +=
            std::max(slots_in(arrival + least), retire) - retire;
        const Slot next = std::max(retire, slots_in(completed + 1));
        const uint64_t lost = next - retire;
        const uint64_t to_memory = std::min(lost, slots_in(for_memory));
        lost_to_memory += to_memory;
        lost_to_units += std::min(lost - to_memory, slots_in(for_unit));
        retire = next;
    }

    void compute(const LeanOp &op)
    {
        const Cycle dispatched = enter(op, pipeline.window.oldest());
        const Cycle operands = ready_time(op.sources);
        const Cycle ready = std::max(operands, dispatched + 1);
        const Cycle issued = pipeline.reservations.book_one(ready, op.demand);
        const Cycle completed = issued + op.latency;
        hand_on_results(op, completed);
        if (IN_ORDER)
            dispatch = std::max(dispatch, slots_in(operands));
        wait_to_retire(op, completed, 3, 0, issued - ready);
        pipeline.window.push(cycle_of(retire++));
    }

    Cycle enter_access(const LeanOp &op)
    {
        const Cycle dispatched = enter(op, pipeline.lsq.oldest());
        pipeline.memory.forget_fills(dispatched);
        accesses.move_to(op.access, op.slot);
        return dispatched;
    }

    // Most accesses neither miss nor meet a line in flight, even while there are some.
    Cycle access_cache(const MicroOp &op, Cycle asked)
    {
        const MemorySystem &memory = pipeline.memory;
        if (!accesses.is_miss(0) && !memory.blocks_when_full()) [[likely]] {
            const uint32_t reach =
                accesses.is_watched() ? memory.reach(asked) : memory.fills_in_flight();
            if (accesses.fill_distance(0, reach) == reach) [[likely]]
                return asked;
        }
        return pipeline.access_cache(op, asked, op.role == MicroOp::Load, accesses);
    }

    void load(const LeanOp &op)
    {
        const Cycle dispatched = enter_access(op);
        Cycle ready = std::max({ready_time(op.sources), dispatched + 1, pipeline.load_gate});
        const History &values = pipeline.store_values;
        const uint32_t reach = accesses.is_watched() ? values.reach(ready) : NO_RECENT_STORE;
        ready = std::max(ready, values.ago(accesses.store_distance(0, reach)));
        const Cycle issued = pipeline.reservations.book_one(ready, op.demand);
        const Cycle served = access_cache(ONE_LOAD, issued);
        const Cycle completed = served + op.latency;
        hand_on_results(op, completed);
        wait_to_retire(op, completed, 3, served != issued ? completed - issued - 1 : 0,
                       issued - ready);
        pipeline.lsq.push(cycle_of(retire++));
    }

    void hold_retirement_until(Cycle cycle, uint64_t &lost)
    {
        const Slot next = std::max(retire, slots_in(cycle));
        lost += next - retire;
        retire = next;
    }

    void store(const LeanOp &op)
    {
        const Cycle dispatched = enter_access(op);
        const Cycle operands = ready_time(op.sources);
        const Cycle ready = std::max(operands, dispatched + 1);
        const Cycle issued = pipeline.reservations.book_one(ready, Reservations::ISSUE_SLOT);
        pipeline.load_gate = std::max(pipeline.load_gate, ready_time(op.results));
        pipeline.store_values.push(std::max(operands, dispatched));
        wait_to_retire(op, issued, 2, 0, issued - ready);

        hold_retirement_until(
            pipeline.reservations.book_one(cycle_of(retire), Reservations::one_of(MEM)),
            lost_to_units);
        hold_retirement_until(access_cache(ONE_STORE, cycle_of(retire)), lost_to_memory);
        const Cycle retired = cycle_of(retire++);
        pipeline.lsq.push(retired);
        pipeline.store_departures.push(pipeline.memory.has_fills() ? retired : 0);
    }

    // Dependences have lost all the slots that nothing else has.
    void charge(size_t ops, Slots &slots) const
    {
        slots[BASE_SLOTS] += ops;
        slots[FETCH] += lost_to_front_end[0];
        slots[pipeline.front_end.follows_redirect() ? BRANCH : FETCH] += lost_to_front_end[1];
        slots[UNIT] += lost_to_units;
        slots[MEMORY] += lost_to_memory;
        slots[DEPENDENCE] += retire - slot_of(pipeline.retire) - ops - lost_to_front_end[0] -
                             lost_to_front_end[1] - lost_to_units - lost_to_memory;
    }

    // Dispatch has moved on to its gate, which leaves less in a snapshot.
    void finish(const LeanPlan &plan, Flow flow)
    {
        pipeline.front_end.go_on_from(stage_at(fetch, cycle_of(fetch - 1)));
        pipeline.front_end.steer(flow, {.completed = pipeline.available[LeanOp::NEXT_PC]});
        pipeline.dispatch = stage_at(dispatch, cycle_of(dispatch));
        pipeline.dispatch_gate = 0;
        pipeline.retire = stage_at(retire, cycle_of(retire - 1));
        pipeline.in_flight |= plan.results;
    }

    WindowPipeline &pipeline;
    PathAccesses &accesses;
    Slot fetch;
    Slot dispatch;
    Slot retire;
    Cycle arrival = 0; // of the instruction at hand, at dispatch
    uint64_t lost_to_units = 0;
    uint64_t lost_to_memory = 0;
    std::array<uint64_t, 2> lost_to_front_end{}; // by LeanOp::is_early
};

WindowPipeline::RunLeanly WindowPipeline::choose_lean_run() const
{
    if (core.fetches_micro_ops || core.window_holds_all || core.skid_buffers ||
        core.disambiguation == Disambiguation::StoreSets || core.retire_delay != 0 ||
        core.word_pairs || core.forwards_whole_loads || core.queues_device_accesses ||
        core.code_wait != 0 || has_wrong_paths)
        return nullptr;
    switch (core.width) {
    case 1:
        return core.in_order ? LeanRun<true, 1>::run : LeanRun<false, 1>::run;
    case 2:
        return core.in_order ? LeanRun<true, 2>::run : LeanRun<false, 2>::run;
    case 4:
        return core.in_order ? LeanRun<true, 4>::run : LeanRun<false, 4>::run;
    default:
        return core.in_order ? LeanRun<true, ANY_WIDTH>::run : LeanRun<false, ANY_WIDTH>::run;
    }
}

bool WindowPipeline::is_usual(const Path &path)
{
    return path.fetch_misses.empty() && !path.events.ends_on_bus && path.events.extra_latency == 0;
}

bool WindowPipeline::is_in_usual_state()
{
    if (from_extensions != 0 && ready_time(from_extensions) <= dispatch.cycle)
        from_extensions = 0; // none can still be awaited
    return from_extensions == 0 && issue_gate <= dispatch.cycle;
}

Cycle WindowPipeline::run(const Path &path, Distances distances, Slots &slots, Probes probes)
{
    if (run_leanly != nullptr && probes.watcher == nullptr && is_usual(path) &&
        path.events.flow != Flow::Misfetched && is_in_usual_state()) {
        if (const LeanPlan &plan = lean_plans.of(path); !plan.ops.empty()) {
            PathAccesses accesses(path, distances, probes.sensitivities);
            return run_leanly(*this, plan, path, accesses, slots);
        }
    }
    return run_by_all_rules(path, distances, slots, probes);
}

} // namespace opgain
