#include "execute/block.hpp"

namespace opgain {

void BlockCache::translate(Block &block, bool straddles)
{
    const uint32_t function = program.function_at(block.address);
    const unsigned most = straddles ? 1 : MAX_BLOCK_INSTRUCTIONS;
    PlaceInBlock place{.straddles = straddles};
    block.end = block.address;
    while (block.ending == Ending::FallThrough && place.instructions < most &&
           memory.allows(block.end, Memory::Execute) &&
           program.function_at(block.end) == function) {
        const Translation next = isa.translate(block.end, memory, extensions, place, block.ops);
        const StaticInstruction &it = next.instruction;
        const PlaceInBlock after{place.instructions + 1, place.loads + it.words_loaded,
                                 place.conditionals + (it.conditional ? 1 : 0)};
        if (after.conditionals > MAX_BLOCK_CONDITIONALS || after.loads > MAX_BLOCK_LOADS ||
            (is_trap(next.ending) && place.instructions != 0)) {
            block.ops.resize(block.instruction_of_op.size());
            break;
        }
        block.instructions.push_back(it);
        block.instruction_of_op.resize(block.ops.size(), place.instructions);
        block.last_condition = it.conditional ? 1U << place.conditionals : 0;
        block.ending = next.ending;
        block.site = next.site;
        block.target = next.target;
        block.end = it.end();
        place = after;
    }
    block.ops.push_back(end_op());
    block.loads = place.loads;
    block.usual_paths.assign(size_t{4} << place.conditionals, NO_PATH);
}

Block &BlockCache::at(uint32_t address)
{
    if (const auto known = blocks.find(address); known != blocks.end())
        return known->second;
    isa.check_target(address, memory);
    return fill(blocks[address], address, false);
}

Block &BlockCache::straddling(uint32_t address)
{
    const auto [entry, is_new] = straddling_blocks.try_emplace(address);
    return is_new ? fill(entry->second, address, true) : entry->second;
}

Block &BlockCache::fill(Block &block, uint32_t address, bool straddles)
{
    block.address = address;
    translate(block, straddles);
    const uint32_t function = program.function_at(address);
    const bool starts_function =
        function < program.functions.size() && program.functions[function].start == address;
    block.code = {block.instructions, decoded, function, starts_function};
    decoded += block.instructions.size();
    return block;
}

void BlockCache::forget_paths()
{
    for (auto *kind : {&blocks, &straddling_blocks})
        for (auto &[address, block] : *kind)
            std::ranges::fill(block.usual_paths, NO_PATH);
}

} // namespace opgain
