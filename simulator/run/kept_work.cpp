#include "run/kept_work.hpp"

#include <algorithm>

namespace opgain {
namespace {

constexpr size_t MOST_PROGRAMS = 8;
// A run that finds more is too long to gain much, and later runs would soon have to forget them.
constexpr size_t MOST_PATHS = 20'000;
// These are rounded up from what the heap holds.
constexpr size_t BYTES_OF_A_PROGRAM = 512 << 10;
constexpr size_t BYTES_OF_A_TIMER = 128 << 10;
constexpr size_t DECODED_BYTES = 128; // for an instruction or a path
constexpr size_t TIMED_BYTES = 32;    // likewise, in each timer

// What records more than counts may go by the numbers of blocks and paths.
bool only_counts(const Request &request)
{
    return !request.profile && !request.inspection && !request.excerpts && !request.lists_blocks &&
           request.activity == nullptr && request.witness == nullptr;
}

// A snapshot names the sets by a number that holds within one run.
bool has_store_sets(const Machine &machine)
{
    return machine.core.disambiguation == Disambiguation::StoreSets;
}

bool is_same(const Program &one, const Program &other)
{
    const auto segment = [](const Segment &it) {
        return std::tie(it.address, it.size, it.writable, it.executable, it.load_address,
                        it.content);
    };
    const auto extent = [](const Function &it) { return std::pair(it.start, it.end); };
    return one.entry == other.entry && one.stack_bytes == other.stack_bytes &&
           one.heap_bytes == other.heap_bytes &&
           std::ranges::equal(one.segments, other.segments, {}, segment, segment) &&
           std::ranges::equal(one.functions, other.functions, {}, extent, extent);
}

size_t bytes_of(const Program &program)
{
    size_t bytes = BYTES_OF_A_PROGRAM + 2 * program.functions.size() * sizeof(Function);
    for (const Segment &segment : program.segments)
        bytes += segment.content.size();
    return bytes;
}

size_t entries_of(const KnownCode &code)
{
    return code.blocks.instruction_count() + code.paths.all().size();
}

size_t bytes_of(const KeptProgram &kept)
{
    size_t bytes = bytes_of(kept.program) + DECODED_BYTES * entries_of(*kept.code);
    for (const KeptTimer &timer : kept.timers)
        bytes += timer.bytes;
    return bytes;
}

} // namespace

// A timer knows nothing of the device bus.
KeptTimer KeptProgram::take_timer(const Machine &machine)
{
    const auto found = std::ranges::find_if(timers, [&](const KeptTimer &it) {
        return it.machine.memory == machine.memory && it.machine.core == machine.core &&
               it.machine.predictors == machine.predictors;
    });
    if (found == timers.end())
        return {machine};
    KeptTimer taken = std::move(*found);
    timers.erase(found);
    return taken;
}

std::unique_ptr<KeptProgram> KeptWork::take(const InstructionSet &isa, const Program &program,
                                            const Request &request,
                                            std::span<const Extension> extensions,
                                            std::span<const Machine> machines)
{
    if (request.memo_bytes == 0 || !only_counts(request) ||
        std::ranges::any_of(machines, has_store_sets) || bytes_of(program) > most_bytes / 4)
        return nullptr;
    const auto found = std::ranges::find_if(programs, [&](const auto &kept) {
        return kept->isa == &isa && kept->plugins == request.plugins &&
               kept->extensions.size() == extensions.size() && is_same(kept->program, program);
    });
    if (found == programs.end())
        return std::make_unique<KeptProgram>(
            KeptProgram{program, request.plugins, &isa,
                        std::vector<Extension>(extensions.begin(), extensions.end()),
                        std::make_unique<KnownCode>(isa)});
    std::unique_ptr<KeptProgram> taken = std::move(*found);
    programs.erase(found);
    std::ranges::copy(extensions, taken->extensions.begin());
    return taken;
}

void KeptWork::keep(std::unique_ptr<KeptProgram> program, std::vector<KeptTimer> timers)
{
    if (program->code->paths.all().size() > MOST_PATHS || program->code->blocks.may_change())
        return;
    for (KeptTimer &kept : timers) {
        reuses += kept.runs++ != 0 ? 1 : 0;
        kept.last_use = ++uses;
        kept.bytes = BYTES_OF_A_TIMER + TIMED_BYTES * entries_of(*program->code) +
                     2 * kept.timer->memo_size();
        if (kept.bytes < most_bytes / 2)
            program->timers.push_back(std::move(kept));
    }
    program->last_use = ++uses;
    programs.push_back(std::move(program));
    if (programs.size() > MOST_PROGRAMS)
        programs.erase(programs.begin());
    while (bytes() > most_bytes)
        drop_oldest();
}

size_t KeptWork::bytes() const
{
    size_t bytes = 0;
    for (const auto &program : programs)
        bytes += bytes_of(*program);
    return bytes;
}

void KeptWork::drop_oldest()
{
    const auto oldest = std::ranges::min_element(programs, {}, [](const auto &it) {
        return it->timers.empty() ? it->last_use : it->timers.front().last_use;
    });
    if ((*oldest)->timers.empty())
        programs.erase(oldest);
    else
        (*oldest)->timers.pop_front();
}

} // namespace opgain
