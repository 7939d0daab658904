// The micro-operations of an extension's instruction.
#include "trace/micro_op.hpp"

#include <opgain/host_meaning.h>

#include <algorithm>
#include <bit>

namespace opgain {
namespace {

constexpr ResourceSet OPERAND = ResourceSet{1} << MEMORY_OPERAND;

MicroOp meaning_of(const Extension &extension, uint32_t word, const Core &core,
                   RegisterFile registers, ResourceSet carry)
{
    const opgain_instruction &it = *extension.definition;
    MicroOp meaning{.unit = static_cast<uint8_t>(core.unit_named(it.unit)),
                    .computes_latency = it.computes_latency != 0,
                    .is_clocked = extension.clocked != nullptr,
                    .keeps_state = extension.keeps_state};
    for (const uint8_t shift : std::span(it.source_shift, it.source_count))
        meaning.sources |= registers.at(word, shift);
    for (const uint8_t shift : std::span(it.result_shift, it.result_count))
        meaning.results |= registers.at(word, shift);
    if (extension.state_words != 0) {
        const host::StateUse use = host::state_use(it, word);
        meaning.hidden_sources = use.reads << extension.first_state;
        meaning.hidden_results = use.writes << extension.first_state;
    }
    // Where the flags are one register, to set the carry is to hand the others on.
    if ((it.carry & OPGAIN_READS) != 0 || (it.carry != 0 && !std::has_single_bit(carry)))
        meaning.sources |= carry;
    if ((it.carry & OPGAIN_WRITES) != 0)
        meaning.results |= carry;
    if (it.memory.use != 0)
        (it.memory.use == OPGAIN_READS ? meaning.sources : meaning.results) |= OPERAND;
    meaning.port_cycles = further_cycles(it.source_count, core.read_ports) +
                          further_cycles(it.result_count, core.write_ports);
    return meaning;
}

// As in the core's own loads and stores, but with nothing to add an address needs no calculation.
// An increment that is not part of one comes last.
std::vector<MicroOp> accesses(const Extension &extension, uint32_t word, const Core &core,
                              RegisterFile registers, ResourceSet calculated)
{
    const opgain_memory_operand &memory = extension.definition->memory;
    const host::Displacement &added = extension.displacement;
    const ResourceSet base = registers.at(word, memory.base_shift);
    const ResourceSet sum = base | (added.has_index() ? registers.at(word, added.field.shift) : 0);
    const bool sum_first = core.address_uops && added.moves_address();
    const ResourceSet address = sum_first ? calculated : added.moves_address() ? sum : base;

    std::vector<MicroOp> ops;
    if (sum_first)
        ops.push_back({sum, calculated | (memory.increments != 0 ? base : 0)});
    const uint8_t words = memory.bytes == 8 ? 2 : 1;
    const uint8_t each = core.word_pairs ? words : 1;
    ops.insert(ops.end(), words / each,
               memory.use == OPGAIN_READS
                   ? MicroOp{address, OPERAND, 0, MicroOp::Load, MEM, each}
                   : MicroOp{address | OPERAND, 0, address, MicroOp::Store, MEM, each});
    if (memory.increments != 0 && !sum_first)
        ops.push_back({sum, base});
    return ops;
}

// Beyond `cycles` in which the ports are free.
unsigned cycles_short(unsigned registers, uint32_t ports, unsigned cycles)
{
    return std::max(1 + further_cycles(registers, ports), cycles) - cycles;
}

// A two-stage core holds the instruction through the cycle of the address and that of the answer.
// The first leaves the write port idle, and the second the read ports. A meaning of one cycle works
// on a load's data as they come, or makes a store's while the address is summed.
std::vector<MicroOp> overlapped(const Extension &extension, MicroOp meaning,
                                std::vector<MicroOp> ops, const Core &core, Habits habits)
{
    const opgain_instruction &it = *extension.definition;
    const host::Displacement &added = extension.displacement;
    const std::span sources(it.source_shift, it.source_count);
    const unsigned terms = added.has_index() ? 2 : 1;
    const unsigned read = terms + it.source_count -
                          (added.has_index() ? std::ranges::count(sources, added.field.shift) : 0);
    const unsigned cycles = 1 + std::ranges::count_if(ops, &MicroOp::is_access);
    const bool shares = core.units[meaning.unit].latency == 1 && !meaning.is_clocked;
    const bool increments_apart = !ops.back().is_access();
    if (increments_apart && !habits.increments)
        ops.back().variety = MicroOp::Hidden;

    MicroOp &first = ops.front();
    if (it.memory.use == OPGAIN_READS) {
        first.port_cycles = further_cycles(terms, core.read_ports);
        meaning.variety = shares ? MicroOp::SharesCycle : MicroOp::Plain;
        meaning.port_cycles =
            cycles_short(read, core.read_ports, first.port_cycles + cycles + (shares ? 0 : 1)) +
            further_cycles(it.result_count, core.write_ports);
        ops.insert(ops.end() - (increments_apart ? 1 : 0), meaning);
        return ops;
    }
    if (shares) {
        const unsigned written =
            it.result_count + (it.memory.increments != 0 && !habits.increments ? 1 : 0);
        first.variety = MicroOp::SharesCycle;
        meaning.port_cycles =
            further_cycles(read, core.read_ports) + cycles_short(written, core.write_ports, cycles);
    } else {
        first.port_cycles = further_cycles(terms, core.read_ports);
    }
    ops.insert(ops.begin(), meaning);
    return ops;
}

} // namespace

std::vector<MicroOp> split_extension(const Extension &extension, uint32_t word, const Core &core,
                                     RegisterFile registers, Habits habits)
{
    const MicroOp meaning = meaning_of(extension, word, core, registers, habits.carry);
    const uint8_t use = extension.definition->memory.use;
    if (use == 0)
        return {meaning};
    std::vector<MicroOp> ops = accesses(extension, word, core, registers, habits.address);
    if (core.two_stage)
        return overlapped(extension, meaning, std::move(ops), core, habits);
    ops.insert(use == OPGAIN_READS ? ops.end() : ops.begin(), meaning);
    return ops;
}

} // namespace opgain
