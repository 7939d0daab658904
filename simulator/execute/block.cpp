#include "execute/block.hpp"

#include "isa/decoder.hpp"

namespace opgain {
namespace {

bool traps(const Instruction &it)
{
    return it.kind == Kind::Undefined || it.kind == Kind::SystemCall || it.is_mark();
}

Op op_for(const Instruction &it, unsigned index, unsigned first_slot)
{
    switch (it.kind) {
    case Kind::Data:
        return data_op(it);
    case Kind::Multiply:
    case Kind::Saturate:
    case Kind::CountZeros:
        return multiply_op(it);
    case Kind::ReadStatus:
    case Kind::WriteStatus:
        return status_op(it);
    case Kind::Transfer:
    case Kind::Multiple:
    case Kind::Swap:
        return memory_op(it, first_slot);
    case Kind::Branch:
    case Kind::BranchToRegister:
        return branch_op(it);
    case Kind::Extension:
        return extension_op(it, index);
    default:
        return idle_op();
    }
}

void translate(Block &block)
{
    unsigned conditionals = 0;
    for (unsigned index = 0; index < block.instructions.size(); index++) {
        const Instruction &it = block.instructions[index];
        if (it.reads() >> PC != 0)
            block.ops.push_back(constant_op(PC, it.address + 8));
        block.last_condition = it.conditional() ? 1U << conditionals : 0;
        if (it.conditional())
            block.ops.push_back(condition_op(it.condition, conditionals++));
        block.ops.push_back(op_for(it, index, block.loads));
        block.instruction_of_op.resize(block.ops.size(), index);
        block.loads += it.words_loaded();
    }
    block.ops.push_back(end_op());
    block.usual_paths.assign(size_t{4} << conditionals, NO_PATH);

    const Instruction &last = block.instructions.back();
    if (traps(last)) {
        block.ending = Block::Ending::Trap;
    } else if (last.writes_pc()) {
        block.ending = last.kind == Kind::Branch ? Block::Ending::Direct : Block::Ending::Indirect;
        block.site = BranchSite(last);
        block.target = last.immediate;
    }
}

} // namespace

std::vector<Instruction> BlockCache::decode_from(uint32_t address)
{
    const uint32_t function = program.function_at(address);
    std::vector<Instruction> instructions;
    unsigned conditionals = 0;
    unsigned loads = 0;
    for (; instructions.size() < MAX_BLOCK_INSTRUCTIONS; address += 4) {
        if (!memory.allows(address, Memory::Execute) || program.function_at(address) != function)
            break;
        const Instruction it = decode(address, memory.fetch(address), extensions);
        conditionals += it.conditional() ? 1 : 0;
        loads += it.words_loaded();
        if (conditionals > MAX_BLOCK_CONDITIONALS || loads > MAX_BLOCK_LOADS ||
            (traps(it) && !instructions.empty()))
            break;
        instructions.push_back(it);
        if (traps(it) || it.writes_pc())
            break;
    }
    return instructions;
}

Block &BlockCache::at(uint32_t address)
{
    if (const auto known = blocks.find(address); known != blocks.end())
        return known->second;
    if (address % 2 != 0)
        throw Fault("jumps to Thumb code at " + hex(address) + "; compile everything with -marm");
    if (address % 4 != 0 || !memory.allows(address, Memory::Execute))
        throw Fault("leads to " + hex(address) + ", where the program has no code");

    Block &block = blocks[address];
    block.address = address;
    block.instructions = decode_from(address);
    const uint32_t function = program.function_at(address);
    const bool starts_function =
        function < program.functions.size() && program.functions[function].start == address;
    block.code = {block.instructions, decoded, function, starts_function};
    decoded += block.instructions.size();
    translate(block);
    return block;
}

void BlockCache::forget_paths()
{
    for (auto &[address, block] : blocks)
        std::ranges::fill(block.usual_paths, NO_PATH);
}

} // namespace opgain
