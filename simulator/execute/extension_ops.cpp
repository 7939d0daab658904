// Instructions that a plug-in defines.
#include "execute/cpu.hpp"

#include <opgain/host_meaning.h>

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
    const host::Instruction &definition = *it.extension->definition;
    const host::StateUse use = host::state_use(definition, it.word);
    uint32_t *hidden = &cpu.hidden[it.extension->first_state];
    std::array<uint32_t, OPGAIN_MAX_STATE> state; // NOLINT(*-member-init): as many as it has follow
    std::fill_n(state.begin(), it.extension->state_words, 0);
    opgain_operands operands{.state = state.data()};
    for (unsigned i = 0; i < definition.source_count; i++)
        operands.source[i] = cpu.r[it.word >> definition.source_shift[i] & op->rd];
    for (unsigned i = 0; i < definition.immediate_count; i++)
        operands.immediate[i] = host::immediate_of(definition, it.word, i);
    host::for_each_bit(use.reads, [&](unsigned word) { state[word] = hidden[word]; });
    host::call_meaning(definition, operands);
    for (unsigned i = 0; i < definition.result_count; i++)
        cpu.r[it.word >> definition.result_shift[i] & op->rd] = operands.result[i];
    host::for_each_bit(use.writes, [&](unsigned word) { hidden[word] = state[word]; });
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
                       definition.immediate_count == 0 && definition.execute != nullptr &&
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
