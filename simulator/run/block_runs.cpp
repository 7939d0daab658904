#include "run/block_runs.hpp"

#include <tuple>

namespace opgain {
namespace {

DescribedBlock describe(const Block &block, size_t length, const InstructionSet &isa)
{
    DescribedBlock described{};
    for (const StaticInstruction &it : block.instructions.first(length)) {
        const char *mnemonic = it.extension != nullptr ? it.extension->definition->mnemonic : "";
        described.instructions.push_back({it.address, it.word, it.size, mnemonic});
        isa.describe(it, described.instructions.back().actions);
    }
    if (length == block.instructions.size() && block.ending == Ending::Direct)
        described.target = Source::constant(block.target);
    if (length == block.instructions.size() && block.ending == Ending::Indirect)
        described.target = Source{static_cast<uint8_t>(block.target)};
    return described;
}

} // namespace

void PathRuns::count(const Trace &trace)
{
    runs.resize(trace.paths.size());
    for (const Step step : trace.steps)
        if (runs[step.path]++ == 0)
            counted.push_back(step.path);
}

BlockRuns PathRuns::take(std::span<const Path> paths)
{
    BlockRuns taken;
    for (const uint32_t number : std::exchange(counted, {}))
        taken[{paths[number].code->serial, paths[number].events.length}] +=
            std::exchange(runs[number], 0);
    return taken;
}

std::vector<DescribedBlock> describe_blocks(const BlockRuns &runs, const Executor &executor,
                                            const InstructionSet &isa)
{
    // The executor may have decoded the same instructions as several blocks.
    std::map<std::tuple<uint32_t, Context, uint8_t>, DescribedBlock> distinct;
    for (const auto &[part, count] : runs) {
        const auto [serial, length] = part;
        const Block &block = executor.block_numbered(serial);
        DescribedBlock &described = distinct[{block.address, block.context_after(0), length}];
        if (described.runs == 0)
            described = describe(block, length, isa);
        described.runs += count;
    }
    std::vector<DescribedBlock> blocks;
    blocks.reserve(distinct.size());
    for (auto &[start, described] : distinct)
        blocks.push_back(std::move(described));
    return blocks;
}

} // namespace opgain
