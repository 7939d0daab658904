#include "run/execution.hpp"

#include "leaks/witness.hpp"
#include "run/summary.hpp"

namespace opgain {
namespace {

constexpr size_t MAX_PATHS = 100'000;
constexpr uint64_t ROUNDS_PER_PULSE = 16;
constexpr uint64_t RUNS_BEFORE_LEARNING_ALL = 5;

} // namespace

Execution::Execution(const InstructionSet &isa, const Program &program, const Request &request,
                     std::span<const Extension> extensions, std::vector<Machine> shared, Bus &bus,
                     Console &console, KeptProgram *kept)
    : isa(isa), program(program), request(request), extensions(extensions),
      machines(std::move(shared)), bus(bus),
      own_code(kept == nullptr ? std::make_unique<KnownCode>(isa) : nullptr),
      has_old_paths(kept != nullptr && !kept->code->paths.all().empty()),
      executor(isa, kept != nullptr ? *kept->code : *own_code, program, request.arguments, console,
               extensions, machines.front().predictors, bus, request.translate_after,
               request.witness != nullptr ? &request.witness->start(isa, machines.front())
                                          : nullptr),
      results(machines.size())
{
    // A run that records something else must neither lose its watcher nor start again.
    const bool profiles =
        request.profile && !request.inspection && !request.excerpts && request.activity == nullptr;
    TimerOptions options{.memo_bytes = request.memo_bytes, .profile = profiles};
    if (request.inspection)
        options = {.watcher = &recorder.emplace(isa, *request.inspection)};
    else if (request.excerpts)
        options.watcher =
            &excerpter.emplace(isa, *request.excerpts, extensions, machines.front().core.code_wait);
    for (const Machine &machine : machines) {
        KeptTimer &held = held_timers.emplace_back(kept != nullptr ? kept->take_timer(machine)
                                                                   : KeptTimer{machine});
        if (held.timer)
            held.timer->restart(options.memo_bytes);
        else
            held.timer = std::make_unique<Timer>(machine, isa, options);
        Timer &timer = *timers.emplace_back(held.timer.get());
        if (profiles)
            profilers.emplace_back(isa, program, executor, timer, request.goes_by_blocks);
    }
    const Machine &first = machines.front();
    dma_memory = std::make_unique<DmaMemory>(
        executor.data(), first.memory.limits_bandwidth ? timers.front() : nullptr,
        first.memory.beats(first.predictors.dcache.line));
    bus.connect(*dma_memory);
    if (request.witness != nullptr)
        dma_memory->watch = std::bind_front(&leaks::Witness::see_dma, request.witness);
    if (isa.conventions.has_private_bus)
        bus.add_private_bus();
    if (request.activity != nullptr)
        request.activity->start(isa, first.core);
}

// While the bus works by itself, it must keep up with the program. To take turns with the core's
// misses, or to match the real Ibex, it must do so between any two instructions.
Executor::Stride Execution::stride() const
{
    using enum Executor::Stride;
    if (!bus.is_busy())
        return Trace;
    const Machine &machine = machines.front();
    return machine.memory.limits_bandwidth || machine.core.is_small() ? Instruction : Block;
}

// Code that runs once in a job is worth learning only on a machine that keeps coming back. To the
// others it is as new as in a first run.
void Execution::hide_old_paths(const Trace &trace)
{
    const size_t met = executor.blocks_met() - std::exchange(blocks_timed, executor.blocks_met());
    for (const KeptTimer &held : held_timers)
        if (held.runs < RUNS_BEFORE_LEARNING_ALL)
            held.timer->expect_new_paths(trace, met);
}

bool Execution::can_be_kept() const
{
    return !has_forgotten_paths &&
           std::ranges::none_of(results, [](const Result &each) { return each.error.has_value(); });
}

void Execution::time(const Trace &trace, Executor::Stride stride)
{
    if (has_old_paths)
        hide_old_paths(trace);
    for (size_t machine = 0; machine < timers.size(); machine++) {
        try {
            if (!profilers.empty() && !results[machine].error)
                profilers[machine].advance(trace, stride == Executor::Stride::Instruction);
            else if (stride == Executor::Stride::Instruction)
                timers[machine]->advance_plainly(trace);
            else if (!results[machine].error)
                timers[machine]->advance(trace);
        } catch (const RunError &error) {
            results[machine].error = error;
        }
    }
    if (!trace.steps.empty())
        last_path = trace.steps.back().path;
    if (request.profile)
        count_calls(trace);
    if (request.lists_blocks)
        path_runs.count(trace);
    if (request.activity != nullptr)
        request.activity->count(trace);
}

void Execution::count_calls(const Trace &trace)
{
    for (const Step step : trace.steps) {
        const Path &path = trace.path_of(step);
        const Code &code = *path.code;
        if (code.starts_function && code.function != caller)
            calls[code.function]++;
        const StaticInstruction &last = code.instructions[path.events.length - 1];
        const bool made_call = last.calls && path.last_executed();
        caller = made_call ? UINT32_MAX : code.function;
    }
}

void Execution::use_bus()
{
    Timer &timer = *timers.front();
    bus.acquire(timer.now());
    executor.use_bus();
    std::optional<unsigned> counted;
    if (machines.front().core.word_pairs)
        counted = timer.accesses_ending(executor.trace().paths[last_path]);
    const Cycle waited = bus.release(counted);
    if (request.witness != nullptr)
        request.witness->see_device(timer.now(), waited);
    hold_core(waited);
}

// It answers at once, so the core has counted all of the access's cycles.
void Execution::use_private_bus()
{
    bus.acquire(cycle_for_program());
    executor.use_bus();
    bus.release();
    if (machines.front().core.queues_device_accesses)
        timers.front()->await_bus(last_path, executor.trace().paths[last_path], {});
}

void Execution::queue_for_bus()
{
    Timer &timer = *timers.front();
    const uint64_t writes = dma_memory->writes();
    bus.acquire(timer.now(), timer.bus_requests());
    executor.use_bus();
    auto [delays, standstill] = bus.release_queued();
    delays.memory_was_written = dma_memory->writes() != writes;
    if (request.witness != nullptr)
        request.witness->see_device(timer.now(), standstill + std::ranges::max(delays.each));
    if (standstill != 0)
        hold_core(standstill);
    const Cycle late = timer.await_bus(last_path, executor.trace().paths[last_path], delays);
    if (recorder)
        recorder->postpone(late, machines.front().core.width);
}

void Execution::hold_core(Cycle cycles)
{
    Timer &timer = *timers.front();
    if (bus.is_busy())
        bus.advance(timer.now() + cycles);
    if (excerpter)
        excerpter->hold(timer.now(), cycles);
    timer.block(last_path, cycles);
    if (recorder)
        recorder->block(cycles, machines.front().core.width);
}

// They belong to the region that made them.
void Execution::end_posted_writes()
{
    const Machine &machine = machines.front();
    const bool posts = machine.bus.posted_writes != 0 || machine.core.queues_device_accesses;
    if (const Cycle cycles = posts ? bus.drain(timers.front()->now()) : 0)
        hold_core(cycles);
}

// The cycle in which the instruction that asks for it retires.
Cycle Execution::cycle_for_program() const
{
    if (timers.size() > 1)
        throw CannotShare();
    return timers.front()->now();
}

void Execution::close_stretch()
{
    Stretch stretch{.calls = std::exchange(calls, {}),
                    .block_runs = path_runs.take(executor.trace().paths)};
    executor.report(stretch.counters);
    bus.report(stretch.counters);
    for (auto &[name, count] : stretch.counters)
        count -= std::exchange(counted[name], count);
    for (size_t machine = 0; machine < timers.size(); machine++)
        stretch.tallies.push_back(
            results[machine].error ? Tally{} : timers[machine]->close(executor.trace().paths));
    for (size_t machine = 0; machine < profilers.size(); machine++)
        if (!results[machine].error)
            profilers[machine].close(stretch.tallies[machine]);
    regions.add(stretch);
}

void Execution::mark(bool begins)
{
    const Cycle reached = timers.front()->now();
    end_posted_writes();
    const Cycle waited = timers.front()->now() - reached;
    if (request.witness != nullptr && begins)
        hold_core(request.witness->wait_before_region(timers.front()->now()));
    for (size_t machine = 0; machine < profilers.size(); machine++)
        if (!results[machine].error)
            profilers[machine].pass_mark(executor.mark().address);
    // What a device does during the mark's own cycles lies outside the region.
    const Cycle before = timers.front()->now();
    for (Timer *timer : timers)
        timer->pass_mark(executor.mark());
    bus.catch_up(begins ? timers.front()->now() : before);
    close_stretch();
    const uint32_t id = executor.marked_region();
    if (begins)
        regions.begin(id, executor.location());
    else
        regions.end(id, executor.location());
    if (recorder)
        recorder->mark(id, begins);
    if (request.witness != nullptr)
        request.witness->see_mark(executor, begins, before, waited);
    if (excerpter)
        excerpter->mark(id, begins, before, timers.front()->now());
    if (request.activity != nullptr)
        request.activity->mark(id, begins, begins ? timers.front()->now() : before,
                               bus.cycles_asleep());
}

RegionResult Execution::summarise(const Region &region, size_t machine) const
{
    const Core &core = machines[machine].core;
    const Tally &tally = region.total.tallies[machine];
    RegionResult result = summarise_program(region, machine, program, extensions);
    result.blocks = describe_blocks(region.total.block_runs, executor, isa);
    if (result.profile)
        complete(*result.profile, tally, profilers[machine]);
    Counters &counters = result.counters;
    counters["uops"] = tally.micro_ops;
    counters["branch.mispredictions"] = tally.mispredictions;
    for (size_t unit = 0; unit < core.units.size(); unit++)
        counters["issued." + core.units[unit].name] = tally.issued[unit];
    const Slots stack = to_cycles(tally.slots, core.width, tally.cycles);
    for (unsigned cause = 0; cause < CAUSES; cause++)
        counters[std::string("cycles.") + CAUSE_NAMES[cause]] = stack[cause];
    // Out of order, others pass the one that waits. A small core waits whatever the order.
    if (core.in_order && !core.is_small() && !extensions.empty())
        counters["waited.extensions"] = tally.slots[EXTENSION_WAIT] / core.width;
    if (core.disambiguation == Disambiguation::StoreSets) {
        uint64_t &violations = counters["memory_order.violations"];
        uint64_t &at_stake = counters["memory_order.cycles_at_stake"];
        for (const auto &[address, record] : tally.load_records) {
            violations += record.violations;
            at_stake = std::max(at_stake, std::min(record.at_stake(), tally.cycles));
        }
    }
    return result;
}

std::vector<Result> Execution::run(const std::function<void()> &pulse)
{
    using enum Executor::Stop;
    Executor::Stop stop = Continue;
    for (uint64_t round = 1; stop != Exit; round++) {
        const size_t blocks =
            excerpter ? excerpter->prepare(executor, timers.front()->now()) : TRACE_STEPS;
        const Executor::Stride ahead = blocks == 0 ? Executor::Stride::Instruction : stride();
        const size_t most = request.witness != nullptr ? request.witness->most_blocks() : blocks;
        stop = executor.run(ahead, request.goes_by_blocks ? 1 : most);
        if (executor.instructions() > request.instruction_limit)
            throw past_instruction_limit(request.instruction_limit, executor.location());
        time(executor.trace(), ahead);
        if (std::ranges::all_of(results, [](const Result &each) { return each.error.has_value(); }))
            return results;
        if (request.witness != nullptr)
            request.witness->see(executor, stop);
        // A queued access reaches the bus before it retires, so the bus must not run on to that.
        const bool queues = stop == WantsBus && machines.front().core.queues_device_accesses;
        if (ahead != Executor::Stride::Trace && !queues)
            bus.advance(timers.front()->now());
        if (queues)
            queue_for_bus();
        else if (stop == WantsBus)
            use_bus();
        else if (stop == WantsPrivateBus)
            use_private_bus();
        else if (stop == WantsCounters)
            executor.read_counters(cycle_for_program());
        else if (stop == WantsTime)
            executor.tell_time(cycle_for_program(), machines.front().bus.core_mhz);
        else if (stop == BeginRegion || stop == EndRegion)
            mark(stop == BeginRegion);
        if (excerpter)
            excerpter->finish_round(executor, stop, timers.front()->now());
        // A mark may have cycles to charge to the last path.
        if (executor.path_count() > MAX_PATHS && !executor.is_at_trap()) {
            close_stretch();
            for (Timer *timer : timers)
                timer->forget_paths();
            for (CallProfiler &profiler : profilers)
                profiler.forget_paths();
            executor.forget_paths();
            has_forgotten_paths = true;
            if (request.activity != nullptr)
                request.activity->forget_paths();
            if (request.witness != nullptr)
                request.witness->forget_paths();
        }
        if (round % ROUNDS_PER_PULSE == 0)
            pulse();
    }
    end_posted_writes();
    for (Timer *timer : timers)
        timer->drain();
    bus.finish(timers.front()->now());
    if (request.activity != nullptr)
        request.activity->finish(timers.front()->now(), bus.cycles_asleep());
    if (request.witness != nullptr)
        request.witness->finish(executor);
    close_stretch();

    const std::map<uint32_t, Region> finished = regions.finish();
    for (size_t machine = 0; machine < machines.size(); machine++) {
        Result &result = results[machine];
        result.instructions = executor.instructions();
        result.translated_instructions = executor.translated_instructions();
        if (!result.error)
            for (const auto &[id, region] : finished)
                result.regions[id] = summarise(region, machine);
    }
    if (recorder) {
        for (const Unit &unit : machines.front().core.units)
            results.front().units.push_back(unit.name);
        results.front().costs = std::move(recorder->costs);
        results.front().window = std::move(recorder->window);
        results.front().retirements = std::move(recorder->retirements);
    }
    if (excerpter)
        results.front().excerpts = excerpter->finish(executor, timers.front()->now());
    return results;
}

} // namespace opgain
