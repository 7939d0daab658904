#include "leaks/witness.hpp"

#include <numeric>

namespace opgain::leaks {
namespace {

constexpr size_t MOST_EVENTS_OF_A_STEP = size_t{4} * MAX_BLOCK_INSTRUCTIONS;
constexpr size_t NOTE_WORDS = sizeof(OperandNotes::Note) / sizeof(uint32_t);
// The spare row holds the address that follows each step.
constexpr size_t TARGETS = OperandNotes::ROWS - 1;

} // namespace

OperandNotes &Witness::start(const InstructionSet &set, const Machine &machine)
{
    isa = &set;
    core = machine.core;
    clock_period = machine.bus.core_mhz / std::gcd(machine.bus.core_mhz, machine.bus.device_mhz);
    if (channel == nullptr) {
        survey.conditions.start(set, machine);
        survey.clock_period = clock_period;
    }
    batch.room.resize(batch_events + MOST_EVENTS_OF_A_STEP);
    notes = std::make_unique<OperandNotes>(set, sampled_blocks != 0);
    if (scope.whole_program)
        notes->begin_sample();
    return *notes;
}

SiteId Witness::number(const Site &site)
{
    return channel == nullptr ? survey.add(site) : survey.find(site);
}

void Witness::flush()
{
    if (channel != nullptr)
        channel->send(batch);
    else
        survey.take({batch.room.data(), batch.size});
    batch.room.resize(batch_events + MOST_EVENTS_OF_A_STEP);
    batch.size = 0;
}

void Witness::emit(SiteId site, uint64_t value)
{
    batch.room[batch.size++] = {site, static_cast<uint32_t>(value)};
    if (batch.size >= batch_events)
        flush();
}

bool Witness::is_slower_if_executed(const StaticInstruction &it) const
{
    const auto cycles = [&](bool executed) {
        unsigned sum = 0;
        for (const MicroOp &op : isa->split(it, executed, core))
            sum += core.units[op.unit].latency + core.units[op.unit].interval + op.port_cycles;
        return sum;
    };
    return cycles(true) != cycles(false);
}

// Not cycles in every case, but equal only if the cycles are.
uint32_t Witness::further_cycles(const StaticInstruction &it, const Path &path, bool executed) const
{
    for (const MicroOp &op : isa->split(it, executed, core)) {
        if (op.computes_latency || op.is_clocked)
            return path.events.extra_latency;
        if (op.variety == MicroOp::ZeroDivisor && core.is_small())
            return core.two_stage && core.two_stage->zero_divisor == core.units[op.unit].latency
                       ? 0
                       : 1;
    }
    return 0;
}

void Witness::plan_instruction(const Block &block, const Path &path, size_t place, bool executed,
                               Plan &plan)
{
    const StaticInstruction &it = block.instructions[place];
    actions.clear();
    isa->describe(it, actions);
    // Without a guard, an instruction's bit only tells timing of its operands.
    const bool is_guarded = !actions.empty() && actions.front().is_guard();
    const bool is_skipped = is_guarded && !executed;
    const OperandNotes::Note *row = notes->row(place);
    const size_t before = plan.events.size();
    const auto add = [&](Site site, const uint32_t *note, uint32_t constant = 0) {
        site.address = it.address;
        site.size = it.size;
        const uint32_t mask = note == nullptr || is_skipped ? 0 : UINT32_MAX;
        plan.events.push_back({mask != 0 ? note : &notes->row(TARGETS)->address, mask,
                               is_skipped ? SKIPPED : constant, number(site)});
    };

    const opgain_instruction *own = it.extension != nullptr ? it.extension->definition : nullptr;
    if (const auto access = std::ranges::find_if(actions, has_address); access != actions.end())
        add({.kind = Kind::Address, .loads = access->verb == Verb::Load}, &row->address);
    if (own != nullptr && own->memory.use != 0)
        add({.kind = Kind::Address}, &row->address);
    if (own != nullptr && (own->computes_latency != 0 || it.extension->clocked != nullptr))
        add({.kind = Kind::Extension}, nullptr, further_cycles(it, path, executed));
    if (std::ranges::any_of(actions, is_division)) {
        add({.kind = Kind::Division}, nullptr, further_cycles(it, path, executed));
        add({.kind = Kind::Operand}, &row->dividend);
        add({.kind = Kind::Operand}, &row->divisor);
    }
    const bool indirect = block.ending == Ending::Indirect;
    if (place + 1 == block.instructions.size() && (indirect || block.ending == Ending::Direct)) {
        if (indirect || is_guarded || it.calls)
            add({.kind = Kind::Jump,
                 .calls = it.calls,
                 .indirect = indirect,
                 .returns = indirect && block.site.returns},
                indirect ? &notes->row(TARGETS)->address : nullptr);
    } else if (is_guarded && plan.events.size() == before) {
        const bool is_slow = is_trap(block.ending) || is_slower_if_executed(it);
        add({.kind = is_slow ? Kind::SlowCondition : Kind::Condition}, nullptr);
        if (!is_slow)
            plan.conditions.push_back(plan.events.back().site);
    }
}

[[gnu::noinline]] const Witness::Plan &Witness::find_plan(const Executor &executor, size_t step)
{
    const Trace trace = executor.trace();
    const Path &path = trace.path_of(trace.steps[step]);
    const Events &events = path.events;
    const auto [found, is_new] =
        plans.try_emplace({path.code->serial, events.length, events.passed, events.extra_latency});
    Plan &plan = found->second;
    if (is_new) {
        const Block &block = executor.block_numbered(path.code->serial);
        size_t place = 0;
        path.for_each([&](const StaticInstruction &, uint32_t, bool executed) {
            plan_instruction(block, path, place++, executed, plan);
        });
        if (channel == nullptr)
            survey.conditions.remember(trace, step, plan.conditions);
    }
    return plan;
}

void Witness::see(const Executor &executor, Executor::Stop stop)
{
    const Trace trace = executor.trace();
    if (!is_open() || trace.steps.empty())
        return;
    if (sampled_blocks != 0) {
        blocks_seen += trace.steps.size();
        if (is_cut_short())
            throw RunError("The sample is complete.");
        return;
    }
    using enum Executor::Stop;
    const bool at_mark = stop == BeginRegion || stop == EndRegion;
    const uint32_t last_target = at_mark ? executor.mark().address : executor.next_block().address;
    OperandNotes::Note *targets = notes->row(TARGETS);
    plans_of_paths.resize(trace.paths.size());
    for (size_t step = 0; step < trace.steps.size(); step++) {
        const Plan *&known = plans_of_paths[trace.steps[step].path];
        const Plan *plan = known = known != nullptr ? known : &find_plan(executor, step);
        targets[step].address =
            step + 1 == trace.steps.size()
                ? last_target
                : trace.path_of(trace.steps[step + 1]).code->instructions.front().address;
        Event *event = &batch.room[batch.size];
        const size_t word = step * NOTE_WORDS;
        for (const Planned &it : plan->events)
            *event++ = {it.site, (it.note[word] & it.mask) | it.constant};
        batch.size += plan->events.size();
        if (batch.size >= batch_events)
            flush();
    }
    if (stop == WantsBus) {
        last_access = plans_of_paths[trace.steps.back().path]->events.back().site;
        if (!survey.sites[last_access].loads)
            last_device_store = last_access;
    }
}

void Witness::emit_wait(const Site &site, uint64_t cycle, uint64_t waited)
{
    Site waiting{.address = site.address, .kind = Kind::Gap, .loads = site.loads};
    emit(number(waiting), cycle - std::min(cycle, last_answer));
    waiting.kind = Kind::Device;
    emit(number(waiting), waited);
    last_answer = cycle + waited;
}

void Witness::see_device(uint64_t cycle, uint64_t waited)
{
    if (is_open() && sampled_blocks == 0)
        emit_wait(Site(survey.sites[last_access]), cycle, waited);
}

void Witness::see_dma(uint32_t address, std::span<const uint8_t> bytes, bool writes)
{
    if (!is_open())
        return;
    for (auto *digests : {&transfers[last_device_store], &all_transfers}) {
        uint64_t &digest = (*digests)[writes ? 1 : 0];
        digest = mix(digest, uint64_t{address} << 32 | bytes.size());
    }
    // A sum, since the order of reads and writes follows from timing.
    if (sampled_blocks != 0)
        dma_sample += std::accumulate(bytes.begin(), bytes.end(), uint64_t{address}, mix);
}

uint64_t Witness::wait_before_region(uint64_t cycle) const
{
    return is_open() ? 0 : (clock_period - cycle % clock_period) % clock_period;
}

void Witness::see_mark(const Executor &executor, bool begins, uint64_t cycle, uint64_t waited)
{
    const uint32_t region = executor.marked_region();
    if (scope.whole_program || scope.region.value_or(region) != region)
        return;
    saw_region = true;
    const bool is_outermost = begins ? open_regions++ == 0 : --open_regions == 0;
    if (is_outermost && begins)
        notes->begin_sample();
    else if (is_outermost)
        notes->end_sample(executor.processor());
    if (sampled_blocks != 0)
        return;
    const Site site{.address = executor.mark().address, .kind = begins ? Kind::Begin : Kind::End};
    if (is_outermost && begins) {
        last_answer = cycle;
        last_device_store = number(site);
    } else {
        emit_wait(site, cycle - waited, waited);
    }
    if (is_outermost)
        emit(number(site), region);
}

void Witness::finish(const Executor &executor)
{
    if (scope.whole_program)
        notes->end_sample(executor.processor());
    flush();
}

} // namespace opgain::leaks
