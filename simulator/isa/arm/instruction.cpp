#include "isa/arm/instruction.hpp"

#include <bit>
#include <span>

namespace opgain::arm {
namespace {

unsigned only(unsigned reg, bool wanted = true)
{
    return wanted ? 1U << reg : 0;
}

unsigned registers_at(const Instruction &instruction, std::span<const uint8_t> shifts)
{
    unsigned set = 0;
    for (const uint8_t shift : shifts)
        set |= only(instruction.register_at(shift));
    return set;
}

unsigned moved_registers(const Instruction &instruction)
{
    if (instruction.kind == Kind::Multiple)
        return instruction.immediate;
    return only(instruction.rd) | only(instruction.rd + 1, instruction.width == Width::Double);
}

} // namespace

unsigned Instruction::words_moved() const
{
    if (kind == Kind::Transfer)
        return width == Width::Double ? 2 : 1;
    if (kind == Kind::Multiple)
        return std::popcount(immediate);
    return kind == Kind::Swap ? 2 : kind == Kind::Preload ? 1 : 0;
}

uint16_t Instruction::operand_reads() const
{
    return only(rm, operand >= Operand::Register) | only(rs, operand >= Operand::LslRegister);
}

uint16_t Instruction::reads() const
{
    switch (kind) {
    case Kind::Data:
        return only(rn, !only_moves(opcode)) | operand_reads();
    case Kind::Multiply:
        return only(rm) | only(rs) | only(rn, accumulates) |
               only(rd, accumulates && is_long(product));
    case Kind::Saturate:
    case Kind::Swap:
        return only(rn) | only(rm);
    case Kind::CountZeros:
    case Kind::BranchToRegister:
        return only(rm);
    case Kind::WriteStatus:
        return operand_reads();
    case Kind::Transfer:
    case Kind::Multiple:
    case Kind::Preload:
        return only(rn) | operand_reads() | (loads ? 0 : moved_registers(*this));
    case Kind::Extension:
        return registers_at(
            *this, {extension->definition->source_shift, extension->definition->source_count});
    default:
        return 0;
    }
}

uint16_t Instruction::writes() const
{
    switch (kind) {
    case Kind::Data:
        return only(rd, !only_compares(opcode));
    case Kind::Multiply:
        return only(rd) | only(rn, is_long(product));
    case Kind::Saturate:
    case Kind::CountZeros:
    case Kind::ReadStatus:
    case Kind::Swap:
        return only(rd);
    case Kind::Transfer:
    case Kind::Multiple:
        return only(rn, indexing != Indexing::Offset) | (loads ? moved_registers(*this) : 0);
    case Kind::Branch:
    case Kind::BranchToRegister:
        return only(PC) | only(LR, links);
    case Kind::SystemCall:
        return only(0);
    case Kind::Extension:
        return registers_at(
            *this, {extension->definition->result_shift, extension->definition->result_count});
    default:
        return 0;
    }
}

} // namespace opgain::arm
