// The hooks by which register ports and computed latencies reach both cores' issue logic.
#include <algorithm>
#include <utility>
#include <vector>

#include "base/bitfield.hh"
#include "opgain/extension_inst.hh"
#include "opgain/guest.hh"
#include "opgain/hooks.hh"

namespace gem5::opgain {
namespace {

constexpr RegIndex program_registers = 15;

// For each slot that is held, the cycle in which it is free again.
std::vector<Cycles> held_until;

template <class Operand> unsigned further_cycles(unsigned operands, unsigned ports, Operand operand)
{
    uint64_t registers = 0;
    for (unsigned i = 0; i < operands; i++)
        if (const RegId &reg = operand(i); reg.is(IntRegClass) && reg.index() < program_registers)
            registers |= uint64_t{1} << reg.index();
    return ports == 0 || registers == 0 ? 0 : (popCount(registers) - 1) / ports;
}

Cycles port_cycles(const StaticInstPtr &inst)
{
    const Guest *guest = Guest::running();
    if (guest == nullptr || !inst ||
        (guest->params().read_ports | guest->params().write_ports) == 0 || inst->isSerializeAfter())
        return Cycles(0);
    return Cycles(further_cycles(inst->numSrcRegs(), guest->params().read_ports,
                                 [&](int i) { return inst->srcRegIdx(i); }) +
                  further_cycles(inst->numDestRegs(), guest->params().write_ports,
                                 [&](int i) { return inst->destRegIdx(i); }));
}

const ExtensionInst *with_computed_latency(const StaticInstPtr &inst)
{
    const auto *extension = dynamic_cast<const ExtensionInst *>(inst.get());
    return extension != nullptr && extension->computes_latency() ? extension : nullptr;
}

} // namespace

unsigned issue_slots_held(Cycles now)
{
    const auto is_free = [now](Cycles until) { return until <= now; };
    held_until.erase(std::remove_if(held_until.begin(), held_until.end(), is_free),
                     held_until.end());
    return held_until.size();
}

Cycles hold_issue_slot(const StaticInstPtr &inst, Cycles now)
{
    const Cycles further = port_cycles(inst);
    if (further != 0)
        held_until.push_back(now + Cycles(1) + further);
    return further;
}

bool awaits_ports(const StaticInstPtr &inst, uint64_t sequence_number, Cycles now,
                  const std::function<bool()> &has_operands)
{
    static uint64_t reading = 0;
    static Cycles until(0);
    const Cycles further = port_cycles(inst);
    if (further == 0 || !has_operands())
        return false;
    if (std::exchange(reading, sequence_number) != sequence_number)
        until = now + further;
    return now < until;
}

bool computes_latency(const StaticInstPtr &inst)
{
    return ExtensionInst::any_computes_latency && inst && with_computed_latency(inst) != nullptr;
}

Cycles extra_latency(const StaticInstPtr &inst, const SourceReader &source)
{
    return computes_latency(inst) ? with_computed_latency(inst)->extra_latency(source) : Cycles(0);
}

} // namespace gem5::opgain
