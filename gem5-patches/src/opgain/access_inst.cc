#include "opgain/access_inst.hh"

#include <vector>

#include "arch/arm/regs/int.hh"
#include "base/intmath.hh"
#include "mem/packet.hh"
#include "opgain/base_inst.hh"

namespace gem5::opgain {
namespace {

using namespace ArmISA;

RegId register_at(ExtMachInst word, unsigned shift)
{
    return intRegClass[bits(word.instBits, shift + 3, shift)];
}

// Its first sources are the operand's register, and the index if it adds one to that.
class Adder : public BaseInst {
  protected:
    Adder(const char *name, ExtMachInst word, OpClass op_class, const Extension &extension,
          bool adds)
        : BaseInst(name, word, op_class),
          displacement(adds ? extension.displacement : host::Displacement{})
    {
        add_source(register_at(word, extension.description->memory.base_shift));
        if (displacement.has_index())
            add_source(register_at(word, displacement.field.shift));
    }

    int terms() const { return displacement.has_index() ? 2 : 1; }

    uint32_t address(ExecContext *context) const
    {
        const uint32_t index = displacement.has_index() ? context->getRegOperand(this, 1) : 0;
        return context->getRegOperand(this, 0) + displacement.value(machInst.instBits, index);
    }

  private:
    const host::Displacement displacement;
};

class Access : public Adder {
  protected:
    Access(const char *name, ExtMachInst word, OpClass op_class, const Extension &extension)
        : Adder(name, word, op_class, extension, extension.displacement.moves_address()),
          size(extension.description->memory.bytes), alignment(floorLog2(size)),
          all_bytes(size, true)
    {
    }

    const unsigned size;
    const Request::Flags alignment;
    const std::vector<bool> all_bytes;
};

class Load : public Access {
  public:
    Load(ExtMachInst word, const Extension &extension)
        : Access("operand_load", word, MemReadOp, extension)
    {
        flags[IsLoad] = true;
        add_result(int_reg::Ureg0);
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (!passes_condition(context))
            return NoFault;
        RegVal value = 0;
        const Fault fault = context->readMem(address(context), reinterpret_cast<uint8_t *>(&value),
                                             size, alignment, all_bytes);
        context->setRegOperand(this, 0, value);
        return fault;
    }

    Fault initiateAcc(ExecContext *context, trace::InstRecord *) const override
    {
        if (!passes_condition(context))
            return NoFault;
        return context->initiateMemRead(address(context), size, alignment, all_bytes);
    }

    Fault completeAcc(Packet *packet, ExecContext *context, trace::InstRecord *) const override
    {
        context->setRegOperand(this, 0, RegVal{packet->getUintX(ByteOrder::little)});
        return NoFault;
    }
};

class Store : public Access {
  public:
    Store(ExtMachInst word, const Extension &extension)
        : Access("operand_store", word, MemWriteOp, extension)
    {
        flags[IsStore] = true;
        add_source(int_reg::Ureg0);
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (!passes_condition(context))
            return NoFault;
        RegVal value = context->getRegOperand(this, terms());
        return context->writeMem(reinterpret_cast<uint8_t *>(&value), size, address(context),
                                 alignment, nullptr, all_bytes);
    }

    Fault initiateAcc(ExecContext *context, trace::InstRecord *record) const override
    {
        return execute(context, record);
    }

    Fault completeAcc(Packet *, ExecContext *, trace::InstRecord *) const override
    {
        return NoFault;
    }
};

class Increment : public Adder {
  public:
    Increment(ExtMachInst word, const Extension &extension)
        : Adder("operand_increment", word, IntAluOp, extension, true)
    {
        add_result(register_at(word, extension.description->memory.base_shift));
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (passes_condition(context))
            context->setRegOperand(this, 0, RegVal{address(context)});
        return NoFault;
    }
};

} // namespace

StaticInstPtr with_memory_operand(ExtMachInst word, const Extension &extension,
                                  const StaticInstPtr &meaning)
{
    const opgain_memory_operand &operand = extension.description->memory;
    const bool loads = operand.use == OPGAIN_READS;
    std::vector<StaticInstPtr> steps;
    if (loads)
        steps = {new Load(word, extension)};
    else
        steps = {meaning, new Store(word, extension)};
    if (operand.increments != 0)
        steps.push_back(new Increment(word, extension));
    if (loads)
        steps.push_back(meaning);
    return new MacroInst(extension.description->mnemonic, word, steps);
}

} // namespace gem5::opgain
