#include "execute/block.hpp"

#include "execute/operand_log.hpp"
#include "execute/operand_notes.hpp"

#include <algorithm>
#include <memory>

namespace opgain {
namespace {

uint64_t key_of(uint32_t address, unsigned most, const PlaceInBlock &place)
{
    const uint64_t kind =
        most << 11 | place.misalignment << 9 | place.context << 1 | (place.straddles ? 1 : 0);
    return kind << 32 | address;
}

} // namespace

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

void BlockCache::translate(Block &block, unsigned most, PlaceInBlock place)
{
    const uint32_t boundary = program->next_boundary(block.address);
    block.end = block.address;
    ops.clear();
    instructions.clear();
    instruction_of_op.clear();
    unsigned most_latency = 0;
    bool is_full = false;
    while (block.ending == Ending::FallThrough && !is_full && place.instructions < most &&
           memory->allows(block.end, Memory::Execute) && block.end < boundary) {
        const Translation next = isa.translate(block.end, *memory, extensions, place, ops);
        const StaticInstruction &it = next.instruction;
        const PlaceInBlock after{place.instructions + 1, place.loads + it.words_loaded,
                                 place.conditionals + (it.conditional ? 1 : 0), false,
                                 next.next_context};
        if (after.conditionals > MAX_BLOCK_CONDITIONALS || after.loads > MAX_BLOCK_LOADS ||
            (is_trap(next.ending) && place.instructions != 0)) {
            ops.resize(instruction_of_op.size());
            break;
        }
        instructions.emplace_back(it).context = place.context;
        if (OperandLog::seeing_all(extensions) != nullptr && it.extension == nullptr &&
            !is_trap(next.ending)) [[unlikely]]
            ops.insert(ops.begin() + std::ssize(instruction_of_op),
                       OperandLog::watching_op(isa, instructions.back()));
        if (notes != nullptr && !is_trap(next.ending)) [[unlikely]] {
            const std::vector<Op> noting = notes->ops_for(instructions.back(), place.instructions);
            ops.insert(ops.begin() + std::ssize(instruction_of_op), noting.begin(), noting.end());
        }
        instruction_of_op.resize(ops.size(), place.instructions);
        block.last_condition = it.conditional ? 1U << place.conditionals : 0;
        block.ending = next.ending;
        block.site = next.site;
        block.target = next.target;
        block.end = it.end();
        place = after;
        most_latency = it.extension != nullptr && it.extension->definition->computes_latency != 0
                           ? OPGAIN_MAX_EXTRA_LATENCY
                           : next.most_extra_latency;
        is_full = most_latency != 0 || next.moves_many_words;
    }
    ops.push_back(end_op());
    block.ops = keep(ops);
    block.instructions = keep(instructions);
    block.instruction_of_op = keep(instruction_of_op);
    block.next_context = place.context;
    block.loads = place.loads;
    block.conditionals = place.conditionals;
    block.computes_latency = most_latency != 0;
    block.usual_paths = allot<PathId>(size_t{4} * (most_latency + 1) << place.conditionals);
    std::ranges::fill(block.usual_paths, NO_PATH);
}

void BlockCache::start_run(const Program &running, Memory &its_memory,
                           std::span<const Extension> its_extensions, OperandNotes *its_notes)
{
    program = &running;
    memory = &its_memory;
    extensions = its_extensions;
    notes = its_notes;
    met_count = 0;
    for (Block *block : std::span(all).subspan(1)) {
        block->host_code = nullptr;
        block->runs = 0;
        block->successors = {};
        block->wrong_paths_to_skip = 0;
        block->is_met = false;
    }
}

inline Block &BlockCache::meet(Block &block)
{
    met_count += std::exchange(block.is_met, true) ? 0 : 1;
    return block;
}

Block &BlockCache::at(uint32_t address, Context context)
{
    if (context != 0) [[unlikely]] {
        isa.check_target(address, *memory);
        return special_block(address, MAX_BLOCK_INSTRUCTIONS, {.context = context});
    }
    if (last_page.first != address / PAGE)
        last_page = {address / PAGE, &pages[address / PAGE]};
    uint32_t &place = (*last_page.second)[address % PAGE / 2];
    if (place == 0 || all[place]->address != address) { // an odd address is refused
        isa.check_target(address, *memory);
        make(address, MAX_BLOCK_INSTRUCTIONS, {});
        place = all.size() - 1;
    }
    return meet(*all[place]);
}

const Block *BlockCache::known_at(uint32_t address, Context context) const
{
    if (context != 0) [[unlikely]] {
        const auto found =
            special_blocks.find(key_of(address, MAX_BLOCK_INSTRUCTIONS, {.context = context}));
        return found != special_blocks.end() && found->second->is_met ? found->second : nullptr;
    }
    const auto page = pages.find(address / PAGE);
    const Block *block = page == pages.end() ? nullptr : all[page->second[address % PAGE / 2]];
    return block != nullptr && block->address == address && block->is_met ? block : nullptr;
}

Block &BlockCache::straddling(const StaticInstruction &access, uint8_t misalignment)
{
    return special_block(
        access.address, 1,
        {.straddles = true, .context = access.context, .misalignment = misalignment});
}

Block &BlockCache::first_of(Block &whole)
{
    if (whole.instructions.size() == 1)
        return whole;
    return special_block(whole.address, 1, {.context = whole.context_after(0)});
}

const Block &BlockCache::numbered(uint32_t serial) const
{
    const auto serial_of = [](const Block *block) { return block->code.serial; };
    return **std::ranges::lower_bound(all.begin() + 1, all.end(), serial, {}, serial_of);
}

Block &BlockCache::special_block(uint32_t address, unsigned most, PlaceInBlock place)
{
    Block *&block = special_blocks[key_of(address, most, place)];
    if (block == nullptr)
        block = make(address, most, place);
    return meet(*block);
}

Block *BlockCache::make(uint32_t address, unsigned most, PlaceInBlock place)
{
    static_assert(std::is_trivially_destructible_v<Block>);
    Block &block = *all.emplace_back(std::construct_at(allot<Block>(1).data()));
    block.address = address;
    translate(block, most, place);
    // A block is shorter than a page, and the instruction after it may have been fetched too.
    for (const uint32_t end : {address, block.end + 3})
        has_writable_code |=
            memory->allows(end, Memory::Write) && memory->allows(end, Memory::Execute);
    const uint32_t function = program->function_at(address);
    const bool starts_function =
        function < program->functions.size() && program->functions[function].start == address;
    block.code = {block.instructions, decoded, function, starts_function};
    decoded += block.instructions.size();
    return &block;
}

void BlockCache::forget_paths()
{
    for (const Block *block : std::span(all).subspan(1))
        std::ranges::fill(block->usual_paths, NO_PATH);
}

} // namespace opgain
