#include "execute/executor.hpp"

#include "execute/operand_log.hpp"
#include "execute/operand_notes.hpp"

#include <opgain/host_meaning.h>

namespace opgain {
namespace {

constexpr uint64_t NEVER = UINT64_MAX;
// Much code runs once or twice, and its misses would only crowd the MissTree.
constexpr uint64_t FEW_RUNS = 4;

} // namespace

Executor::Executor(const InstructionSet &isa, KnownCode &code, const Program &program,
                   const std::vector<std::string> &arguments, Console &console,
                   std::span<const Extension> extensions, const Predictors &predictors, Bus &bus,
                   std::optional<uint32_t> translate_after, OperandNotes *notes)
    : state(&code.state.emplace(program, predictors, bus), {&code}), isa(isa), program(program),
      console(console), blocks(code.blocks),
      translate_after(translate_after ? *translate_after : NEVER), paths(code.paths)
{
    blocks.start_run(program, cpu.data.memory, extensions, notes);
    cpu.operand_log = OperandLog::seeing_all(extensions);
    state->notes = notes;
    if (notes != nullptr)
        notes->attach(*state);
    cpu.r[isa.conventions.stack_pointer] = cpu.data.memory.push_arguments(arguments);
    try {
        state->next = &blocks.at(program.entry ^ isa.conventions.entry_mark);
    } catch (const Fault &fault) {
        throw RunError(std::string("The program's entry point ") + fault.what() + ".");
    }
}

void Executor::fail(uint32_t culprit, const std::string &deed) const
{
    throw blame(program, culprit, deed);
}

Block &Executor::follow(uint32_t from, uint32_t address, Context context)
{
    try {
        return blocks.at(address, context);
    } catch (const Fault &fault) {
        fail(from, fault.what());
    }
}

// Takes the running block's misses.
PathId Executor::path_for(Block &block, const Events &events, const WrongPath *wrong_path)
{
    const PathId path =
        paths.id_of(block, events, state->fetch_misses.all(), cpu.data.misses.all(), wrong_path);
    state->fetch_misses.clear();
    cpu.data.misses.clear();
    return path;
}

inline void Executor::fetch_lines(uint32_t start, uint32_t end)
{
    cpu.data.caches.fetch(start, end, state->fetch_misses);
}

void Executor::start_trace()
{
    cpu.data.distances = state->store_distances.data();
    cpu.data.fill_distances = cpu.data.next_fill_distance = state->fill_distances.data();
}

inline void Executor::append(PathId path, const Block &block)
{
    DataPort &data = cpu.data;
    state->steps[state->step_count++] = {
        path, static_cast<uint32_t>(data.distances - state->store_distances.data()),
        static_cast<uint32_t>(data.fill_distances - state->fill_distances.data())};
    data.distances += block.loads;
    data.fill_distances = data.next_fill_distance;
}

// Where the paths with the running block's misses are remembered, if anywhere.
inline PathId *Executor::row_for(Block &block, unsigned cut_length)
{
    PathId *row = block.usual_paths.data();
    if (!state->has_missed() && cut_length == 0) [[likely]]
        return row;
    if (block.runs < FEW_RUNS && block.host_code == nullptr)
        return nullptr;
    MissTree &tree = state->miss_tree;
    if (tree.is_full())
        tree.clear();
    for (const Miss &miss : cpu.data.misses.all())
        row = tree.grow(row, MissTree::key_of(miss, false), block.usual_paths.size());
    if (cut_length != 0)
        row = tree.grow(row, MissTree::key_of_cut(cut_length), block.usual_paths.size());
    for (const Miss &miss : state->fetch_misses.all())
        row = tree.grow(row, MissTree::key_of(miss, true), block.usual_paths.size());
    return row;
}

inline void Executor::record(Block &block, Flow flow)
{
    const WrongPath *wrong_path = nullptr;
    if (state->wrong_path_is_due(block, flow)) [[unlikely]]
        wrong_path = scout.follow(block, flow);
    else
        block.wrong_paths_to_skip -= ExecutionState::wrong_guesses(flow);
    // A handshake can take more cycles than the block has places for.
    const unsigned index = Block::path_index(cpu.passed, flow);
    PathId *row =
        wrong_path == nullptr && index < block.usual_paths.size() ? row_for(block) : nullptr;
    PathId *known = row != nullptr ? row + index : nullptr;
    PathId path = known != nullptr ? *known : NO_PATH;
    if (path == NO_PATH) [[unlikely]] {
        path = path_for(block,
                        {static_cast<uint8_t>(block.instructions.size()),
                         static_cast<uint8_t>(cpu.passed), flow, false,
                         cpu.passed >> block.conditionals},
                        wrong_path);
        if (known != nullptr)
            *known = path;
    }
    cpu.data.misses.clear();
    state->fetch_misses.clear();
    append(path, block);
    state->instruction_count += block.code.instructions.size();
}

void Executor::record_cut(Block &block, unsigned length)
{
    PathId *row = row_for(block, length);
    PathId unkept = NO_PATH;
    PathId &path = row != nullptr ? row[Block::path_index(cpu.passed, Flow::Straight)] : unkept;
    if (path == NO_PATH)
        path = path_for(block, {static_cast<uint8_t>(length), static_cast<uint8_t>(cpu.passed)});
    cpu.data.misses.clear();
    state->fetch_misses.clear();
    append(path, block);
    state->instruction_count += length;
}

Executor::Stop Executor::run(Stride stride, size_t most_blocks)
{
    state->step_count = 0;
    cpu.data.age_counts();
    start_trace();
    if (stride == Stride::Instruction)
        state->next = &blocks.first_of(*state->next);
    host::CrashGuard<Op> guard(cpu.in_meaning);
    if (sigsetjmp(guard.landing, 0) != 0) {
        const StaticInstruction &it =
            state->next->instructions[state->next->index_of(cpu.in_meaning)];
        cpu.in_meaning = nullptr;
        fail(it.address, guard.deed(*it.extension->definition));
    }
    try {
        const Stop stop = run_blocks(stride == Stride::Trace ? most_blocks : 1);
        if (stop == Stop::Continue)
            last_address = state->next->address;
        return stop;
    } catch (const Fault &fault) {
        fail(state->next->instructions[state->next->index_of(cpu.stopped_at)].address,
             fault.what());
    }
}

inline Block &Executor::successor_of(Block &block, bool taken)
{
    const uint32_t address = state->address_after(block, taken);
    Block *&successor = block.successors[taken ? 1 : 0];
    if (successor == nullptr || successor->address != address) [[unlikely]]
        successor =
            &follow(block.instructions.back().address, address, taken ? 0 : block.next_context);
    return *successor;
}

void Executor::translate(Block &block)
{
    block.runs++;
    if (!translator)
        translator = Translator::make(isa, program, *state);
    if (translator)
        translator->translate(block);
    else
        translate_after = NEVER;
}

// Returns the op at which the interpreter must go on with the next block, if that has begun.
inline const Op *Executor::run_host_code(size_t most_steps)
{
    const uint64_t before = state->instruction_count;
    const auto [exit, progress] = translator->run(most_steps);
    if (progress == Translator::Progress::Resolved && exit->access != nullptr)
        record_cut(*exit->block, exit->cut_length);
    else if (progress == Translator::Progress::Resolved)
        record(*exit->block, state->host.flow);
    translated_count += state->instruction_count - before;
    if (progress == Translator::Progress::Unfinished)
        return exit->op;
    state->next = exit->access != nullptr ? exit->access : &successor_of(*exit->block, exit->taken);
    if (state->next->host_code != nullptr)
        translator->link(*exit, *state->next);
    return nullptr;
}

// Apart from `run`, whose sigsetjmp would keep its variables out of registers.
[[gnu::noinline]] Executor::Stop Executor::run_blocks(size_t most_steps)
{
    while (state->step_count < most_steps) {
        if (state->next->runs == translate_after) [[unlikely]]
            translate(*state->next);
        const Op *first = state->next->ops.data();
        cpu.passed = 0;
        if (state->next->host_code != nullptr && most_steps > 1) {
            first = run_host_code(most_steps);
            if (first == nullptr)
                continue;
        }
        Block &block = *state->next;
        cpu.decoded = block.instructions.data();
        first->run(first, cpu);
        if (cpu.wants_bus || cpu.straddles) [[unlikely]] {
            if (std::exchange(cpu.straddles, false)) {
                stop_before_straddling(block);
                continue;
            }
            stop_for_bus(block);
            return cpu.data.waits_for_private_bus ? Stop::WantsPrivateBus : Stop::WantsBus;
        }
        if (is_trap(block.ending)) [[unlikely]]
            return trap(block);

        bool taken = false;
        Flow flow = Flow::Straight;
        if (block.ending != Ending::FallThrough) {
            taken = (cpu.passed & block.last_condition) == block.last_condition;
            flow = state->predictor.resolve(block.site, taken, state->address_after(block, taken));
        }
        fetch_lines(block.address, block.end);
        record(block, flow);
        block.runs++;
        state->next = &successor_of(block, taken);
    }
    return Stop::Continue;
}

Executor::Stop Executor::trap(Block &block)
{
    const StaticInstruction &it = block.instructions.front();
    last_address = it.address;
    Stop stop = Stop::Continue;
    fetch_lines(block.address, block.end);
    if (block.ending == Ending::BeginRegion || block.ending == Ending::EndRegion) {
        region = isa.mark(cpu);
        last_mark = &it;
        mark_count++;
        state->fetch_misses.clear();
        stop = block.ending == Ending::BeginRegion ? Stop::BeginRegion : Stop::EndRegion;
    } else {
        record(block, Flow::Straight);
    }
    if (block.ending == Ending::ReadCounter)
        return Stop::WantsCounters;
    if (stop == Stop::Continue && cpu.passed == block.last_condition) {
        if (block.ending == Ending::Undefined)
            throw undefined_instruction(isa, program, it);
        cpu.stopped_at = block.ops.data();
        isa.system_call(cpu, console);
        if (console.exit_code)
            return Stop::Exit;
        if (console.wants_time)
            stop = Stop::WantsTime;
    }
    state->next = &follow(it.address, block.end, block.next_context);
    return stop;
}

void Executor::stop_for_bus(Block &block)
{
    const unsigned length = block.index_of(cpu.stopped_at) + 1;
    const StaticInstruction &it = block.instructions[length - 1];
    if (length == block.instructions.size() && block.ending == Ending::Indirect)
        fail(it.address, "loads pc from a device");
    last_address = it.address;
    fetch_lines(block.address, it.end());
    append(path_for(block, {static_cast<uint8_t>(length), static_cast<uint8_t>(cpu.passed),
                            Flow::Straight, true, 0, cpu.data.waits_for_private_bus}),
           block);
    state->instruction_count += length;
}

// The path ends ahead of the access, which then runs as a block of its own.
void Executor::stop_before_straddling(Block &block)
{
    const unsigned length = block.index_of(cpu.stopped_at);
    const uint32_t address = block.instructions[length].address;
    if (length != 0) {
        fetch_lines(block.address, address);
        record_cut(block, length);
    }
    block.runs++;
    Block &access = blocks.straddling(block.instructions[length], cpu.misalignment);
    if (translator)
        translator->learn_cut(length, access);
    state->next = &access;
}

// To a real core the marks are instructions too. The one that reads has not yet retired.
void Executor::read_counters(uint64_t cycles)
{
    cpu.run_with_counts(state->next->ops.front(), cycles,
                        state->instruction_count + mark_count - 1);
    state->next = &follow(state->next->address, state->next->end, state->next->next_context);
}

void Executor::use_bus()
{
    console.has_read_clock |= cpu.data.waits_for_private_bus;
    const unsigned index = state->next->index_of(cpu.stopped_at);
    const StaticInstruction &it = state->next->instructions[index];
    const Op *last = &state->next->ops.back();
    bus_ops.clear();
    for (const Op *op = cpu.stopped_at; op != last && state->next->index_of(op) == index; op++)
        bus_ops.push_back(*op);
    bus_ops.push_back(end_op());
    start_trace();
    try {
        bus_ops.front().run(bus_ops.data(), cpu);
    } catch (const Fault &fault) {
        fail(it.address, fault.what());
    }
    state->next = &follow(it.address, it.end(), state->next->context_after(index + 1));
}

void Executor::forget_paths()
{
    paths.clear();
    state->miss_tree.clear();
    blocks.forget_paths();
}

} // namespace opgain
