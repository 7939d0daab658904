#include "execute/block.hpp"

#include <memory>

namespace opgain {

template <class Part> std::span<Part> BlockCache::allot(size_t count)
{
    return {std::pmr::polymorphic_allocator<Part>(&arena).allocate(count), count};
}

template <class Part> std::span<const Part> BlockCache::keep(const std::vector<Part> &parts)
{
    const std::span<Part> copy = allot<Part>(parts.size());
    std::ranges::uninitialized_copy(parts, copy);
    return copy;
}

void BlockCache::translate(Block &block, unsigned most, bool straddles)
{
    const uint32_t function = program.function_at(block.address);
    PlaceInBlock place{.straddles = straddles};
    block.end = block.address;
    ops.clear();
    instructions.clear();
    instruction_of_op.clear();
    bool computes_latency = false; // a path has room for one
    while (block.ending == Ending::FallThrough && !computes_latency && place.instructions < most &&
           memory.allows(block.end, Memory::Execute) &&
           program.function_at(block.end) == function) {
        const Translation next = isa.translate(block.end, memory, extensions, place, ops);
        const StaticInstruction &it = next.instruction;
        const PlaceInBlock after{place.instructions + 1, place.loads + it.words_loaded,
                                 place.conditionals + (it.conditional ? 1 : 0)};
        if (after.conditionals > MAX_BLOCK_CONDITIONALS || after.loads > MAX_BLOCK_LOADS ||
            (is_trap(next.ending) && place.instructions != 0)) {
            ops.resize(instruction_of_op.size());
            break;
        }
        instructions.push_back(it);
        instruction_of_op.resize(ops.size(), place.instructions);
        block.last_condition = it.conditional ? 1U << place.conditionals : 0;
        block.ending = next.ending;
        block.site = next.site;
        block.target = next.target;
        block.end = it.end();
        place = after;
        computes_latency =
            it.extension != nullptr && it.extension->definition->computes_latency != 0;
    }
    ops.push_back(end_op());
    block.ops = keep(ops);
    block.instructions = keep(instructions);
    block.instruction_of_op = keep(instruction_of_op);
    block.loads = place.loads;
    block.conditionals = place.conditionals;
    const size_t latencies = computes_latency ? OPGAIN_MAX_EXTRA_LATENCY + 1 : 1;
    block.usual_paths = allot<uint32_t>(4 * latencies << place.conditionals);
    std::ranges::fill(block.usual_paths, NO_PATH);
}

Block &BlockCache::at(uint32_t address)
{
    if (const auto known = blocks.find(address); known != blocks.end())
        return known->second;
    isa.check_target(address, memory);
    return fill(blocks[address], address, MAX_BLOCK_INSTRUCTIONS, false);
}

Block &BlockCache::straddling(uint32_t address)
{
    const auto [entry, is_new] = straddling_blocks.try_emplace(address);
    return is_new ? fill(entry->second, address, 1, true) : entry->second;
}

Block &BlockCache::first_of(Block &block)
{
    if (block.instructions.size() == 1)
        return block;
    const auto [entry, is_new] = single_blocks.try_emplace(block.address);
    return is_new ? fill(entry->second, block.address, 1, false) : entry->second;
}

Block &BlockCache::fill(Block &block, uint32_t address, unsigned most, bool straddles)
{
    block.address = address;
    translate(block, most, straddles);
    const uint32_t function = program.function_at(address);
    const bool starts_function =
        function < program.functions.size() && program.functions[function].start == address;
    block.code = {block.instructions, decoded, function, starts_function};
    decoded += block.instructions.size();
    return block;
}

void BlockCache::forget_paths()
{
    for (auto *kind : {&blocks, &straddling_blocks, &single_blocks})
        for (auto &[address, block] : *kind)
            std::ranges::fill(block.usual_paths, NO_PATH);
}

} // namespace opgain
