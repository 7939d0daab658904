#include "opgain/extension_inst.hh"

#include <algorithm>
#include <sstream>

#include "arch/arm/faults.hh"
#include "arch/arm/regs/int.hh"
#include "arch/arm/regs/vec.hh"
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
constexpr host::Instruction polynomial_multiply(const char *mnemonic, bool accumulates)
{
    host::Instruction multiply{};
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

constexpr host::Instruction mulgf = polynomial_multiply("mulgf", false);
constexpr host::Instruction macgf = polynomial_multiply("macgf", true);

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
    return description->result_count < 2 ||
           register_at(word, results[0]) != register_at(word, results[1]);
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
      description(*extension.description)
{
    for (int i = 0; i < description.source_count; i++)
        add_source(intRegClass[register_at(word.instBits, description.source_shift[i])]);
    for (int i = 0; i < description.result_count; i++)
        add_result(intRegClass[register_at(word.instBits, description.result_shift[i])]);
    for (int i = 0; i < OPGAIN_MAX_STATE; i++) {
        if (bits(description.state_reads, i))
            add_source(hidden_register(extension.first_state + i));
        if (bits(description.state_writes, i))
            add_result(hidden_register(extension.first_state + i));
    }
    add_condition();
    for (int i = 0; i < description.immediate_count; i++) {
        const opgain_field field = description.immediate[i];
        immediates.immediate[i] = (word.instBits >> field.shift) & mask(field.width);
    }
}

Fault ExtensionInst::execute(ExecContext *context, trace::InstRecord *record) const
{
    if (!passes_condition(context))
        return NoFault;
    uint32_t state[OPGAIN_MAX_STATE] = {};
    opgain_operands operands = immediates;
    operands.state = state;
    int source = 0;
    for (; source < description.source_count; source++)
        operands.source[source] = context->getRegOperand(this, source);
    for (int i = 0; i < OPGAIN_MAX_STATE; i++)
        if (bits(description.state_reads, i))
            operands.state[i] = context->getRegOperand(this, source++);

    host::call_meaning(description, operands);

    int result = 0;
    for (; result < description.result_count; result++)
        context->setRegOperand(this, result, RegVal{operands.result[result]});
    for (int i = 0; i < OPGAIN_MAX_STATE; i++)
        if (bits(description.state_writes, i))
            context->setRegOperand(this, result++, RegVal{operands.state[i]});
    if (record != nullptr && description.result_count != 0)
        record->setData(uint64_t{operands.result[1]} << 32 | operands.result[0]);
    return NoFault;
}

std::string ExtensionInst::generateDisassembly(Addr, const loader::SymbolTable *) const
{
    std::ostringstream text;
    printMnemonic(text);
    for (const char *next = description.syntax; *next != '\0'; next++) {
        if (next[0] != '%' || next[1] == '\0' || next[2] < '0' || next[2] > '3') {
            text << *next;
            continue;
        }
        const char kind = *++next;
        const int index = *++next - '0';
        if (kind == 'i')
            text << immediates.immediate[index];
        else
            printIntReg(text, (kind == 's' ? srcRegIdx(index) : destRegIdx(index)).index());
    }
    return text.str();
}

StaticInstPtr make_undefined(ExtMachInst word, const Extension &extension)
{
    return new Undefined(word, extension.description->mnemonic);
}

} // namespace gem5::opgain
