#include "execute/extension_ops.hpp"

#include "execute/operand_log.hpp"

#include <opgain/host_meaning.h>

namespace opgain {
namespace {

// The op's immediate is the instruction's place in its block. In a plain op, which has nothing but
// two sources and two results, rm and rs are the sources and rd and rn the results.
void call_plain(const Op *op, Cpu &cpu)
{
    opgain_operands operands{.source = {cpu.r[op->rm], cpu.r[op->rs]}};
    cpu.in_meaning = op;
    cpu.decoded[op->immediate].extension->definition->execute(&operands);
    cpu.in_meaning = nullptr;
    cpu.r[op->rd] = operands.result[0];
    cpu.r[op->rn] = operands.result[1];
}

void require_memory(uint32_t address, unsigned bytes)
{
    DataPort::require_aligned(address, bytes);
    if (on_bus(address))
        throw Fault("has " + hex(address) + " as its memory operand, which is on the device bus");
}

uint64_t load(DataPort &data, uint32_t address, unsigned bytes, unsigned slot)
{
    require_memory(address, bytes);
    if (bytes < 4)
        return bytes == 1 ? data.load<uint8_t>(address, slot) : data.load<uint16_t>(address, slot);
    const uint64_t low = data.load<uint32_t>(address, slot);
    return bytes == 4 ? low : uint64_t{data.load<uint32_t>(address + 4, slot + 1)} << 32 | low;
}

void store(DataPort &data, uint32_t address, unsigned bytes, uint64_t value)
{
    require_memory(address, bytes);
    if (bytes == 1)
        data.store<uint8_t>(address, value);
    else if (bytes == 2)
        data.store<uint16_t>(address, value);
    else
        data.store<uint32_t>(address, value);
    if (bytes == 8)
        data.store<uint32_t>(address + 4, value >> 32);
}

void call_clocked(const Extension &extension, Cpu &cpu, opgain_operands &operands)
{
    // With a meaning that does nothing, this only checks the indices.
    opgain_instruction it = *extension.definition;
    it.execute = [](opgain_operands * /*operands*/) {};
    host::call_meaning(it, operands);
    extension.clocked->execute(cpu.clocked.of(*extension.clocked), extension.place, &operands);
    if (operands.failure != nullptr)
        throw Fault(std::string("is ") + it.mnemonic + ", which reports: " + operands.failure);
}

void call_meaning(const Op *op, Cpu &cpu, const Extension &extension, opgain_operands &operands)
{
    try {
        cpu.in_meaning = op;
        if (extension.clocked != nullptr) [[unlikely]]
            call_clocked(extension, cpu, operands);
        else
            host::call_meaning(*extension.definition, operands);
        cpu.in_meaning = nullptr;
    } catch (const Fault &) {
        cpu.in_meaning = nullptr;
        throw;
    }
}

// Here rd is the mask of a register's field, rn the first free bit of Cpu::passed, and rs the
// first slot for a load.
void call_any(const Op *op, Cpu &cpu)
{
    const StaticInstruction &instruction = cpu.decoded[op->immediate];
    const Extension &extension = *instruction.extension;
    const opgain_instruction &it = *extension.definition;
    const uint32_t word = instruction.word;
    const auto register_at = [&](uint8_t shift) -> uint32_t & {
        return cpu.r[word >> shift & op->rd];
    };
    cpu.stopped_at = op;

    // The meaning works on a copy, as on gem5, so that it can keep no word that it did not declare.
    std::array<uint32_t, OPGAIN_MAX_STATE> state; // NOLINT(*-member-init): as many as it has follow
    uint32_t *hidden = cpu.hidden.data() + extension.first_state;
    host::StateUse use{};
    if (extension.state_words != 0) {
        use = host::state_use(it, word);
        std::fill_n(state.begin(), extension.state_words, 0);
        host::for_each_bit(use.reads, [&](unsigned index) { state[index] = hidden[index]; });
    }
    opgain_operands operands{.state = state.data(),
                             .carry = (it.carry & OPGAIN_READS) != 0 && cpu.carry ? 1U : 0U};
    for (unsigned i = 0; i < it.source_count; i++)
        operands.source[i] = register_at(it.source_shift[i]);
    for (unsigned i = 0; i < it.immediate_count; i++)
        operands.immediate[i] = host::immediate_of(it, word, i);
    uint32_t sum = 0;
    uint32_t address = 0;
    if (it.memory.use != 0) {
        const host::Displacement &added = extension.displacement;
        const uint32_t base = register_at(it.memory.base_shift);
        sum = base + added.value(word, added.has_index() ? register_at(added.field.shift) : 0);
        address = added.after != 0 ? base : sum;
    }
    if (it.memory.use == OPGAIN_READS)
        operands.memory = load(cpu.data, address, it.memory.bytes, op->rs);

    if (extension.log != nullptr) [[unlikely]] {
        const opgain_operands before = operands;
        call_meaning(op, cpu, extension, operands);
        extension.log->note(instruction, before, operands, hidden);
    } else {
        call_meaning(op, cpu, extension, operands);
    }

    if (it.memory.use == OPGAIN_WRITES)
        store(cpu.data, address, it.memory.bytes, operands.memory);
    if (it.memory.use != 0 && it.memory.increments != 0)
        register_at(it.memory.base_shift) = sum;
    for (unsigned i = 0; i < it.result_count; i++)
        register_at(it.result_shift[i]) = operands.result[i];
    host::for_each_bit(use.writes, [&](unsigned index) { hidden[index] = state[index]; });
    if ((it.carry & OPGAIN_WRITES) != 0)
        cpu.carry = operands.carry != 0;
    if (it.computes_latency != 0)
        cpu.passed |= operands.extra_latency << op->rn;
}

// The operands are out of scope by the time of the next op, so that it can be jumped to.
template <Handler call> void extension(const Op *op, Cpu &cpu)
{
    call(op, cpu);
    run_next(op, cpu);
}

bool is_plain(const opgain_instruction &it)
{
    return it.source_count == 2 && it.result_count == 2 && it.may_fail == 0 &&
           (it.state_reads | it.state_writes) == 0 &&
           (it.immediate_count | it.memory.use | it.carry | it.computes_latency) == 0 &&
           std::ranges::all_of(it.indexed, [](opgain_indexed word) { return word.use == 0; });
}

} // namespace

Op extension_op(const StaticInstruction &instruction, const PlaceInBlock &place, uint8_t field_mask)
{
    const auto register_at = [&](unsigned shift) {
        return static_cast<uint8_t>(instruction.word >> shift & field_mask);
    };
    const opgain_instruction &it = *instruction.extension->definition;
    if (!is_plain(it) || instruction.extension->log != nullptr)
        return {.run = extension<call_any>,
                .immediate = place.instructions,
                .rd = field_mask,
                .rn = static_cast<uint8_t>(place.conditionals + (instruction.conditional ? 1 : 0)),
                .rs = static_cast<uint8_t>(place.loads)};
    return {extension<call_plain>,           place.instructions,
            register_at(it.result_shift[0]), register_at(it.result_shift[1]),
            register_at(it.source_shift[0]), register_at(it.source_shift[1])};
}

Action extension_action(const Extension &extension, uint8_t field_mask)
{
    return {.verb = Verb::CallMeaning,
            .field_mask = field_mask,
            .gets_state = !is_plain(*extension.definition)};
}

bool only_computes(const Extension &extension, uint32_t word)
{
    const opgain_instruction &it = *extension.definition;
    const auto may_fail = [&](opgain_indexed bank) {
        return bank.use != 0 &&
               (bank.by_register != 0 || host::immediate_of(it, word, bank.operand) >= bank.words);
    };
    return (it.memory.use | it.computes_latency | it.may_fail) == 0 &&
           std::ranges::none_of(it.indexed, may_fail);
}

uint8_t words_loaded_by(const Extension &extension)
{
    const opgain_memory_operand &memory = extension.definition->memory;
    return memory.use == OPGAIN_READS ? (memory.bytes + 3) / 4 : 0;
}

bool has_clashing_registers(const Extension &extension, uint32_t word, RegisterFile registers)
{
    const auto set_at = [&](uint8_t shift) { return registers.at(word, shift); };
    return host::has_clashing_registers(*extension.definition, set_at) ||
           extension.displacement.clashes(*extension.definition, set_at);
}

} // namespace opgain
