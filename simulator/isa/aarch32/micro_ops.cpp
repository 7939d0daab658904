#include "isa/aarch32/micro_ops.hpp"

#include <algorithm>
#include <bit>

namespace opgain::aarch32 {
namespace {

// Nothing waits for pc: fetch knows it.
ResourceSet registers(uint64_t set)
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
        return only(CARRY_FLAG);
    case VS:
    case VC:
        return only(OVERFLOW_FLAG);
    case HI:
    case LS:
        return only(SIGN_AND_ZERO_FLAGS) | only(CARRY_FLAG);
    default:
        return only(SIGN_AND_ZERO_FLAGS) | (condition >= GE ? only(OVERFLOW_FLAG) : 0);
    }
}

ResourceSet flags_written(const Instruction &it, const Core &core)
{
    if (!it.sets_flags)
        return 0;
    if (!core.split_flags || it.kind == Kind::WriteStatus || is_arithmetic(it.opcode))
        return FLAGS;
    return only(SIGN_AND_ZERO_FLAGS) | (it.kind == Kind::Data ? only(CARRY_FLAG) : 0);
}

ResourceSet flags_read(const Instruction &it, const Core &core)
{
    if (it.kind == Kind::ReadStatus)
        return FLAGS;
    if (it.operand == Operand::Rrx || adds_carry(it.opcode))
        return only(CARRY_FLAG);
    // The shifter takes the carry in, whether or not this use of it needs that.
    const bool logical = it.kind == Kind::Data && !is_arithmetic(it.opcode);
    const bool by_register = it.operand >= Operand::Register;
    if (core.split_flags) {
        const bool constant_shift = by_register && it.operand < Operand::LslRegister;
        return logical && (it.sets_flags || constant_shift) ? only(CARRY_FLAG) : 0;
    }
    return it.operand > Operand::Register || (logical && it.sets_flags && by_register) ? FLAGS : 0;
}

MicroOp computation(const Instruction &it, const Core &core)
{
    MicroOp op{.sources = registers(it.reads()) | flags_read(it, core),
               .results = registers(it.writes()) | flags_written(it, core),
               .writes_pc = it.writes_pc()};
    if (it.kind == Kind::Multiply)
        op.unit = MUL;
    else if (it.kind == Kind::SystemCall)
        op.role = MicroOp::SystemCall;
    return op;
}

// The micro-operations of an instruction that loads or stores.
class Accesses {
  public:
    Accesses(const Instruction &it, const Core &core) : it(it), core(core) {}

    std::vector<MicroOp> split()
    {
        ops.reserve(2 * it.words_moved() + 1);
        if (it.kind == Kind::Transfer)
            transfer();
        else if (it.kind == Kind::Multiple)
            multiple();
        else if (it.kind == Kind::Preload)
            preload();
        else
            swap();
        return std::move(ops);
    }

  private:
    void compute(ResourceSet sources, ResourceSet results) { ops.push_back({sources, results}); }

    // `moved` is a set of one or two registers.
    void access(bool loads, ResourceSet moved, ResourceSet address)
    {
        const uint8_t words = (moved & (moved - 1)) == 0 ? 1 : 2;
        if (loads)
            ops.push_back(
                {address, registers(moved), 0, MicroOp::Load, MEM, words, (moved & only(PC)) != 0});
        else
            ops.push_back({address | registers(moved), 0, address, MicroOp::Store, MEM, words});
        if (it.width != Width::Word && it.width != Width::Double)
            ops.back().variety = MicroOp::Narrow;
    }

    void address_and_access(bool loads, ResourceSet moved, ResourceSet address)
    {
        if (core.address_uops)
            compute(address, only(ADDRESS));
        access(loads, moved, core.address_uops ? only(ADDRESS) : address);
    }

    // Takes the registers of the next access out of the list.
    ResourceSet take(ResourceSet &list, bool may_pair) const
    {
        const ResourceSet before = list;
        list &= list - 1;
        if (may_pair && core.word_pairs)
            list &= list - 1;
        return before ^ list;
    }

    void transfer()
    {
        const ResourceSet base = registers(only(it.rn));
        const ResourceSet sum = base | it.operand_reads() | flags_read(it, core);
        const ResourceSet written_back = it.indexing == Indexing::Offset ? 0 : base;
        const bool sum_first = core.address_uops && it.indexing != Indexing::After;
        ResourceSet address = it.indexing == Indexing::After ? base : sum;
        if (sum_first) {
            compute(sum, only(ADDRESS) | written_back);
            address = only(ADDRESS);
        }
        const bool doubled = it.width == Width::Double;
        if (doubled && core.word_pairs) {
            access(it.loads, it.moved(), address);
            ops.back().words = 2; // even if it stores one register twice
        } else {
            access(it.loads, it.straddles && it.loads ? 0 : only(it.rd), address);
            if (doubled || it.straddles)
                address_and_access(it.loads, only(doubled ? it.rd2 : it.rd), address);
        }
        if (!sum_first && written_back != 0)
            compute(sum, written_back);
    }

    void multiple()
    {
        const ResourceSet base = only(it.rn);
        const bool writes_back = it.indexing != Indexing::Offset;
        const bool copies_base =
            core.address_uops ? it.loads || writes_back : it.loads && (it.moved() & base) != 0;
        if (copies_base)
            compute(base, only(BASE));
        for (ResourceSet list = it.moved(); list != 0;) {
            const bool first = list == it.moved();
            address_and_access(it.loads, take(list, it.loads), copies_base ? only(BASE) : base);
            // The base can move on as soon as no access needs it.
            if (writes_back && (copies_base ? first : list == 0))
                compute(base, base);
        }
        // The jump must come last, so the loaded address waits in a spare register.
        if (!ops.back().writes_pc && it.writes_pc()) {
            MicroOp &load = *std::ranges::find_if(ops, &MicroOp::writes_pc);
            load.writes_pc = false;
            load.results |= only(ADDRESS);
            ops.push_back({.sources = only(ADDRESS), .writes_pc = true});
        }
    }

    void preload()
    {
        address_and_access(true, only(0), registers(it.reads()) | flags_read(it, core));
        ops.back().results = 0;
    }

    void swap()
    {
        address_and_access(true, only(it.rd), only(it.rn));
        ops.back().results = only(BASE);
        address_and_access(false, only(it.rm), only(it.rn));
        compute(only(BASE), only(it.rd));
    }

    const Instruction &it;
    const Core &core;
    std::vector<MicroOp> ops;
};

void make_conditional(MicroOp &op, Condition condition, bool executed, const Core &core)
{
    if (core.merges_predicated) {
        constexpr ResourceSet temporaries = only(ADDRESS) | only(BASE) | only(MEMORY_OPERAND);
        op.sources |= condition_flags(condition) | (op.results & ~temporaries);
        op.hidden_sources |= op.hidden_results;
        if (!executed) {
            op.failed_role = op.role;
            op.role = MicroOp::Compute;
            op.address = op.words = 0;
        }
        return;
    }
    if (!executed)
        op = {.writes_pc = op.writes_pc};
    if (executed || op.writes_pc) // a branch waits for its flags either way
        op.sources |= condition_flags(condition);
}

} // namespace

std::vector<MicroOp> split(const Instruction &it, const Core &core)
{
    if (it.kind == Kind::Extension)
        return split_extension(*it.extension, it.word, core, REGISTERS,
                               {.address = only(ADDRESS),
                                .carry = core.split_flags ? only(CARRY_FLAG) : FLAGS,
                                .increments = true});
    if (it.words_moved() != 0)
        return Accesses(it, core).split();
    return {computation(it, core)};
}

void apply_condition(std::span<MicroOp> ops, Condition condition, bool executed, const Core &core)
{
    if (condition != Condition::AL)
        for (MicroOp &op : ops)
            make_conditional(op, condition, executed, core);
}

} // namespace opgain::aarch32
