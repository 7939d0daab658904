#include "timing/micro_ops.hpp"

#include "error.hpp"

#include <bit>

namespace opgain {
namespace {

constexpr ResourceSet only(unsigned resource)
{
    return ResourceSet{1} << resource;
}
constexpr ResourceSet FLAGS = only(SIGN_AND_ZERO) | only(CARRY) | only(OVERFLOW);

// Nothing waits for pc: fetch knows it.
ResourceSet registers(unsigned set)
{
    return set & ~only(PC);
}

ResourceSet condition_flags(Condition condition)
{
    using enum Condition;
    switch (condition) {
    case AL:
        return 0;
    case CS:
    case CC:
        return only(CARRY);
    case VS:
    case VC:
        return only(OVERFLOW);
    case HI:
    case LS:
        return only(SIGN_AND_ZERO) | only(CARRY);
    default:
        return only(SIGN_AND_ZERO) | (condition >= GE ? only(OVERFLOW) : 0);
    }
}

ResourceSet flags_written(const Instruction &it)
{
    if (!it.sets_flags)
        return 0;
    if (it.kind == Kind::WriteStatus || (it.kind == Kind::Data && is_arithmetic(it.opcode)))
        return FLAGS;
    const bool shifts = it.operand != Operand::Immediate && it.operand != Operand::Register;
    return only(SIGN_AND_ZERO) | (shifts ? only(CARRY) : 0);
}

ResourceSet flags_read(const Instruction &it)
{
    if (it.kind == Kind::ReadStatus)
        return FLAGS;
    // A shift by a register that holds zero passes the old carry on.
    const bool keeps_carry =
        it.operand >= Operand::LslRegister && flags_written(it) != FLAGS && it.sets_flags;
    const bool uses_carry = it.operand == Operand::Rrx || adds_carry(it.opcode);
    return keeps_carry || uses_carry ? only(CARRY) : 0;
}

MicroOp computation(const Instruction &it, const Core &core)
{
    MicroOp op{.sources = registers(it.reads()) | flags_read(it),
               .results = registers(it.writes()) | flags_written(it),
               .writes_pc = it.writes_pc()};
    if (it.kind == Kind::Multiply) {
        op.unit = MUL;
    } else if (it.kind == Kind::SystemCall) {
        op.role = MicroOp::SystemCall;
    } else if (it.kind == Kind::Extension) {
        const opgain_instruction &definition = *it.extension->definition;
        const unsigned first = HIDDEN + it.extension->first_state;
        op.unit = core.unit_named(definition.unit);
        op.sources |= ResourceSet{definition.state_reads} << first;
        op.results |= ResourceSet{definition.state_writes} << first;
    }
    return op;
}

MicroOp access(bool loads, unsigned reg, ResourceSet address)
{
    const ResourceSet value = reg == PC ? 0 : only(reg);
    if (loads)
        return {address, value, 0, MicroOp::Load, MEM, reg == PC};
    return {address | value, 0, address, MicroOp::Store, MEM};
}

class Sequence {
  public:
    explicit Sequence(const Core &core) : address_uops(core.address_uops) {}

    void compute(ResourceSet sources, ResourceSet results) { ops.push_back({sources, results}); }

    // `written_back` is the base register, where it takes the address.
    void move_word(bool loads, unsigned reg, ResourceSet address, ResourceSet written_back = 0)
    {
        if (address_uops) {
            compute(address, only(ADDRESS) | written_back);
            ops.push_back(access(loads, reg, only(ADDRESS)));
            return;
        }
        ops.push_back(access(loads, reg, address));
        if (written_back != 0)
            compute(address, written_back);
    }

    void transfer(const Instruction &it)
    {
        const ResourceSet base = registers(only(it.rn));
        const ResourceSet sum = base | it.operand_reads() | flags_read(it);
        const bool is_double = it.width == Width::Double;
        if (it.indexing == Indexing::After) {
            ops.push_back(access(it.loads, it.rd, base));
            if (is_double)
                move_word(it.loads, it.rd + 1, base);
            compute(sum, base);
            return;
        }
        // Of a pair, the word that overwrites a part of the address goes last.
        const bool swapped = is_double && it.loads && (sum & only(it.rd)) != 0;
        if (is_double)
            move_word(it.loads, it.rd + (swapped ? 1 : 0), sum);
        move_word(it.loads, it.rd + (is_double && !swapped ? 1 : 0), sum,
                  it.indexing == Indexing::Before ? base : 0);
    }

    void multiple(const Instruction &it)
    {
        const bool writes_back = it.indexing != Indexing::Offset;
        const bool copies_base = it.loads || writes_back;
        if (copies_base)
            compute(only(it.rn), only(BASE));
        for (uint32_t list = it.immediate; list != 0; list &= list - 1) {
            move_word(it.loads, std::countr_zero(list), only(copies_base ? uint8_t{BASE} : it.rn));
            if (writes_back && list == it.immediate)
                compute(only(it.rn), only(it.rn));
        }
    }

    std::vector<MicroOp> ops;

  private:
    bool address_uops;
};

std::vector<MicroOp> unconditional_form(const Instruction &it, const Core &core)
{
    Sequence sequence(core);
    if (it.kind == Kind::Transfer) {
        sequence.transfer(it);
    } else if (it.kind == Kind::Multiple) {
        sequence.multiple(it);
    } else if (it.kind == Kind::Swap) {
        sequence.move_word(true, BASE, only(it.rn));
        sequence.move_word(false, it.rm, only(it.rn));
        sequence.compute(only(BASE), only(it.rd));
    } else {
        return {computation(it, core)};
    }
    return sequence.ops;
}

} // namespace

std::vector<MicroOp> split(const Instruction &it, bool executed, const Core &core)
{
    std::vector<MicroOp> ops = unconditional_form(it, core);
    for (MicroOp &op : ops) {
        const Unit &unit = core.units[op.unit];
        if (unit.count == 0 && executed)
            throw RunError("The instruction " + hex(it.word) + " at " + hex(it.address) +
                           " needs the unit " + unit.name + ", and the core has none; set units." +
                           unit.name + ".count to 1 or more.");
        // A branch waits for its flags either way. Anything else that is skipped waits for nothing.
        if (!executed)
            op = {.writes_pc = op.writes_pc};
        if (executed || op.writes_pc)
            op.sources |= condition_flags(it.condition);
    }
    return ops;
}

} // namespace opgain
