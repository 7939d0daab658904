#include "timing/timer.hpp"

#include "timing/memo.hpp"

namespace opgain {
namespace {

// While the memo loses time, it rests for this many times its loss. So it still learns, in case
// the program runs long enough for that to pay.
constexpr uint64_t REST_PER_LOSS = 4;
constexpr uint64_t REST_PER_LOSS_TO_HOST_CODE = 12;
// A memo that filled up without paying rests for this many times as long as it ran.
constexpr uint64_t REST = 16;
// For fewer steps it does not pay to leave the memo and come back.
constexpr size_t FEW_STEPS = 16;
constexpr size_t READ_AHEAD = 256; // beyond the end of a snapshot

} // namespace

Timer::Timer(const Machine &machine, const Splitter &splitter, const TimerOptions &options)
    : width(machine.core.width), queues_device_accesses(machine.core.queues_device_accesses),
      options(options), micro_ops(splitter, machine.core),
      pipeline(
          make_core_model(machine, micro_ops, options.memo_bytes != 0 ? Pace::Fast : Pace::Plain)),
      memo(std::make_unique<Memo>(*pipeline, options.profile ? &divider : nullptr)),
      has_host_code(pipeline->writes_host_code() && !options.profile && options.watcher == nullptr)
{
    if (machine.core.store_set_period != 0)
        clearing = std::make_unique<ClearingSchedule>(machine.core.store_set_period, micro_ops);
    SnapshotWriter writer;
    pipeline->save(writer);
    const std::span<const SnapshotByte> snapshot = writer.finish();
    first_state.assign(snapshot.begin(), snapshot.end());
    first_state.resize(snapshot.size() + READ_AHEAD);
}

Timer::~Timer() = default;

void Timer::restart(size_t memo_bytes)
{
    options.memo_bytes = memo_bytes;
    SnapshotReader reader(first_state.data());
    pipeline->restore(reader);
    pipeline->set_asked_lines({});
    requests = {};
    clock = closed_at = 0;
}

size_t Timer::memo_size() const
{
    return memo->bytes() + pipeline->host_code_size();
}

void Timer::leave_memo()
{
    if (std::exchange(in_memo, false)) {
        memo->settle(ledger);
        memo->hand_back();
    }
}

void Timer::pace_memo(uint64_t steps)
{
    memo_steps += steps;
    if (memo_steps % Memo::MOST_UNSETTLED_STEPS < steps)
        memo->settle(ledger);
    plain_steps = (has_host_code ? REST_PER_LOSS_TO_HOST_CODE : REST_PER_LOSS) * memo->take_loss();
    if (memo->bytes() <= std::min(options.memo_bytes, Memo::MOST_BYTES))
        return;
    if (!memo->has_paid())
        plain_steps = REST * memo_steps;
    clear_memo();
}

void Timer::collect_load_records()
{
    memo->settle(ledger);
    if (clearing)
        clearing->note(ledger.loads);
    add_to(load_records, std::exchange(ledger.loads, {}));
}

// The store sets are cleared between two steps, wherever the trace may end.
template <class Advance> void Timer::advance_by_periods(Trace trace, Advance advance)
{
    while (const std::optional<size_t> steps = clearing ? clearing->count(trace) : std::nullopt) {
        advance({trace.paths, trace.steps.first(*steps), trace.distances});
        collect_load_records();
        for (const uint32_t address : clearing->clear(clock)) {
            leave_memo();
            pipeline->forget_load(address);
        }
        trace.steps = trace.steps.subspan(*steps);
    }
    if (!trace.steps.empty())
        advance(trace);
}

void Timer::advance(const Trace &trace)
{
    advance_by_periods(trace, [&](const Trace &part) { run(part); });
}

void Timer::advance_plainly(const Trace &trace)
{
    leave_memo();
    advance_by_periods(trace, [&](const Trace &part) { run_plainly(part); });
}

void Timer::run(const Trace &trace)
{
    // Much code runs only once, so a trace that is mostly new is not worth learning yet.
    const size_t new_paths = trace.paths.size() - std::exchange(known_paths, trace.paths.size());
    const bool is_cold = new_paths > std::max(trace.steps.size() / 2, FEW_STEPS);
    if (options.memo_bytes != 0 && plain_steps == 0 && !is_cold) {
        if (!std::exchange(in_memo, true))
            memo->take_over();
        clock += memo->run(trace);
        if (queues_device_accesses)
            requests = memo->bus_requests();
        pace_memo(trace.steps.size());
        return;
    }
    if (has_host_code && !is_cold)
        run_in_host_code(trace);
    else
        run_plainly(trace);
}

void Timer::run_in_host_code(Trace trace)
{
    leave_memo();
    while (!trace.steps.empty()) {
        const StepsTaken hot = pipeline->run_hot(trace, ledger.slots);
        for (const Step &step : trace.steps.first(hot.steps))
            ledger.add(step.path, 1, 0); // only a profile asks for a path's cycles
        clock += hot.cycles;
        plain_steps -= std::min<uint64_t>(plain_steps, hot.steps);
        if (hot.steps == 0)
            run_plainly({trace.paths, trace.steps.first(1), trace.distances});
        trace.steps = trace.steps.subspan(std::max<size_t>(hot.steps, 1));
    }
}

void Timer::run_plainly(const Trace &trace)
{
    leave_memo();
    const Probes probes{.watcher = options.profile ? &divider : options.watcher};
    for (const Step &step : trace.steps) {
        const Path &path = trace.path_of(step);
        if (options.profile) [[unlikely]]
            divider.begin(path);
        const Cycle cycles = pipeline->run(path, trace.distances_of(step), ledger.slots, probes);
        if (options.profile) [[unlikely]]
            ledger.share(path.code->serial, divider.divide(cycles), 1);
        ledger.add(step.path, 1, cycles);
        if (!pipeline->load_notes().empty())
            ledger.add(pipeline->load_notes(), 1);
        clock += cycles;
    }
    if (queues_device_accesses)
        requests = pipeline->bus_requests();
    plain_steps -= std::min<uint64_t>(plain_steps, trace.steps.size());
}

std::span<const MicroOp> Timer::ops_ending(const Path &path)
{
    const unsigned last = path.events.length - 1;
    return micro_ops.of(path.code->instructions[last], path.code->serial + last, true);
}

unsigned Timer::accesses_ending(const Path &path)
{
    return std::ranges::count_if(ops_ending(path), &MicroOp::is_access);
}

Cycle Timer::await_bus(uint32_t number, const Path &path, const BusDelays &delays)
{
    const std::span<const MicroOp> ops = ops_ending(path);
    const Cycle cycles =
        in_memo ? memo->await_bus(number, ops, delays) : pipeline->await_bus(ops, delays);
    clock += cycles;
    ledger.add(number, 0, cycles);
    ledger.slots[DEVICE] += cycles * width;
    return cycles;
}

void Timer::block(uint32_t path, Cycle cycles)
{
    if (in_memo ? memo->memory_is_busy() : pipeline->memory_is_busy()) {
        leave_memo();
        pipeline->stand_still(cycles);
    }
    clock += cycles;
    ledger.add(path, 0, cycles);
    ledger.slots[DEVICE] += cycles * width;
}

Cycle Timer::book_memory_bus(Cycle from, uint32_t beats)
{
    leave_memo();
    return from + pipeline->book_memory_bus(static_cast<int64_t>(from - clock), beats);
}

void Timer::drain()
{
    leave_memo();
    pipeline->drain(ledger.slots);
}

void Timer::pass_mark(const StaticInstruction &mark)
{
    drain();
    const Cycle cycles = pipeline->pass_mark(mark);
    clock += cycles;
    closed_at += cycles;
}

void Timer::count(const Path &path, uint64_t runs, Tally &tally)
{
    tally.instructions += runs * path.events.length;
    tally.mispredictions += path.events.flow >= Flow::Misfetched ? runs : 0;
    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        if (it.extension != nullptr && executed)
            tally.executed[it.extension->index] += runs;
        micro_ops.count(it, serial, executed, runs);
    });
}

void Timer::profile(const Path &path, uint64_t runs, Cycle cycles, Tally &tally)
{
    FunctionTally &function = tally.functions[path.code->function];
    function.cycles += cycles;
    function.instructions += runs * path.events.length;
    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool) {
        Cost &cost = tally.addresses[it.address];
        cost.cycles += ledger.take_share(serial);
        cost.count += runs;
    });
    tally.addresses[path.code->instructions[path.events.length - 1].address].cycles += cycles;
}

Tally Timer::close(std::span<const Path> paths)
{
    collect_load_records();
    Tally tally;
    tally.load_records = std::exchange(load_records, {});
    tally.cycles = clock - std::exchange(closed_at, clock);
    tally.slots = std::exchange(ledger.slots, {});
    ledger.close([&](uint32_t number, uint64_t runs, Cycle cycles) {
        const Path &path = paths[number];
        count(path, runs, tally);
        if (options.profile)
            profile(path, runs, cycles, tally);
    });
    micro_ops.take_counts([&](const MicroOp &op, uint64_t runs) {
        tally.micro_ops += runs;
        tally.issued[op.unit] += runs;
        tally.loads += op.role == MicroOp::Load ? runs : 0;
        tally.stores += op.role == MicroOp::Store ? runs : 0;
        tally.branches += op.writes_pc ? runs : 0;
    });
    return tally;
}

void Timer::forget_paths()
{
    clear_memo();
    pipeline->forget_paths();
    known_paths = 0;
    if (clearing)
        clearing->forget_paths();
}

void Timer::clear_memo()
{
    leave_memo();
    memo->clear();
    memo_steps = 0;
}

} // namespace opgain
