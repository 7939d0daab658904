#include "isa/aarch32/instruction.hpp"

#include "execute/extension_ops.hpp"
#include "plugins/extensions.hpp"

#include <bit>
#include <span>

namespace opgain::aarch32 {
namespace {

uint64_t only(unsigned reg, bool wanted = true)
{
    return wanted ? uint64_t{1} << reg : 0;
}

uint64_t registers_at(const Instruction &instruction, std::span<const uint8_t> shifts)
{
    uint64_t set = 0;
    for (const uint8_t shift : shifts)
        set |= only(instruction.register_at(shift));
    return set;
}

bool has_allowed_operands(const Instruction &it)
{
    const opgain_instruction &definition = *it.extension->definition;
    // Its later micro-operations would test the new carry.
    if ((definition.carry & OPGAIN_WRITES) != 0 && it.conditional())
        return false;
    if (definition.memory.use != 0 && it.register_at(definition.memory.base_shift) == PC)
        return false;
    const host::Displacement &added = it.extension->displacement;
    if (added.has_index() && it.register_at(added.field.shift) == PC)
        return false;
    return !it.reads_pc() && !it.writes_pc() &&
           !has_clashing_registers(*it.extension, it.word, REGISTERS);
}

Ending ending_of(const Instruction &it)
{
    switch (it.kind) {
    case Kind::Undefined:
        return Ending::Undefined;
    case Kind::SystemCall:
        return Ending::SystemCall;
    case Kind::BeginRegion:
        return Ending::BeginRegion;
    case Kind::EndRegion:
        return Ending::EndRegion;
    case Kind::Branch:
        return Ending::Direct;
    default:
        return it.writes_pc() ? Ending::Indirect : Ending::FallThrough;
    }
}

} // namespace

uint64_t Instruction::moved() const
{
    if (kind == Kind::Multiple)
        return uint64_t{immediate} << first_listed;
    return only(rd) | only(rd2, width == Width::Double);
}

unsigned Instruction::words_loaded() const
{
    if (kind == Kind::Extension)
        return words_loaded_by(*extension);
    return kind == Kind::Swap ? 1 : loads ? words_moved() : 0;
}

unsigned Instruction::words_moved() const
{
    if (kind == Kind::Transfer)
        return width == Width::Double || straddles ? 2 : 1;
    if (kind == Kind::Multiple)
        return std::popcount(immediate);
    return kind == Kind::Swap ? 2 : kind == Kind::Preload ? 1 : 0;
}

uint64_t Instruction::operand_reads() const
{
    return only(rm, operand >= Operand::Register) | only(rs, operand >= Operand::LslRegister);
}

uint64_t Instruction::reads() const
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
        return only(rn) | operand_reads() | (loads ? 0 : moved());
    case Kind::Extension:
        return registers_at(
            *this, {extension->definition->source_shift, extension->definition->source_count});
    default:
        return 0;
    }
}

uint64_t Instruction::writes() const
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
        return only(rn, indexing != Indexing::Offset) | (loads ? moved() : 0);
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

void decode_shift(Instruction &it, unsigned type, unsigned amount)
{
    it.operand = static_cast<Operand>(static_cast<unsigned>(Operand::Lsl) + type);
    it.immediate = amount;
    if (amount != 0)
        return;
    if (it.operand == Operand::Lsl)
        it.operand = Operand::Register;
    else if (it.operand == Operand::Ror)
        it.operand = Operand::Rrx;
    else
        it.immediate = 32;
}

void decode_extension(Instruction &it, const Extension &extension)
{
    it.extension = &extension;
    it.kind = Kind::Extension;
    if (!has_allowed_operands(it))
        it.kind = Kind::Undefined;
}

std::string why_forbidden(const StaticInstruction &it)
{
    return std::string("is ") + it.extension->definition->mnemonic + " of the extension " +
           it.extension->plugin +
           ", but with pc as an operand, one register for two results or for an address "
           "that changes, or a condition although it sets the carry";
}

std::string disassemble(const StaticInstruction &it, Condition condition)
{
    static constexpr std::array CONDITIONS = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                              "hi", "ls", "ge", "lt", "gt", "le", ""};
    return std::string(it.extension->definition->mnemonic) +
           CONDITIONS[static_cast<size_t>(condition)] + ' ' +
           operand_text(it, 'r', REGISTERS.field_mask);
}

Translation outline(const Instruction &it)
{
    return {.instruction = {.address = it.address,
                            .word = it.word,
                            .size = it.size,
                            .words_loaded = static_cast<uint8_t>(it.words_loaded()),
                            .conditional = it.conditional(),
                            .calls = it.links,
                            .straddles = it.straddles,
                            .extension = it.extension},
            .ending = ending_of(it),
            .site = {.address = it.address,
                     .size = it.size,
                     .conditional = it.conditional(),
                     .direct = it.kind == Kind::Branch,
                     .calls = it.links,
                     .returns = !it.links && (it.reads() & only(it.loads ? SP : LR)) != 0,
                     .is_branch = it.kind == Kind::Branch || it.kind == Kind::BranchToRegister},
            .target = it.kind == Kind::Branch ? it.immediate : PC};
}

} // namespace opgain::aarch32
