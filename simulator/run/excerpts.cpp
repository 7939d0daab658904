#include "run/excerpts.hpp"

#include <bit>

namespace opgain {
namespace {

constexpr uint32_t WORDS_AHEAD = 6; // of an instruction's first: more than fetch can reach
constexpr Cycle SHORTEST_IDLE = 8;

} // namespace

Excerpter::Excerpter(const InstructionSet &isa, const ExcerptRequest &request,
                     std::span<const Extension> extensions, uint32_t code_wait)
    : isa(isa), request(request), code_wait(code_wait),
      register_count(isa.registers().field_mask + 1)
{
    for (const Extension &extension : extensions) {
        found.hidden_words[extension.plugin] = register_count + extension.first_state;
        found.modules_keep_state |= extension.keeps_state;
    }
}

void Excerpter::read_state(const Cpu &cpu, std::vector<uint32_t> &words) const
{
    words.assign(cpu.r.begin(), cpu.r.begin() + register_count);
    words.insert(words.end(), cpu.hidden.begin(), cpu.hidden.end());
    words.push_back((cpu.visible_cycles.stopped ? 1 : 0) | (cpu.visible_retired.stopped ? 2 : 0));
}

size_t Excerpter::prepare(const Executor &executor, Cycle now)
{
    size_t blocks = TRACE_STEPS;
    if (next_wanted < request.wanted.size() && !found.missed) {
        const Cycle from = request.follows_modules ? 0 : request.wanted[next_wanted].watch_from;
        blocks = std::min<Cycle>((from - std::min(from, now)) / request.longest_block, blocks);
    }
    is_watching = blocks == 0;
    if (!is_watching) {
        close_passage();
        return blocks;
    }
    const Block &block = executor.next_block();
    const StaticInstruction &it = block.instructions.front();
    step = {.address = it.address,
            .word = it.word,
            .size = it.size,
            .is_extension = it.extension != nullptr,
            .calls_system = block.ending == Ending::SystemCall};
    changes_module = it.extension != nullptr && it.extension->keeps_state;
    read_state(executor.processor(), state_before);
    note_accesses(it, executor.processor());
    instructions_before = executor.instructions();
    start = now + 1;
    own_cycles = 1; // a mark's, of which the pipeline does not tell
    return 0;
}

void Excerpter::note_accesses(const StaticInstruction &instruction, const Cpu &cpu)
{
    if (instruction.extension != nullptr) {
        note_memory_operand(instruction, cpu);
        return;
    }
    actions.clear();
    isa.describe(instruction, actions);
    const auto access = std::ranges::find_if(actions, &Action::is_access);
    if (access == actions.end())
        return;
    const auto value_of = [&](Source it) { return it.is_constant() ? it.value : cpu.r[it.reg]; };
    const uint32_t address = value_of(access->a) + value_of(access->b);
    const bool writes = access->verb == Verb::Store;
    loaded_place = std::countr_zero(access->registers);
    uint64_t stored = uint64_t{cpu.r[loaded_place]} << 8 * (address % 4);
    uint32_t at = address & ~3U;
    for (unsigned lanes = ((1U << access->bytes) - 1) << address % 4; lanes != 0; lanes >>= 4) {
        const Memory &memory = cpu.data.memory;
        const uint32_t held = memory.allows(at, Memory::Read) ? memory.get<uint32_t>(at) : 0;
        step.accesses.push_back({at, static_cast<uint8_t>(lanes & 15), writes,
                                 writes ? static_cast<uint32_t>(stored) : held});
        stored >>= 32;
        at += 4;
    }
}

// Its words are noted once it has run, since only its meaning knows what it stores.
void Excerpter::note_memory_operand(const StaticInstruction &instruction, const Cpu &cpu)
{
    const opgain_memory_operand &operand = instruction.extension->definition->memory;
    if (operand.use == 0)
        return;
    const auto register_at = [&](uint8_t shift) {
        return cpu.r[instruction.word >> shift & (register_count - 1)];
    };
    const host::Displacement &added = instruction.extension->displacement;
    const uint32_t index = added.has_index() ? register_at(added.field.shift) : 0;
    const uint32_t address = register_at(operand.base_shift) +
                             (added.after != 0 ? 0 : added.value(instruction.word, index));
    // It is aligned, or else the run fails.
    const unsigned lanes = ((1U << std::min<unsigned>(operand.bytes, 4)) - 1) << address % 4;
    for (unsigned done = 0; done < operand.bytes; done += 4)
        step.accesses.push_back(
            {(address + done) & ~3U, static_cast<uint8_t>(lanes), operand.use == OPGAIN_WRITES, 0});
}

void Excerpter::note_words(const Memory &memory)
{
    for (Excerpts::Access &access : step.accesses)
        if (memory.allows(access.address, Memory::Read))
            access.word = memory.get<uint32_t>(access.address);
}

void Excerpter::retired(const StaticInstruction & /*instruction*/, unsigned index,
                        const MicroOp & /*op*/, const Timeline &timeline, const Slots & /*charged*/)
{
    if (index == 0)
        fetched = timeline.fetched;
    own_cycles = timeline.retired - fetched;
}

void Excerpter::finish_round(const Executor &executor, Executor::Stop stop, Cycle now)
{
    // An access that lies in two words first stops, and then runs.
    const bool ran =
        stop != Executor::Stop::Continue || executor.instructions() != instructions_before;
    if (is_watching && ran) {
        const Cpu &cpu = executor.processor();
        step.next = executor.next_block().address;
        step.first = now + 1 - own_cycles;
        step.last = now;
        step.waited = step.first > start;
        if (stop == Executor::Stop::WantsBus && !step.accesses.empty() &&
            !step.accesses[0].writes) {
            Excerpts::Access &access = step.accesses[0];
            const unsigned unused_bits = 32 - 8 * std::popcount(access.lanes);
            access.word = (cpu.r[loaded_place] & UINT32_MAX >> unused_bits)
                          << 8 * std::countr_zero(access.lanes);
        }
        if (step.is_extension)
            note_words(cpu.data.memory);
        read_state(cpu, state_after);
        for (unsigned place = 0; place < state_after.size(); place++)
            if (state_after[place] != state_before[place])
                step.changes.emplace_back(place, state_after[place]);
        keep(cpu.data.memory);
    } else if (next_wanted < request.wanted.size()) {
        found.missed |= !is_watching && now >= request.wanted[next_wanted].span.start;
    }
}

void Excerpter::keep(const Memory &memory)
{
    // With wait states, an instruction's cycle depends on what was read ahead, unless nothing was.
    const CycleSpan span = request.wanted[next_wanted].span;
    const bool can_begin = (code_wait == 0 || step.waited) && start <= span.start;
    if (can_begin && (!passage || step.first + request.warm_up <= span.start)) {
        close_passage();
        passage = {.start = start, .state = state_before};
    }
    const bool is_needed = step.last >= span.start || changes_module;
    found.missed |= is_needed && !passage;
    while (next_wanted < request.wanted.size() &&
           request.wanted[next_wanted].span.end <= step.last + 1)
        next_wanted++;
    if (!passage)
        return;
    for (uint32_t word = 0, at = step.address & ~3U; word < WORDS_AHEAD; word++, at += 4)
        if (memory.allows(at, Memory::Execute))
            passage->code[at] = memory.get<uint32_t>(at);
    passage->steps.push_back(std::move(step));
    if (is_needed)
        needed_steps = passage->steps.size();
}

void Excerpter::close_passage()
{
    if (passage && needed_steps != 0) {
        passage->steps.resize(std::exchange(needed_steps, 0));
        found.passages.push_back(std::move(*passage));
    }
    passage.reset();
}

// The cycles from `end` to before `resumed` are not awake ones of region 0.
void Excerpter::count_up_to(Cycle end, Cycle resumed)
{
    if (is_counting && end > counted_from && request.wanted.empty())
        found.awake.push_back({counted_from, end});
    counted_from = resumed;
}

void Excerpter::hold(Cycle now, Cycle cycles)
{
    own_cycles += cycles;
    const CycleSpan idle{now + 1 + WORDS_AHEAD * (Cycle{1} + code_wait), now + cycles};
    if (idle.end < idle.start + SHORTEST_IDLE || !request.wanted.empty())
        return;
    count_up_to(idle.start, idle.end);
    found.idle_anywhere.push_back(idle);
    if (is_counting)
        found.idle.push_back(idle);
}

void Excerpter::mark(uint32_t region, bool begins, Cycle before, Cycle now)
{
    count_up_to(before + 1, now + 1);
    if (region != 0)
        return;
    if (!std::exchange(has_region, true)) { // until now, it stood for the whole program
        found.awake.clear();
        found.idle.clear();
    }
    is_counting = begins;
}

Excerpts Excerpter::finish(const Executor &executor, Cycle now)
{
    found.modules_keep_state &= executor.processor().clocked.have_run();
    count_up_to(now + 1, now + 1);
    close_passage();
    return std::move(found);
}

} // namespace opgain
