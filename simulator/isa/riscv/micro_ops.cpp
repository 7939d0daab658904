#include "isa/riscv/micro_ops.hpp"

#include "isa/riscv/decoder.hpp"

namespace opgain::riscv {
namespace {

// Nothing waits for x0, so its bit is free to pass an address from its calculation to its access.
constexpr ResourceSet ADDRESS = 1;

constexpr ResourceSet only(unsigned reg)
{
    return (ResourceSet{1} << reg) & ~ADDRESS;
}

// Of a load or a store. Those that are compressed all move a word.
bool moves_part(const StaticInstruction &instruction)
{
    return instruction.size == 4 && bits(instruction.word, 13, 12) != 2;
}

std::vector<MicroOp> accesses(const Instruction &it, unsigned words, bool is_narrow,
                              const Core &core)
{
    std::vector<MicroOp> ops;
    const ResourceSet address = core.address_uops ? ADDRESS : only(it.rs1);
    for (unsigned word = 0; word < words; word++) {
        if (core.address_uops)
            ops.push_back({only(it.rs1), ADDRESS});
        if (it.form == Form::Store)
            ops.push_back({address | only(it.rs2), 0, address, MicroOp::Store, MEM, 1});
        else
            ops.push_back({address, word + 1 == words ? only(it.rd) : 0, 0, MicroOp::Load, MEM, 1});
        if (is_narrow)
            ops.back().variety = MicroOp::Narrow;
    }
    return ops;
}

} // namespace

uint32_t constant_bits(uint32_t word)
{
    switch (word & 0x7f) {
    case 0x13: // arithmetic; in a shift, those bits also tell which
        return (word >> 12 & 3) == 1 ? 0 : 0xfff00000;
    case 0x03: // loads
        return 0xfff00000;
    case 0x23: // stores
    case 0x63: // branches
        return 0xfe000f80;
    case 0x17: // auipc
    case 0x37: // lui
    case 0x6f: // jal
        return 0xfffff000;
    default:
        return 0;
    }
}

std::vector<MicroOp> split(const StaticInstruction &instruction, bool executed, const Core &core)
{
    if (instruction.extension != nullptr)
        return split_extension(*instruction.extension, instruction.word, core, REGISTERS,
                               {.address = ADDRESS});
    const Instruction it = decode(instruction.word);
    if (it.row == nullptr)
        return {MicroOp{}};
    if (it.form == Form::Load || it.form == Form::Store)
        return accesses(it, instruction.straddles ? 2 : 1, moves_part(instruction), core);
    const MicroOp::Variety variety = it.row->variety;
    return {MicroOp{
        .sources = only(it.rs1) | only(it.rs2),
        .results = only(it.rd),
        .role = it.form == Form::SystemCall ? MicroOp::SystemCall : MicroOp::Compute,
        .unit = static_cast<uint8_t>(core.unit_named(it.row->unit)),
        .writes_pc =
            it.form == Form::Branch || variety == MicroOp::Jump || variety == MicroOp::FenceCode,
        .variety = it.form == Form::Division && !executed ? MicroOp::ZeroDivisor : variety,
    }};
}

} // namespace opgain::riscv
