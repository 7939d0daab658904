#include "opgain/access_inst.hh"

#include <vector>

#include "arch/arm/regs/int.hh"
#include "base/intmath.hh"
#include "mem/packet.hh"
#include "opgain/base_inst.hh"

namespace gem5::opgain {
namespace {

using namespace ArmISA;

RegId base_of(ExtMachInst word, const opgain_memory_operand &operand)
{
    return intRegClass[bits(word.instBits, operand.base_shift + 3, operand.base_shift)];
}

class Access : public BaseInst {
  protected:
    Access(const char *name, ExtMachInst word, OpClass op_class,
           const opgain_memory_operand &operand)
        : BaseInst(name, word, op_class), size(operand.bytes), alignment(floorLog2(size)),
          all_bytes(size, true)
    {
        add_source(base_of(word, operand));
    }

    Addr address(ExecContext *context) const { return uint32_t(context->getRegOperand(this, 0)); }

    const unsigned size;
    const Request::Flags alignment;
    const std::vector<bool> all_bytes;
};

class Load : public Access {
  public:
    Load(ExtMachInst word, const opgain_memory_operand &operand)
        : Access("operand_load", word, MemReadOp, operand)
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
    Store(ExtMachInst word, const opgain_memory_operand &operand)
        : Access("operand_store", word, MemWriteOp, operand)
    {
        flags[IsStore] = true;
        add_source(int_reg::Ureg0);
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (!passes_condition(context))
            return NoFault;
        RegVal value = context->getRegOperand(this, 1);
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

class Increment : public BaseInst {
  public:
    Increment(ExtMachInst word, const opgain_memory_operand &operand)
        : BaseInst("operand_increment", word, IntAluOp), step(operand.bytes)
    {
        add_source(base_of(word, operand));
        add_result(base_of(word, operand));
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (passes_condition(context))
            context->setRegOperand(this, 0,
                                   RegVal{uint32_t(context->getRegOperand(this, 0) + step)});
        return NoFault;
    }

  private:
    const unsigned step;
};

} // namespace

StaticInstPtr with_memory_operand(ExtMachInst word, const opgain_instruction &description,
                                  const StaticInstPtr &meaning)
{
    const opgain_memory_operand &operand = description.memory;
    const bool loads = operand.use == OPGAIN_READS;
    std::vector<StaticInstPtr> steps;
    if (loads)
        steps = {new Load(word, operand)};
    else
        steps = {meaning, new Store(word, operand)};
    if (operand.increments != 0)
        steps.push_back(new Increment(word, operand));
    if (loads)
        steps.push_back(meaning);
    return new MacroInst(description.mnemonic, word, steps);
}

} // namespace gem5::opgain
