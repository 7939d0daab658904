#include "run/call_profiler.hpp"

namespace opgain {
namespace {

// More than any stack can hold, but a program may use a call as a plain jump.
constexpr size_t MAX_FRAMES = size_t{1} << 23;

std::string kind_of(const InstructionSet &isa, const StaticInstruction &it, const Block &block)
{
    if (it.extension != nullptr)
        return it.extension->definition->mnemonic;
    if (&it == &block.instructions.back() && block.ending != Ending::FallThrough) {
        if (is_trap(block.ending))
            return "system";
        if (it.calls || block.site.returns)
            return "call or return";
        return it.conditional ? "conditional branch" : "jump";
    }
    std::vector<Action> actions;
    isa.describe(it, actions);
    for (const Action &action : actions) {
        if (action.verb == Verb::Load || action.verb == Verb::Preload)
            return "load";
        if (action.is_access())
            return "store";
        if (action.verb == Verb::Multiply || action.verb == Verb::MultiplyWide)
            return "multiply";
        if (action.verb == Verb::Divide || action.verb == Verb::Remainder)
            return "divide";
    }
    return "arithmetic and logic";
}

} // namespace

CallProfiler::CallProfiler(const InstructionSet &isa, const Program &program,
                           const Executor &executor, Timer &timer, bool goes_by_blocks)
    : isa(isa), program(program), executor(executor), timer(timer), goes_by_blocks(goes_by_blocks),
      depths(program.functions.size() + 1)
{
}

const CallProfiler::Exit &CallProfiler::exit_of(const Trace &trace, const Step &step)
{
    if (exits.size() < trace.paths.size())
        exits.resize(trace.paths.size());
    Exit &exit = exits[step.path];
    if (exit.way != Exit::Unseen)
        return exit;
    const Path &path = trace.path_of(step);
    const Block &block = executor.block_numbered(path.code->serial);
    for (const StaticInstruction &it : block.instructions)
        if (!known_kinds.contains(it.address))
            known_kinds[it.address] = kind_of(isa, it, block);
    const StaticInstruction &it = block.instructions[path.events.length - 1];
    exit = {Exit::Direct, it.address, it.end()};
    if (&it == &block.instructions.back() && path.last_executed()) {
        if (it.calls)
            exit.way = Exit::Call;
        else if (block.ending == Ending::Indirect)
            exit.way = block.site.returns ? Exit::Return : Exit::Indirect;
    }
    return exit;
}

void CallProfiler::advance(const Trace &trace, bool plainly)
{
    size_t timed = 0;
    const auto time_until = [&](size_t end) {
        const Trace piece{trace.paths, trace.steps.subspan(timed, end - timed), trace.distances};
        if (std::exchange(timed, end) != end)
            plainly ? timer.advance_plainly(piece) : timer.advance(piece);
    };
    for (size_t i = 0; i < trace.steps.size(); i++) {
        const Code &code = *trace.path_of(trace.steps[i]).code;
        if (code.function != running || last.way >= Exit::Return) {
            time_until(i);
            reach(code.instructions.front().address, code.function);
        }
        last = exit_of(trace, trace.steps[i]);
    }
    time_until(trace.steps.size());
    if (goes_by_blocks)
        stack_pointer = executor.processor().r[isa.conventions.stack_pointer];
}

void CallProfiler::pass_mark(uint32_t address)
{
    reach(address, program.function_at(address));
    last.way = Exit::Direct;
}

// From the last path's exit. Only a return address says for certain that a call is over.
void CallProfiler::reach(uint32_t address, uint32_t function)
{
    charge(timer.open_cycles());
    if (last.way == Exit::Call && frames.size() < MAX_FRAMES) {
        enter(address, function, false);
        return;
    }
    const bool is_computed = last.way == Exit::Return || last.way == Exit::Indirect;
    const bool may_return = last.way == Exit::Return || (is_computed && function != running);
    if (may_return && address == frames.back().return_address) {
        size_t called = frames.size() - 1;
        while (frames[called].by_jump)
            called--;
        const uint32_t caller = frames[called].caller_node;
        keep_frames(called);
        node = caller;
        running = tree.all()[node].function;
    }
    if (function == running)
        return;
    const bool is_start =
        function < program.functions.size() && program.functions[function].start == address;
    if (!is_start && is_computed && depths[function] != 0)
        unwind_to(function); // longjmp, or an exception
    else if (const size_t count = is_start ? 0 : jumped_from(function))
        keep_frames(count); // as from a function's cold part
    else
        enter(address, function, true);
}

// How many frames there are up to the function's, if only jumps have led on from it. Or else 0.
size_t CallProfiler::jumped_from(uint32_t function) const
{
    for (size_t count = depths[function] == 0 ? 0 : frames.size(); count > 0; count--) {
        if (frames[count - 1].function == function)
            return count;
        if (!frames[count - 1].by_jump)
            break;
    }
    return 0;
}

void CallProfiler::enter(uint32_t address, uint32_t function, bool by_jump)
{
    const uint64_t call = uint64_t{last.address} << 32 | function;
    if (function < program.functions.size() && program.functions[function].start == address)
        calls[call].count++;
    const uint32_t caller = std::exchange(node, tree.child(node, function));
    running = function;
    if (by_jump && jumped_from(function) != 0)
        return; // a ring of tail calls needs no further frames
    Frame frame{function, node, caller, last.end, stack_pointer, by_jump};
    if (by_jump) {
        frame.return_address = frames.empty() ? StackNode::NONE : frames.back().return_address;
        frame.stack_pointer = frames.empty() ? UINT32_MAX : frames.back().stack_pointer;
    }
    frames.push_back(frame);
    if (depths[function]++ == 0)
        openings.push_back({call, charged});
}

// To the innermost call of the function whose frame in memory is still there.
void CallProfiler::unwind_to(uint32_t function)
{
    if (depths[function] > 1 && !goes_by_blocks)
        throw NeedsStackPointer();
    size_t found = 0;
    uint32_t left = depths[function];
    for (size_t count = frames.size(); left > 0; count--) {
        if (frames[count - 1].function == function) {
            found = count;
            left = frames[count - 1].stack_pointer > stack_pointer ? 0 : left - 1;
        }
    }
    keep_frames(found);
}

void CallProfiler::keep_frames(size_t count)
{
    for (; frames.size() > count; frames.pop_back()) {
        if (--depths[frames.back().function] == 0) {
            calls[openings.back().call].cycles += charged - openings.back().since;
            openings.pop_back();
        }
    }
    node = frames.back().node;
    running = frames.back().function;
}

void CallProfiler::charge(Cycle until)
{
    if (until != charged)
        stack_cycles[node] += until - std::exchange(charged, until);
}

void CallProfiler::close(Tally &tally)
{
    charge(tally.cycles);
    for (Opening &opening : openings)
        calls[opening.call].cycles += charged - std::exchange(opening.since, 0);
    charged = 0;
    for (const auto &[stack, cycles] : std::exchange(stack_cycles, {}))
        tally.stacks[stack].cycles = cycles;
    for (const auto &[call, cost] : std::exchange(calls, {}))
        if (cost.cycles != 0 || cost.count != 0)
            tally.calls[call] = cost;
}

} // namespace opgain
