#include "execute/operand_log.hpp"

#include <opgain/host_meaning.h>

#include <algorithm>

namespace opgain {
namespace {

// Its registers in the order in which it uses them, without those that it has itself written.
std::vector<uint8_t> registers_read(const InstructionSet &isa, const StaticInstruction &instruction)
{
    std::vector<Action> actions;
    isa.describe(instruction, actions);
    std::vector<uint8_t> read;
    const RegisterFile file = isa.registers();
    uint64_t unseen = (uint64_t{2} << file.field_mask) - 1;
    const auto take = [&](unsigned reg) {
        const bool is_new = reg < PLACES && (unseen >> reg & 1) != 0;
        unseen &= is_new ? ~(uint64_t{1} << reg) : ~uint64_t{0};
        return is_new;
    };
    const auto use = [&](unsigned reg) {
        if (take(reg))
            read.push_back(reg);
    };
    for (const Action &action : actions) {
        use(action.a.reg);
        use(action.b.reg);
        if (action.accumulates) {
            use(action.rd2);
            use(action.rd);
        }
        if (action.verb == Verb::Load)
            host::for_each_bit(action.registers, take);
        else if (action.is_access())
            host::for_each_bit(action.registers, use);
        take(action.rd);
        take(action.rd2);
    }
    return read;
}

} // namespace

void OperandLog::attach(std::span<Extension> extensions)
{
    for (Extension &extension : extensions) {
        const opgain_instruction &it = *extension.definition;
        const auto own = std::ranges::find(tap.mnemonics, it.mnemonic);
        const bool is_own = own != tap.mnemonics.end();
        places.push_back(is_own ? own - tap.mnemonics.begin() : OTHER);
        extension.log = is_own || tap.sees_others ? this : nullptr;
        if (!is_own)
            continue;
        state_words = extension.state_words;
        tap.keeps_state |= extension.keeps_state;
        for (unsigned i = 0; i < it.immediate_count; i++)
            fields[i] = fields[i].width != 0 ? fields[i] : it.immediate[i];
    }
}

Op OperandLog::watching_op(const InstructionSet &isa, const StaticInstruction &instruction)
{
    std::vector<uint8_t> read = registers_read(isa, instruction);
    read.resize(OPGAIN_MAX_SOURCES, NO_REGISTER);
    return {watch, instruction.word, read[0], read[1], read[2], read[3]};
}

// A bus that the instruction does not use keeps its value.
void OperandLog::watch(const Op *op, Cpu &cpu)
{
    OperandLog &log = *cpu.operand_log;
    unsigned bus = 0;
    for (const uint8_t reg : {op->rd, op->rn, op->rm, op->rs})
        if (reg != NO_REGISTER)
            log.buses[bus++] = cpu.r[reg];
    log.note_other(op->immediate);
    run_next(op, cpu);
}

void OperandLog::restart()
{
    events = window = 0;
    size_t kept = 0;
    for (size_t row = 0; row < rows.size() && tap.keeps_state; row++) {
        if (rows[row].instruction == OTHER)
            continue;
        const size_t words = size_t{2} * state_words;
        for (size_t word = 0; word < words; word++)
            states[kept * words + word] = states[row * words + word];
        rows[kept] = rows[row];
        rows[kept++].event = OUTSIDE;
    }
    rows.resize(kept);
    states.resize(kept * 2 * state_words);
}

// Returns whether it lies in a window.
bool OperandLog::take_event()
{
    if (!is_open)
        return false;
    const uint64_t event = events++;
    while (window < tap.windows.size() && tap.windows[window].second <= event)
        window++;
    return window < tap.windows.size() && tap.windows[window].first <= event;
}

void OperandLog::note_other(uint32_t word)
{
    if (!take_event())
        return;
    Row &row = rows.emplace_back(Row{.event = events - 1, .source = buses});
    for (unsigned i = 0; i < OPGAIN_MAX_IMMEDIATES; i++)
        row.immediate[i] = word >> fields[i].shift & ((1U << fields[i].width) - 1);
    states.resize(states.size() + size_t{2} * state_words);
}

void OperandLog::note(const StaticInstruction &instruction, const opgain_operands &before,
                      const opgain_operands &after, const uint32_t *hidden)
{
    const Extension &extension = *instruction.extension;
    std::copy_n(before.source, extension.definition->source_count, buses.begin());
    const uint32_t place = places[extension.index];
    if (place == OTHER)
        return note_other(instruction.word);
    if (!take_event() && !tap.keeps_state)
        return;
    Row &row = rows.emplace_back(Row{
        .event = is_open ? events - 1 : OUTSIDE,
        .loaded = before.memory,
        .stored = after.memory,
        .instruction = place,
        .cycles = after.extra_latency + (extension.clocked != nullptr ? 0 : 1),
        .carry_in = before.carry,
        .carry_out = after.carry != 0 ? 1U : 0U,
    });
    std::ranges::copy(before.source, row.source.begin());
    std::ranges::copy(before.immediate, row.immediate.begin());
    std::ranges::copy(after.result, row.result.begin());
    states.insert(states.end(), hidden, hidden + state_words);
    states.insert(states.end(), after.state, after.state + state_words);
}

} // namespace opgain
