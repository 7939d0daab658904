#include "opgain/swap_inst.hh"

#include "arch/arm/regs/int.hh"
#include "opgain/base_inst.hh"

namespace gem5::opgain {
namespace {

using namespace ArmISA;

class MoveLoaded : public BaseInst {
  public:
    explicit MoveLoaded(ExtMachInst word) : BaseInst("swp_mov", word, IntAluOp)
    {
        add_source(int_reg::Ureg0);
        add_result(intRegClass[bits(word.instBits, 15, 12)]);
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (passes_condition(context))
            context->setRegOperand(this, 0, context->getRegOperand(this, 0));
        return NoFault;
    }
};

// The LDR, LDRB, STR or STRB with the swap's condition, size and address.
ExtMachInst access_of(ExtMachInst swap, bool is_load, uint32_t reg)
{
    constexpr uint32_t condition_size_and_base = 0xf04f0000;
    constexpr uint32_t store_at_offset_zero = 0x05800000;
    ExtMachInst access = swap;
    access.instBits = (swap.instBits & condition_size_and_base) | store_at_offset_zero |
                      uint32_t{is_load} << 20 | reg << 12;
    access.sevenAndFour = 0;
    access.isMisc = 0;
    return access;
}

} // namespace

StaticInstPtr make_swap(ExtMachInst word, const StockDecoder &stock)
{
    // The loaded word waits in a scratch register, since Rd may be Rm.
    const StaticInstPtr load = stock(access_of(word, true, bits(word.instBits, 15, 12)));
    load->setDestRegIdx(0, int_reg::Ureg0);
    const StaticInstPtr store = stock(access_of(word, false, bits(word.instBits, 3, 0)));
    return new MacroInst(bits(word.instBits, 22) ? "swpb" : "swp", word,
                         {load, store, new MoveLoaded(word)});
}

} // namespace gem5::opgain
