#include "run/rtl_execution.hpp"

#include "run/summary.hpp"

namespace opgain {
namespace {

std::string name_of(const Extension &extension)
{
    return std::string(extension.definition->mnemonic) + " of the extension " + extension.plugin;
}

const char *why_not_built_in(const opgain_instruction &it)
{
    if (it.memory.use != 0)
        return "an instruction with a memory operand cannot be built in";
    if (it.computes_latency != 0)
        return "to be built in it needs Verilog, which is clocked if its latency varies";
    return "to be built in it needs Verilog";
}

} // namespace

RtlExecution::RtlExecution(const InstructionSet &isa, const Program &program,
                           const Request &request, std::span<const Extension> extensions,
                           const Machine &machine, Bus &bus, Console &console,
                           const std::function<void()> &pulse)
    : isa(isa), program(program), request(request), extensions(extensions), machine(machine),
      bus(bus), console(console), cpu(program, machine.predictors, bus),
      board(request.core_library, machine.core, cpu.data.memory, bus, pulse), culprit(program.entry)
{
    cpu.r[isa.conventions.stack_pointer] = cpu.data.memory.push_arguments(request.arguments);
    try {
        isa.check_target(program.entry, cpu.data.memory);
    } catch (const Fault &fault) {
        throw RunError(std::string("The program's entry point ") + fault.what() + ".");
    }
    bus.connect(dma_memory);
    board.resume({program.entry, cpu.r[isa.conventions.stack_pointer], 0});
}

const RtlExecution::Decoded &RtlExecution::decode(uint32_t address)
{
    if (const auto found = known.find(address); found != known.end())
        return found->second;
    isa.check_target(address, cpu.data.memory);
    Decoded decoded{.function = program.function_at(address)};
    decoded.translation = isa.translate(address, cpu.data.memory, extensions, {}, decoded.ops);
    decoded.ops.push_back(end_op());
    return known[address] = std::move(decoded);
}

// Ibex has some instructions that opgain lacks. They could stop the core or move its trap vector.
void RtlExecution::require_supported(const Translation &translation, bool trapped) const
{
    const StaticInstruction &it = translation.instruction;
    if (translation.ending == Ending::Undefined)
        throw undefined_instruction(isa, program, it);
    if (!trapped || translation.ending == Ending::SystemCall)
        return;
    if (it.extension != nullptr)
        throw Fault("is " + name_of(*it.extension) + ", which the real Ibex lacks, and " +
                    why_not_built_in(*it.extension->definition) + "; use --backend builtin");
    if (translation.ending == Ending::ReadCounter)
        throw Fault(
            "reads cycle, time or instret, which the real Ibex lacks; read mcycle or minstret");
    throw Fault("is " + hex(it.word) + ", on which the real Ibex traps");
}

// The meaning runs too, so that its assertions and its checks of an index hold as everywhere.
void RtlExecution::check_results(const Decoded &decoded)
{
    const StaticInstruction &it = decoded.translation.instruction;
    cpu.decoded = &it;
    decoded.ops.front().run(decoded.ops.data(), cpu);
    for (const auto &[number, value] : board.results())
        if (cpu.r[number] != value)
            throw Fault("is " + name_of(*it.extension) + ", which gives " + hex(value) +
                        " on the real Ibex and " + hex(cpu.r[number]) + " by itself");
}

void RtlExecution::count(const Decoded &decoded, Cycle cycles)
{
    const StaticInstruction &it = decoded.translation.instruction;
    const Ending ending = decoded.translation.ending;
    tally.cycles += cycles;
    tally.instructions++;
    tally.branches += ending == Ending::Direct || ending == Ending::Indirect ? 1 : 0;
    if (it.extension != nullptr)
        tally.executed[it.extension->index]++;
    if (request.inspection)
        result.retirements.push_back({it.address, static_cast<uint32_t>(board.now())});
    if (request.profile) {
        const uint32_t function = decoded.function;
        tally.functions[function].cycles += cycles;
        tally.functions[function].instructions++;
        tally.addresses[it.address].cycles += cycles;
        tally.addresses[it.address].count++;
        if (function != caller && function < program.functions.size() &&
            program.functions[function].start == it.address)
            calls[function]++;
        caller = it.calls ? UINT32_MAX : function;
    }
    if (++result.instructions > request.instruction_limit)
        throw past_instruction_limit(request.instruction_limit, program.locate(it.address));
}

void RtlExecution::close_stretch()
{
    tally.loads = board.loads() - std::exchange(counted["loads"], board.loads());
    tally.stores = board.stores() - std::exchange(counted["stores"], board.stores());
    Stretch stretch{.calls = std::exchange(calls, {}), .tallies = {std::exchange(tally, {})}};
    bus.report(stretch.counters);
    for (auto &[name, count] : stretch.counters)
        count -= std::exchange(counted[name], count);
    regions.add(stretch);
}

void RtlExecution::mark(const Decoded &decoded)
{
    marks++;
    close_stretch();
    decoded.ops.front().run(decoded.ops.data(), cpu);
    const std::string place = program.locate(culprit);
    if (decoded.translation.ending == Ending::BeginRegion)
        regions.begin(isa.mark(cpu), place);
    else
        regions.end(isa.mark(cpu), place);
}

void RtlExecution::system_call(const StaticInstruction &instruction)
{
    isa.system_call(cpu, console);
    if (console.wants_time)
        tell_time(board.now(), machine.bus.core_mhz, cpu.data.memory, console);
    board.resume(
        {instruction.end(),
         cpu.r[isa.conventions.stack_pointer],
         cpu.r[isa.conventions.call_result],
         {cpu.visible_cycles.at(board.now()), cpu.visible_cycles.stopped},
         {cpu.visible_retired.at(result.instructions + marks), cpu.visible_retired.stopped}});
}

void RtlExecution::step()
{
    const Cycle before = board.now();
    CoreOutputs retired{};
    try {
        retired = board.run_until_retirement();
    } catch (const Fault &) {
        culprit = board.executing();
        throw;
    }
    // Where there is no code to decode, the instruction before is to blame.
    const Decoded &decoded = decode(retired.retired_address);
    culprit = retired.retired_address;
    require_supported(decoded.translation, retired.trapped);
    // The core has its own counters. Ours follow them, so as to restore them after a system call.
    if (decoded.translation.ending == Ending::ReadCounter)
        cpu.run_with_counts(decoded.ops.front(), board.now(), result.instructions + marks);
    if (decoded.translation.instruction.extension != nullptr)
        check_results(decoded);
    for (const auto &[number, value] : board.results())
        cpu.r[number] = value;

    const Ending ending = decoded.translation.ending;
    if (ending == Ending::BeginRegion || ending == Ending::EndRegion) {
        // What a device does during the mark's own cycles lies outside the region.
        bus.catch_up(ending == Ending::BeginRegion ? board.now() : before);
        return mark(decoded);
    }
    count(decoded, board.now() - before);
    if (bus.is_busy())
        bus.advance(board.now());
    if (ending == Ending::SystemCall)
        system_call(decoded.translation.instruction);
}

Result RtlExecution::run()
{
    try {
        while (!console.exit_code)
            step();
    } catch (const Fault &fault) {
        throw blame(program, culprit, fault.what());
    }
    bus.finish(board.now());
    close_stretch();
    for (const auto &[id, region] : regions.finish())
        result.regions[id] = summarise_program(region, 0, program, extensions);
    return std::move(result);
}

} // namespace opgain
