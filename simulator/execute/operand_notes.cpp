#include "execute/operand_notes.hpp"

#include "execute/shadow_cpu.hpp"

#include <opgain/host_meaning.h>

#include <algorithm>

namespace opgain {
namespace {

// An op has no room for two Sources, but its operands together can hold a pointer.
struct PointingOp {
    Handler run;
    const void *probe;
};

uint32_t value_of(const Source &source, const Cpu &cpu)
{
    return source.is_constant() ? source.value : source.shifted(cpu.r[source.reg], cpu.carry);
}

uint64_t only(uint8_t reg)
{
    return reg < PLACES ? uint64_t{1} << reg : 0;
}

bool only_copies(const Action &action)
{
    const auto is_zero = [](const Source &it) { return it.is_constant() && it.value == 0; };
    const bool is_plain = action.a.shift == Source::None && action.b.shift == Source::None;
    return is_plain && action.sets == 0 &&
           (action.verb == Verb::Move ||
            (action.verb == Verb::Add && (is_zero(action.a) || is_zero(action.b))));
}

} // namespace

OperandNotes::OperandNotes(const InstructionSet &isa, bool samples)
    : isa(isa), field_mask(isa.registers().field_mask), samples(samples),
      notes(std::make_unique_for_overwrite<std::array<Note, ROWS * ROW>>())
{
}

Op OperandNotes::op_of(Handler handler, const Probe &probe)
{
    return std::bit_cast<Op>(PointingOp{handler, &probe});
}

const OperandNotes::Probe &OperandNotes::probe_of(const Op *op)
{
    return *static_cast<const Probe *>(std::bit_cast<PointingOp>(*op).probe);
}

std::vector<Op> OperandNotes::ops_for(const StaticInstruction &instruction, unsigned place)
{
    actions.clear();
    isa.describe(instruction, actions);
    Probe &probe =
        probes.emplace_back(Probe{.owner = this, .row = row(place), .instruction = instruction});
    std::vector<Op> ops;
    if (const Handler handler = prepare_note(probe))
        ops.push_back(op_of(handler, probe));
    if (samples) {
        prepare_sample(probe);
        ops.push_back(op_of(note_values, probe));
    }
    if (ops.empty())
        probes.pop_back();
    return ops;
}

Handler OperandNotes::prepare_note(Probe &probe) const
{
    if (const Extension *extension = probe.instruction.extension)
        return extension->definition->memory.use != 0 ? note_memory_operand : nullptr;
    uint64_t written = 0;
    for (auto action = actions.begin(); action != actions.end(); ++action) {
        if (!has_address(*action) && !is_division(*action)) {
            written |= only(action->rd);
            continue;
        }
        probe.a = action->a;
        probe.b = action->b;
        if (is_division(*action))
            return note_division;
        if ((written & (only(probe.a.reg) | only(probe.b.reg))) == 0)
            return note_address;
        probe.before.assign(actions.begin() + (actions.front().is_guard() ? 1 : 0), action);
        return note_computed_address;
    }
    return nullptr;
}

void OperandNotes::note_address(const Op *op, Cpu &cpu)
{
    const Probe &it = probe_of(op);
    it.row[*it.owner->step].address = value_of(it.a, cpu) + value_of(it.b, cpu);
    run_next(op, cpu);
}

void OperandNotes::note_computed_address(const Op *op, Cpu &cpu)
{
    const Probe &it = probe_of(op);
    {
        ShadowCpu shadow(cpu);
        for (const Action &action : it.before)
            shadow.compute(action, 0);
        it.row[*it.owner->step].address = shadow.read(it.a).bits + shadow.read(it.b).bits;
    }
    run_next(op, cpu);
}

void OperandNotes::note_memory_operand(const Op *op, Cpu &cpu)
{
    const Probe &it = probe_of(op);
    const uint32_t word = it.instruction.word;
    const Extension &extension = *it.instruction.extension;
    const host::Displacement &added = extension.displacement;
    const auto at = [&](uint8_t shift) { return cpu.r[word >> shift & it.owner->field_mask]; };
    uint32_t address = at(extension.definition->memory.base_shift);
    if (added.after == 0)
        address += added.value(word, added.has_index() ? at(added.field.shift) : 0);
    it.row[*it.owner->step].address = address;
    run_next(op, cpu);
}

void OperandNotes::note_division(const Op *op, Cpu &cpu)
{
    const Probe &it = probe_of(op);
    it.row[*it.owner->step] = {0, value_of(it.a, cpu), value_of(it.b, cpu)};
    run_next(op, cpu);
}

// A register that is only saved and restored is no operand, though it may hold the caller's secret.
void OperandNotes::prepare_sample(Probe &probe) const
{
    if (const Extension *extension = probe.instruction.extension) {
        const opgain_instruction &it = *extension->definition;
        const auto at = [&](uint8_t shift) {
            return only(probe.instruction.word >> shift & field_mask);
        };
        for (unsigned i = 0; i < it.source_count; i++)
            probe.used |= at(it.source_shift[i]);
        for (unsigned i = 0; i < it.result_count; i++)
            probe.made |= at(it.result_shift[i]);
    }
    for (const Action &action : actions) {
        const bool on_stack = action.a.reg == isa.conventions.stack_pointer;
        if (!only_copies(action))
            probe.used |= (only(action.a.reg) | only(action.b.reg)) & ~probe.made;
        if (action.verb == Verb::Load)
            (on_stack ? probe.restored : probe.made) |= action.registers;
        else if (action.is_access())
            (on_stack ? probe.saved : probe.used) |= action.registers;
        probe.made |= only(action.rd) | only(action.rd2);
    }
}

void OperandNotes::add_to_sample(const Cpu &cpu, uint64_t registers)
{
    // The places beyond the program's registers hold what host code may have left out.
    host::for_each_bit(registers & ((uint64_t{2} << field_mask) - 1),
                       [&](unsigned reg) { sample = mix(sample + 1, cpu.r[reg]); });
}

void OperandNotes::note_values(const Op *op, Cpu &cpu)
{
    const Probe &it = probe_of(op);
    if (OperandNotes &notes = *it.owner; notes.is_sampling) {
        notes.add_to_sample(cpu, it.used | (it.saved & notes.fresh));
        notes.fresh = (notes.fresh | it.made) & ~it.restored;
        notes.ran_extension |= it.instruction.extension != nullptr;
    }
    run_next(op, cpu);
}

void OperandNotes::begin_sample()
{
    is_sampling = samples;
    ran_extension = false;
    fresh = 0;
}

void OperandNotes::end_sample(const Cpu &cpu)
{
    is_sampling = false;
    add_to_sample(cpu, fresh);
    if (ran_extension)
        for (const uint32_t word : cpu.hidden)
            sample = mix(sample, word);
}

} // namespace opgain
