#include "timing/host_run.hpp"

namespace opgain {

bool WindowPipeline::HostRun::suits(const Machine &machine)
{
    return PathWriter::is_built() && std::has_single_bit(machine.core.width) &&
           machine.core.width <= 8 && machine.memory.write_buffer == 0 &&
           !machine.memory.blocks_when_full;
}

WindowPipeline::HostRun::HostRun(WindowPipeline &pipeline)
    : pipeline(pipeline), width_shift(std::countr_zero(pipeline.core.width)),
      load_latency(pipeline.core.units[MEM].latency)
{
}

void WindowPipeline::HostRun::forget_paths()
{
    runs.clear();
    code.clear();
    if (writer)
        writer->clear();
}

bool WindowPipeline::HostRun::write(const Path &path, PathId id)
{
    runs[id] = NEVER;
    const LeanPlan *plan = is_usual(path) ? &pipeline.lean_plans.of(path) : nullptr;
    if (plan == nullptr || plan->ops.empty() || plan->ops.size() > PathWriter::MOST_OPS)
        return false;
    if (!writer && !is_refused) {
        writer = PathWriter::make(
            pipeline.core, {pipeline.front_end.departures().size(), pipeline.recent_stores()},
            {call<&HostRun::extend_rows>, call<&HostRun::load_misses>, call<&HostRun::store_misses>,
             call<&HostRun::load_joins>, call<&HostRun::store_joins>});
        is_refused = !writer;
    }
    if (is_refused)
        return false;
    const void *written = writer->write(*plan, path);
    if (written == nullptr) { // so many paths are hot that it must become choosier
        hot_runs = std::min(4 * hot_runs, NEVER / 4);
        forget_paths();
        return false;
    }
    code.resize(runs.size(), writer->way_out());
    code[id] = written;
    results |= plan->results;
    return true;
}

inline bool WindowPipeline::HostRun::has_code(const Trace &trace, PathId id)
{
    if (runs.size() < trace.paths.size())
        runs.resize(trace.paths.size());
    if (runs[id] == NEVER)
        return id < code.size() && code[id] != writer->way_out();
    return ++runs[id] >= hot_runs && write(trace.paths[id], id);
}

// As host/path_writer.cpp defines it.
bool WindowPipeline::HostRun::is_abreast() const
{
    const Slot arrives = fetch + slots_in(pipeline.core.front_end);
    return !PathWriter::hides_refills(pipeline.core) || fetch == slots_in(cycle_of(fetch)) ||
           (dispatch >= arrives && retire >= arrives + slots_in(3));
}

StepsTaken WindowPipeline::HostRun::run(const Trace &trace, Slots &slots)
{
    step = trace.steps.data();
    if (!has_code(trace, step->path) || !pipeline.is_in_usual_state())
        return {};
    fetch = slot_of(pipeline.front_end.position());
    dispatch = std::max(slot_of(pipeline.dispatch), slots_in(pipeline.dispatch_gate));
    retire = slot_of(pipeline.retire);
    if (!is_abreast())
        return {};

    code.resize(runs.size(), writer->way_out());
    code_of_paths = code.data();
    end = step + trace.steps.size();
    distances = trace.distances;
    const Cycle start = pipeline.retire.cycle;
    borrow();
    do
        run_while_there_is_room(slots);
    while (step != end && code[step->path] != writer->way_out() && is_abreast());
    give_back(trace.path_of(step[-1]).events.flow);
    return {static_cast<size_t>(step - trace.steps.data()), pipeline.retire.cycle - start};
}

void WindowPipeline::HostRun::borrow()
{
    redirected = pipeline.front_end.follows_redirect() ? 1 : 0;
    load_gate = pipeline.load_gate;
    all_complete = pipeline.all_complete;
    available = pipeline.available;
    borrow_rows();
    note_fills();
    fills_end = pipeline.memory.last_arrival();
}

void WindowPipeline::HostRun::give_back(Flow last)
{
    const Cycle fetch_cycle = cycle_of(last == Flow::Straight ? fetch - 1 : fetch);
    pipeline.front_end.go_on_from(stage_at(fetch, fetch_cycle), redirected != 0);
    pipeline.dispatch = stage_at(dispatch, cycle_of(dispatch));
    pipeline.dispatch_gate = 0;
    pipeline.retire = stage_at(retire, cycle_of(retire - 1));
    pipeline.load_gate = load_gate;
    pipeline.all_complete = all_complete;
    pipeline.available = available;
    pipeline.in_flight |= results;
    give_rows_back();
}

void WindowPipeline::HostRun::run_while_there_is_room(Slots &slots)
{
    const std::array histories{&pipeline.front_end.departures(), &pipeline.window, &pipeline.lsq,
                               &pipeline.store_values, &pipeline.store_departures};
    room = UINT64_MAX;
    for (History *history : histories)
        room = std::min(room, history->make_room_for(2 * PathWriter::MOST_OPS));
    next_fetched = histories[0]->next_place();
    next_in_window = histories[1]->next_place();
    next_in_lsq = histories[2]->next_place();
    newest_value = histories[3]->next_place() - 1;
    newest_departure = histories[4]->next_place() - 1;
    const uint64_t room_before = room;
    const Slot retire_before = retire;

    writer->run(*this);

    histories[0]->go_on_at(next_fetched);
    histories[1]->go_on_at(next_in_window);
    histories[2]->go_on_at(next_in_lsq);
    histories[3]->go_on_at(newest_value + 1);
    histories[4]->go_on_at(newest_departure + 1);

    // Dependences have lost all the slots that nothing else has.
    uint64_t left = retire - retire_before;
    const auto charge = [&](Cause cause, uint64_t count) {
        slots[cause] += count;
        left -= count;
    };
    charge(BASE_SLOTS, room_before - room);
    charge(FETCH, std::exchange(lost_to_front_end[0], 0));
    charge(BRANCH, std::exchange(lost_to_front_end[1], 0));
    charge(UNIT, std::exchange(lost_to_units, 0));
    charge(MEMORY, std::exchange(lost_to_memory, 0));
    slots[DEPENDENCE] += left;
}

void WindowPipeline::HostRun::borrow_rows()
{
    const Reservations::Loan loan = pipeline.reservations.lend();
    row_zero = reinterpret_cast<uintptr_t>(loan.rows.data()) - loan.first * sizeof(loan.rows[0]);
    rows_end = loan.first + loan.rows.size();
}

// Each micro-operation has made its bookings by the time that it retires.
void WindowPipeline::HostRun::give_rows_back()
{
    pipeline.reservations.take_back(cycle_of(retire) + 1);
}

Cycle WindowPipeline::HostRun::extend_rows(Cycle cycle, uint32_t /*detail*/)
{
    give_rows_back();
    pipeline.reservations.forget_before(cycle_of(dispatch - 1) + 1);
    pipeline.reservations.make_room_for(cycle);
    borrow_rows();
    return cycle;
}

inline void WindowPipeline::HostRun::note_fills()
{
    const std::span<const Fill> all = pipeline.memory.recent_fills();
    fills = all.size();
    newest_fill = all.empty() ? nullptr : &all.back();
}

// What is past does no harm, so the memory forgets it only now and then.
inline const Fill &WindowPipeline::HostRun::fill(Cycle asked, uint32_t miss)
{
    constexpr uint64_t MANY_FILLS = 32;
    MemorySystem &memory = pipeline.memory;
    if (fills >= MANY_FILLS || memory.is_short_of_mshrs()) {
        memory.forget_fills(cycle_of(dispatch - 1));
        memory.forget_transfers(cycle_of(std::min(fetch, retire) - 1));
    }
    if (memory.is_short_of_mshrs())
        memory.fill_data(asked, std::bit_cast<Miss>(miss));
    else
        memory.fill_data_at_once(asked, std::bit_cast<Miss>(miss));
    note_fills();
    fills_end = std::max(fills_end, newest_fill->end);
    return *newest_fill;
}

inline const Fill &WindowPipeline::HostRun::join(Cycle asked, FillDistance distance)
{
    const Fill &known = *(newest_fill - distance);
    if (known.start > asked) {
        pipeline.memory.forget_transfers(cycle_of(std::min(fetch, retire) - 1));
        pipeline.memory.join(asked, distance);
        fills_end = pipeline.memory.last_arrival();
    }
    return known;
}

// The wait for the line is charged ahead of the wait for a unit, which has been charged already.
inline Cycle WindowPipeline::HostRun::await_line(Cycle asked, const Fill &fill)
{
    const Cycle served = std::max(asked + 1, fill.end) - 1;
    if (served == asked)
        return asked;
    const auto lost_before = [&](Cycle cycle) {
        return std::max(slots_in(cycle), retire) - retire;
    };
    lost_to_memory += lost_before(served + load_latency + 1) - lost_before(asked + 2);
    if (load_latency != 1) {
        const uint64_t for_unit = slots_in(asked - ready);
        lost_to_units -= std::min(lost_before(asked + load_latency + 1), for_unit) -
                         std::min(lost_before(asked + 2), for_unit);
    }
    return served;
}

inline Cycle WindowPipeline::HostRun::await_start(Cycle asked, const Fill &fill)
{
    const Slot next = std::max(retire, slots_in(fill.start));
    lost_to_memory += next - std::exchange(retire, next);
    return std::max(asked, fill.start);
}

Cycle WindowPipeline::HostRun::load_misses(Cycle asked, uint32_t miss)
{
    return await_line(asked, fill(asked, miss));
}

Cycle WindowPipeline::HostRun::store_misses(Cycle asked, uint32_t miss)
{
    return await_start(asked, fill(asked, miss));
}

Cycle WindowPipeline::HostRun::load_joins(Cycle asked, uint32_t both_distances)
{
    const uint32_t store = both_distances & UINT8_MAX;
    const bool is_forwarded =
        store < pipeline.recent_stores() && *(newest_departure - store) > asked;
    return is_forwarded ? asked : await_line(asked, join(asked, both_distances >> 8));
}

Cycle WindowPipeline::HostRun::store_joins(Cycle asked, uint32_t both_distances)
{
    return await_start(asked, join(asked, both_distances >> 8));
}

} // namespace opgain
