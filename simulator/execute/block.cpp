#include "execute/block.hpp"

namespace opgain {

void BlockCache::translate(Block &block)
{
    const uint32_t function = program.function_at(block.address);
    PlaceInBlock place;
    block.end = block.address;
    while (block.ending == Ending::FallThrough && place.instructions < MAX_BLOCK_INSTRUCTIONS &&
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

    Block &block = blocks[address];
    block.address = address;
    translate(block);
    const uint32_t function = program.function_at(address);
    const bool starts_function =
        function < program.functions.size() && program.functions[function].start == address;
    block.code = {block.instructions, decoded, function, starts_function};
    decoded += block.instructions.size();
    return block;
}

void BlockCache::forget_paths()
{
    for (auto &[address, block] : blocks)
        std::ranges::fill(block.usual_paths, NO_PATH);
}

} // namespace opgain
