#include "opgain/extension_inst.hh"

#include <algorithm>
#include <sstream>

#include "arch/arm/faults.hh"
#include "arch/arm/regs/cc.hh"
#include "arch/arm/regs/int.hh"
#include "arch/arm/regs/vec.hh"
#include "arch/generic/debugfaults.hh"
#include "opgain/access_inst.hh"
#include "opgain/guest.hh"
#include "opgain/guest_insts.hh"
#include "sim/insttracer.hh"

namespace gem5::opgain {
namespace {

using namespace ArmISA;

void multiply_and_accumulate(opgain_operands *operands)
{
    // MULGF has two sources, so that its accumulator comes in as zero.
    uint64_t sum = uint64_t{operands->source[3]} << 32 | operands->source[2];
    for (int bit = 0; bit < 32; bit++)
        if (bits(operands->source[1], bit))
            sum ^= uint64_t{operands->source[0]} << bit;
    operands->result[0] = bits(sum, 31, 0);
    operands->result[1] = bits(sum, 63, 32);
}

// cond 0000 01a1 RdHi RdLo Rm 1001 Rn
constexpr opgain_instruction polynomial_multiply(const char *mnemonic, bool accumulates)
{
    opgain_instruction multiply{};
    multiply.mnemonic = mnemonic;
    multiply.syntax = "%r0, %r1, %s0, %s1";
    multiply.unit = "poly_mul";
    multiply.mask = 0x0ff000f0;
    multiply.match = accumulates ? 0x00700090 : 0x00500090;
    multiply.source_count = accumulates ? 4 : 2;
    multiply.result_count = 2;
    multiply.source_shift[1] = 8;
    multiply.source_shift[2] = multiply.result_shift[0] = 12;
    multiply.source_shift[3] = multiply.result_shift[1] = 16;
    multiply.execute = multiply_and_accumulate;
    return multiply;
}

constexpr opgain_instruction mulgf = polynomial_multiply("mulgf", false);
constexpr opgain_instruction macgf = polynomial_multiply("macgf", true);

RegIndex register_at(uint32_t word, unsigned shift)
{
    return bits(word, shift + 3, shift);
}

// Hidden words live in the floating-point registers, which ARMv5TE lacks. So both cores track
// them, and O3 renames them, like any register.
RegId hidden_register(unsigned index)
{
    return vecElemClass[index];
}

class Undefined : public BaseInst {
  public:
    Undefined(ExtMachInst word, const char *name) : BaseInst(name, word, No_OpClass)
    {
        add_condition();
    }

    Fault execute(ExecContext *context, trace::InstRecord *) const override
    {
        if (!passes_condition(context))
            return NoFault;
        return std::make_shared<UndefinedInstruction>(machInst, true, mnemonic);
    }
};

} // namespace

bool Extension::accepts(uint32_t word) const
{
    const auto is_pc = [word](uint8_t shift) { return register_at(word, shift) == int_reg::Pc; };
    const uint8_t *sources = description->source_shift;
    const uint8_t *results = description->result_shift;
    if (std::any_of(sources, sources + description->source_count, is_pc) ||
        std::any_of(results, results + description->result_count, is_pc))
        return false;
    if (description->memory.use != 0 && is_pc(description->memory.base_shift))
        return false;
    if ((description->carry & OPGAIN_WRITES) != 0 && bits(word, 31, 28) != COND_AL)
        return false;
    if (displacement.has_index() && is_pc(displacement.field.shift))
        return false;
    const auto set_at = [word](uint8_t shift) { return uint64_t{1} << register_at(word, shift); };
    return !host::has_clashing_registers(*description, set_at) &&
           !displacement.clashes(*description, set_at);
}

std::deque<Extension> &plugin_extensions()
{
    static std::deque<Extension> extensions;
    return extensions;
}

const Extension *find_extension(uint32_t word)
{
    static const Extension built_in[] = {{&mulgf, "mulgf", enums::PolyMult, 0},
                                         {&macgf, "mulgf", enums::PolyMult, 0}};
    if (bits(word, 31, 28) == COND_UC)
        return nullptr;
    const auto matches = [word](const Extension &extension) {
        return (word & extension.description->mask) == extension.description->match;
    };
    for (const Extension &extension : plugin_extensions())
        if (matches(extension))
            return &extension;
    const Extension *found = std::find_if(std::begin(built_in), std::end(built_in), matches);
    return found != std::end(built_in) ? found : nullptr;
}

ExtensionInst::ExtensionInst(ExtMachInst word, const Extension &extension)
    : BaseInst(extension.description->mnemonic, word, extension.op_class),
      description(*extension.description), displacement(extension.displacement),
      state_use(host::state_use(description, word.instBits))
{
    for (int i = 0; i < description.source_count; i++)
        add_source(intRegClass[register_at(word.instBits, description.source_shift[i])]);
    host::for_each_bit(state_use.reads,
                       [&](unsigned i) { add_source(hidden_register(extension.first_state + i)); });
    if (description.memory.use == OPGAIN_READS)
        add_source(int_reg::Ureg0);
    if ((description.carry & OPGAIN_READS) != 0)
        add_source(cc_reg::C);

    for (int i = 0; i < description.result_count; i++)
        add_result(intRegClass[register_at(word.instBits, description.result_shift[i])]);
    host::for_each_bit(state_use.writes,
                       [&](unsigned i) { add_result(hidden_register(extension.first_state + i)); });
    if (description.memory.use == OPGAIN_WRITES)
        add_result(int_reg::Ureg0);
    if ((description.carry & OPGAIN_WRITES) != 0)
        add_result(cc_reg::C);

    add_condition();
    for (int i = 0; i < description.immediate_count; i++)
        immediates.immediate[i] = host::immediate_of(description, word.instBits, i);
    any_computes_latency |= computes_latency();
}

std::string ExtensionInst::call(const SourceReader &source, opgain_operands &operands,
                                State &state) const
{
    operands = immediates;
    operands.state = state.data();
    int next = 0;
    for (; next < description.source_count; next++)
        operands.source[next] = source(next);
    host::for_each_bit(state_use.reads, [&](unsigned i) { state[i] = source(next++); });
    if (description.memory.use == OPGAIN_READS)
        operands.memory = source(next++);
    if ((description.carry & OPGAIN_READS) != 0)
        operands.carry = source(next) != 0 ? 1 : 0;

    const opgain_instruction *const volatile running = &description;
    host::CrashGuard<opgain_instruction> guard(running);
    if (sigsetjmp(guard.landing, 0) != 0)
        return guard.deed(description);
    try {
        host::call_meaning(description, operands);
    } catch (const ::opgain::Fault &failure) {
        return failure.what();
    }
    return "";
}

Fault ExtensionInst::execute(ExecContext *context, trace::InstRecord *record) const
{
    if (!passes_condition(context))
        return NoFault;
    opgain_operands operands;
    State state{};
    // On a wrong path the fault is never taken.
    const std::string deed =
        call([&](int index) { return context->getRegOperand(this, index); }, operands, state);
    if (!deed.empty() && Guest::running() != nullptr)
        return make_fault(deed);
    if (!deed.empty())
        return std::make_shared<GenericISA::M5FatalFault>("An instruction %s.", deed);

    int next = 0;
    for (; next < description.result_count; next++)
        context->setRegOperand(this, next, RegVal{operands.result[next]});
    host::for_each_bit(state_use.writes,
                       [&](unsigned i) { context->setRegOperand(this, next++, RegVal{state[i]}); });
    if (description.memory.use == OPGAIN_WRITES)
        context->setRegOperand(this, next++, RegVal{operands.memory});
    if ((description.carry & OPGAIN_WRITES) != 0)
        context->setRegOperand(this, next, RegVal{operands.carry != 0});
    if (record != nullptr && description.result_count != 0)
        record->setData(uint64_t{operands.result[1]} << 32 | operands.result[0]);
    return NoFault;
}

Cycles ExtensionInst::extra_latency(const SourceReader &source) const
{
    opgain_operands operands;
    State state{};
    const bool runs = condition_holds(source) && call(source, operands, state).empty();
    return Cycles(runs ? operands.extra_latency : 0);
}

std::string ExtensionInst::generateDisassembly(Addr, const loader::SymbolTable *) const
{
    std::ostringstream text;
    printMnemonic(text);
    const uint32_t word = machInst.instBits;
    const auto name_at = [&](unsigned shift) {
        std::ostringstream name;
        printIntReg(name, register_at(word, shift));
        return name.str();
    };
    text << displacement.put_in(host::operand_text(description, word, name_at), word, name_at);
    return text.str();
}

StaticInstPtr make_extension(ExtMachInst word, const Extension &extension)
{
    const StaticInstPtr meaning = new ExtensionInst(word, extension);
    if (extension.description->memory.use == 0)
        return meaning;
    return with_memory_operand(word, extension, meaning);
}

StaticInstPtr make_undefined(ExtMachInst word, const Extension &extension)
{
    return new Undefined(word, extension.description->mnemonic);
}

} // namespace gem5::opgain
