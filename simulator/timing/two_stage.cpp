#include "timing/two_stage.hpp"

namespace opgain {

TwoStage::TwoStage(Core core, const TwoStageShape &shape, MicroOpCache &micro_ops)
    : core(std::move(core)), shape(shape), micro_ops(micro_ops),
      prefetch(shape.prefetch_words, this->core.code_wait)
{
}

void TwoStage::stall(Cycle cycles, Cause cause, Slots &charged)
{
    prefetch.pass(cycles);
    now += cycles;
    charged[cause] += cycles;
}

// An instruction is handed over in the last cycle of the one before it, at the earliest. Returns
// that cycle, and moves on to the instruction's first.
Cycle TwoStage::fetch(const StaticInstruction &instruction, Slots &charged)
{
    const Cycle redirect = prefetch.redirecting() ? 1 : 0;
    const Cycle waited = prefetch.take(instruction);
    charged[BRANCH] += redirect;
    charged[FETCH] += waited - redirect;
    charged[BASE_SLOTS]++;
    now += waited + 1;
    return now - 1;
}

Cycle TwoStage::latency_of(const MicroOp &op) const
{
    const Cycle latency = core.units[op.unit].latency;
    switch (op.variety) {
    case MicroOp::HighProduct:
        return latency + shape.high_product;
    case MicroOp::Rotate:
        return latency + shape.rotate;
    case MicroOp::ZeroDivisor:
        return shape.zero_divisor;
    default:
        return latency;
    }
}

// From the micro-operation's first cycle to its last.
void TwoStage::execute(const MicroOp &op, MicroOpEvents events, Timeline &time, Slots &charged)
{
    time.dispatched = time.ready = time.issued = now;
    if (op.variety == MicroOp::Hidden)
        return;
    stall(std::max(unit_free_at[op.unit], now) - now, UNIT, charged);
    time.issued = now;
    const Cycle computed = op.computes_latency ? events.extra_latency : 0;
    if (op.is_clocked && computed != 0) {
        unit_free_at[op.unit] = now + computed;
        stall(op.port_cycles + computed - 1, UNIT, charged);
        return;
    }
    unit_free_at[op.unit] = now + core.units[op.unit].interval + computed;
    if (op.port_cycles + computed != 0)
        stall(op.port_cycles + computed, UNIT, charged);
    if (!op.is_access()) {
        stall(latency_of(op) - 1, UNIT, charged);
        return;
    }
    // A further access sends its address while the one before it is answered.
    const Cycle address = core.address_uops || events.follows_access ? 0 : 1;
    if (events.on_bus) // the timer adds the rest
        stall(address, events.bus_is_private ? MEMORY : DEVICE, charged);
    else
        stall(address + latency_of(op) - 1 + core.data_wait, MEMORY, charged);
}

// The ALU finds a branch's condition first, and then its target. For a jump it finds the target
// first, and then the address to return to.
void TwoStage::steer(const StaticInstruction &instruction, const MicroOp &op, Slots &charged)
{
    if (instruction.conditional)
        stall(core.branch_penalty, BRANCH, charged);
    prefetch.redirect();
    if (!instruction.conditional && !op.is_access())
        stall(1, BRANCH, charged);
}

Cycle TwoStage::run(const Path &path, Distances /*distances*/, Slots &slots, Probes probes)
{
    const Cycle start = now;
    const StaticInstruction *last = &path.code->instructions[path.events.length - 1];
    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        const std::span<const MicroOp> ops = micro_ops.of(it, serial, executed);
        Timeline time;
        for (unsigned index = 0; index < ops.size(); index++) {
            const MicroOp &op = ops[index];
            Slots charged{};
            if (index == 0)
                time.fetched = fetch(it, charged);
            else if (op.variety != MicroOp::SharesCycle && op.variety != MicroOp::Hidden)
                stall(1, BASE_SLOTS, charged);
            execute(op,
                    {.follows_access = index != 0 && ops[index - 1].is_access(),
                     .on_bus = path.events.ends_on_bus && &it == last,
                     .bus_is_private = path.events.bus_is_private,
                     .extra_latency = path.events.extra_latency},
                    time, charged);
            if (op.writes_pc && executed)
                steer(it, op, charged);
            else if (op.role == MicroOp::SystemCall)
                prefetch.restart();
            time.completed = time.retired = now;
            if (probes.watcher != nullptr)
                probes.watcher->retired(it, index, op, time, charged);
            add_to(slots, charged);
        }
    });
    return now - start;
}

Cycle TwoStage::pass_mark(const StaticInstruction &mark)
{
    const Cycle start = now;
    Slots uncounted{};
    fetch(mark, uncounted);
    return now - start;
}

void TwoStage::save(SnapshotWriter &writer) const
{
    prefetch.save(writer);
    for (size_t unit = 0; unit < core.units.size(); unit++)
        writer.put_after(now + 1, unit_free_at[unit]);
}

void TwoStage::restore(SnapshotReader &reader)
{
    now = 0;
    prefetch.restore(reader);
    for (size_t unit = 0; unit < core.units.size(); unit++)
        unit_free_at[unit] = now + 1 + reader.get();
}

} // namespace opgain
