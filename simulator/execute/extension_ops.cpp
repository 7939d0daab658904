// Instructions that a plug-in defines.
#include "execute/cpu.hpp"
#include "plugins/extensions.hpp"

namespace opgain {
namespace {

// The op's immediate is the instruction's place in its block. In a plain op, which has neither
// immediates nor hidden state, rm and rs are the first two sources and rd and rn the results.
void call_plain(const Op *op, Cpu &cpu)
{
    opgain_operands operands{.source = {cpu.r[op->rm], cpu.r[op->rs]}};
    cpu.decoded[op->immediate].extension->definition->execute(&operands);
    cpu.r[op->rd] = operands.result[0];
    cpu.r[op->rn] = operands.result[1];
}

// Here rd is the mask of a register's field.
void call_any(const Op *op, Cpu &cpu)
{
    const StaticInstruction &it = cpu.decoded[op->immediate];
    const opgain_instruction &definition = *it.extension->definition;
    uint32_t *hidden = &cpu.hidden[it.extension->first_state];
    opgain_operands operands{};
    for (unsigned i = 0; i < definition.source_count; i++)
        operands.source[i] = cpu.r[it.word >> definition.source_shift[i] & op->rd];
    for (unsigned i = 0; i < definition.immediate_count; i++)
        operands.immediate[i] = immediate_of(it, i);
    for (unsigned i = 0; definition.state_reads >> i != 0; i++)
        if ((definition.state_reads >> i & 1) != 0)
            operands.state[i] = hidden[i];
    definition.execute(&operands);
    for (unsigned i = 0; i < definition.result_count; i++)
        cpu.r[it.word >> definition.result_shift[i] & op->rd] = operands.result[i];
    for (unsigned i = 0; definition.state_writes >> i != 0; i++)
        if ((definition.state_writes >> i & 1) != 0)
            hidden[i] = operands.state[i];
}

// The operands are out of scope by the time of the next op, so that it can be jumped to.
template <Handler call> void extension(const Op *op, Cpu &cpu)
{
    call(op, cpu);
    run_next(op, cpu);
}

} // namespace

Op extension_op(const StaticInstruction &it, unsigned index, uint8_t register_mask)
{
    const auto register_at = [&](unsigned shift) {
        return static_cast<uint8_t>(it.word >> shift & register_mask);
    };
    const opgain_instruction &definition = *it.extension->definition;
    const bool plain = definition.source_count == 2 && definition.result_count == 2 &&
                       definition.immediate_count == 0 &&
                       (definition.state_reads | definition.state_writes) == 0;
    if (!plain)
        return {extension<call_any>, index, register_mask};
    return {extension<call_plain>,
            index,
            register_at(definition.result_shift[0]),
            register_at(definition.result_shift[1]),
            register_at(definition.source_shift[0]),
            register_at(definition.source_shift[1])};
}

} // namespace opgain
