#include "timing/three_stage.hpp"

namespace opgain {
namespace {

constexpr ResourceSet OPERAND = ResourceSet{1} << MEMORY_OPERAND;
// The further cycles of the slowest division, for an instruction set that keeps its operands quiet.
constexpr Cycle LONGEST_DIVISION = 10;
// By then the queue is full and every unit is free, however slow they are.
constexpr Cycle LONGEST_ECHO = 1 << 13;

// The bus moves only what is aligned, so a word at an odd address is a byte, a halfword and a byte.
// There is a micro-operation for each word that the value touches.
unsigned further_transfers(const StaticInstruction &it, const MicroOp &op)
{
    const bool is_narrow = op.variety == MicroOp::Narrow;
    return it.misalignment == 1 || (it.misalignment == 3 && !is_narrow) ? 1 : 0;
}

} // namespace

ThreeStage::ThreeStage(Core core, const ThreeStageShape &shape, MicroOpCache &micro_ops)
    : core(std::move(core)), shape(shape), micro_ops(micro_ops), registers(micro_ops.registers()),
      divider(this->core.unit_named("div")), queue(shape.prefetch_words, this->core.code_wait, now)
{
}

void ThreeStage::spend(Cycle until, Cause cause)
{
    if (until > now)
        charged[cause] += until - std::exchange(now, until);
}

// Decode knows the target of a branch that reads no register, or only a settled link register.
bool ThreeStage::is_forwarded(const Instance &it) const
{
    const MicroOp &op = it.ops.back();
    const ResourceSet read = op.sources & registers.tracked;
    return op.writes_pc && it.accesses == 0 && op.variety != MicroOp::FenceCode &&
           op.variety != MicroOp::SummedTarget && (read & ~(registers.link & ~wake.written)) == 0;
}

bool ThreeStage::Instance::is_bookkeeping(const MicroOp &op) const
{
    return accesses != 0 && !op.is_access() && ((op.sources | op.results) & OPERAND) == 0;
}

void ThreeStage::find_accesses(Instance &it) const
{
    it.accesses = std::ranges::count_if(it.ops, &MicroOp::is_access);
    for (const MicroOp &op : it.ops)
        if (op.is_access() || it.is_bookkeeping(op))
            it.address |= (op.role == MicroOp::Store ? op.address : op.sources) & registers.tracked;
    if (it.address == 0 && it.port == Port::Data) // a literal lies among the code
        it.port = Port::Code;
}

// Returns the micro-operation's first cycle, and charges those that it waits.
Cycle ThreeStage::issue(const Instance &it, const MicroOp &op, bool is_first, Cycle earliest)
{
    const auto wait_for = [&](Cycle cycle, Cause cause) {
        earliest = std::max(earliest, cycle);
        spend(earliest - 1, cause);
    };
    spend(earliest - 1, FETCH);
    if (!op.is_access()) {
        const bool idles =
            op.variety == MicroOp::Idle || (!it.executed && !op.writes_pc && op.unit == ALU);
        const bool overlaps = idles && is_first && wake.overlap != Overlap::Nothing;
        wait_for(overlaps ? now : std::max(now + 1, unit_free_at[op.unit]), UNIT);
        if (op.variety == MicroOp::Fence)
            wait_for(transfer.end + 1, MEMORY);
        return earliest;
    }

    const bool follows_own = !is_first && (&op - 1)->is_access();
    const bool pairs = is_first && wake.overlap == Overlap::IdlersAndAccesses &&
                       it.moves_one_value() && !it.branches();
    earliest = std::max(earliest, pairs || follows_own ? now : now + 1);
    if (is_first && (it.address & wake.written) != 0)
        wait_for(wake.address_ready, DEPENDENCE);
    // A port must fall idle before another is used, and the write buffer before a load.
    const bool drains = transfer.writes && op.role == MicroOp::Load && it.port != Port::Private;
    wait_for(transfer.end + (it.port != transfer.port || drains ? 1 : 0), MEMORY);
    wait_for(unit_free_at[op.unit], UNIT);
    return earliest;
}

void ThreeStage::leave_decode(const Instance &it, Cycle issued, bool foreseen)
{
    queue.run_until(issued - 1);
    if (it.instruction.address % 4 + it.instruction.size >= 4)
        queue.free_word(foreseen);
    queue.run_until(issued);
}

// Beyond its unit's latency.
Cycle ThreeStage::further_cycles(const Instance &it, const MicroOp &op) const
{
    if (op.computes_latency)
        return it.extra_latency;
    if (op.unit == divider && it.instruction.extension == nullptr)
        return op.variety == MicroOp::ZeroDivisor ? 0 : LONGEST_DIVISION;
    return op.variety == MicroOp::FloatPair ? 1 : 0;
}

void ThreeStage::compute(const Instance &it, const MicroOp &op, Cycle issued, Wake &next)
{
    const Unit &unit = core.units[op.unit];
    const Cycle computed = further_cycles(it, op);
    if (issued > now) { // or else it has hidden behind an access
        const bool is_clocked = op.is_clocked && computed != 0;
        unit_free_at[op.unit] = issued + (is_clocked ? 0 : unit.interval) + computed;
        spend(issued, BASE_SLOTS);
        spend(issued + (is_clocked ? 0 : unit.latency) - 1 + computed + op.port_cycles, UNIT);
    }
    next.written = op.results & registers.tracked;
    next.address_ready = now + 2;
    next.hides_its_end |= now != issued;
    next.overlap = Overlap::Nothing;
}

void ThreeStage::access(const Instance &it, const MicroOp &op, Cycle issued, Wake &next)
{
    const Port port = it.port;
    const bool loads = op.role == MicroOp::Load;
    const Cause cause = port == Port::Device ? DEVICE : MEMORY;
    const Cycle wait_states = port == Port::Code   ? core.code_wait
                              : port == Port::Data ? core.data_wait + core.units[MEM].latency - 1
                                                   : 0; // the timer adds a device's
    const bool is_first_part = &op == &*std::ranges::find_if(it.ops, &MicroOp::is_access);
    unit_free_at[MEM] = issued + core.units[MEM].interval;

    Cycle sent = issued; // the cycle of the last address
    if (port == Port::Code)
        sent = queue.read_literal(sent);
    if (is_first_part)
        sent += further_transfers(it.instruction, op) * (1 + wait_states);
    sent += op.port_cycles;
    transfer = {sent + 1 + wait_states, port, !loads};

    // The write buffer takes a store's data with its address, unless they come a cycle later.
    const bool is_buffered = !loads && port != Port::Device;
    const bool has_late_data = !it.moves_one_value() || op.variety == MicroOp::FloatStore ||
                               std::popcount(op.address & registers.tracked) > 1;
    const Cycle end = !is_buffered ? transfer.end : sent + (has_late_data ? 1 : 0);
    spend(std::min(now + 1, end), BASE_SLOTS);
    spend(end, cause);

    next.written = op.results & registers.tracked;
    next.address_ready = it.moves_one_value() ? std::max(sent + 2, now + 1) : now + 2;
    next.hides_its_end = true;
    next.overlap = !it.moves_one_value() || port == Port::Device || end == sent ? Overlap::Nothing
                   : loads ? Overlap::IdlersAndAccesses
                           : Overlap::Idlers;
}

// Charges what the branch would lose with a memory of no wait states.
void ThreeStage::steer(const Instance &it, bool forwarded)
{
    if (forwarded) {
        spend(now + 1, BRANCH);
    } else {
        const bool sums = it.ops.back().variety == MicroOp::SummedTarget;
        const Cycle known = now + (it.accesses != 0 ? 1 : 0) + (sums ? 1 : 0) + core.branch_penalty;
        queue.run_until(known);
        queue.redirect(known + 1);
        spend(known + 2, it.ops.back().role == MicroOp::SystemCall ? FETCH : BRANCH);
    }
    queue.run_until(now);
}

void ThreeStage::retire(const Instance &it, const MicroOp &op, Cycle decoded, Cycle issued)
{
    if (watcher != nullptr) {
        Timeline time{decoded - 1, decoded, issued, issued, now, now};
        for (Cycle *stage : {&time.fetched, &time.dispatched, &time.ready, &time.issued,
                             &time.completed, &time.retired})
            *stage -= unclocked;
        watcher->retired(it.instruction, &op - it.ops.data(), op, time, charged);
    }
    add_to(*total, std::exchange(charged, {}));
}

void ThreeStage::pass(const Instance &it)
{
    const StaticInstruction &instruction = it.instruction;
    const MicroOp &last = it.ops.back();
    if (last.variety == MicroOp::IfThen && std::exchange(wake.takes_if_then, false)) {
        if (instruction.address % 4 != 0)
            queue.drop_word();
        retire(it, last, queue.cycle() - 1, now);
        return;
    }

    const uint32_t words = instruction.address % 4 + instruction.size > 4 ? 2 : 1;
    queue.wait_for(words);
    const Cycle decoded = queue.cycle();
    const bool sees_next = instruction.address % 4 == 0 || queue.words() > words;
    const bool forwarded = is_forwarded(it);
    const bool leaves = it.executed && (it.branches() || last.role == MicroOp::SystemCall ||
                                        last.variety == MicroOp::FenceCode);
    if (forwarded && !leaves)
        queue.fetch_in_vain();

    const Cycle start = now;
    Wake next;
    ResourceSet moved_bases = 0;
    bool is_first = true;
    for (const MicroOp &op : it.ops) {
        Cycle issued = now;
        if (it.is_bookkeeping(op)) {
            moved_bases |= op.results & registers.tracked;
        } else {
            issued = issue(it, op, is_first, decoded + 1);
            // With two words in decode and one behind them, fetch has no place to spare.
            const bool foreseen = words == 1 || !wake.hides_its_end || issued - 1 > start;
            if (is_first && forwarded && leaves)
                queue.redirect(issued + 1);
            else if (is_first)
                leave_decode(it, issued, foreseen);
            is_first = false;
            if (op.is_access())
                access(it, op, issued, next);
            else
                compute(it, op, issued, next);
        }
        if (&op == &last && leaves)
            steer(it, forwarded);
        retire(it, op, decoded, issued);
    }

    // By the end of a meaning that follows its load, the base has long moved.
    if (it.moves_one_value() && (last.is_access() || it.is_bookkeeping(last)))
        next.written |= moved_bases;
    next.takes_if_then = shape.folds_if_then && instruction.size == 2 && sees_next &&
                         !instruction.conditional && it.accesses == 0 && last.unit == ALU &&
                         !last.writes_pc && last.variety != MicroOp::IfThen;
    wake = leaves ? Wake{} : next;
}

Cycle ThreeStage::run(const Path &path, Distances /*distances*/, Slots &slots, Probes probes)
{
    const Cycle start = now;
    total = &slots;
    watcher = probes.watcher;
    const Events &events = path.events;
    const StaticInstruction *last = &path.code->instructions[events.length - 1];
    path.for_each([&](const StaticInstruction &instruction, uint32_t serial, bool executed) {
        Instance it{instruction, micro_ops.of(instruction, serial, executed), executed};
        if (!executed) // however many words it would have moved
            it.ops = it.ops.first(1);
        if (events.ends_on_bus && &instruction == last)
            it.port = events.bus_is_private ? Port::Private : Port::Device;
        it.extra_latency = events.extra_latency;
        find_accesses(it);
        pass(it);
    });
    return now - start;
}

Cycle ThreeStage::pass_mark(const StaticInstruction &mark)
{
    const Cycle start = now;
    const MicroOp plain;
    Slots uncounted{};
    total = &uncounted;
    watcher = nullptr;
    pass({mark, {&plain, 1}, true});
    total = nullptr;
    return now - start;
}

void ThreeStage::stand_still(Cycle cycles)
{
    const Cycle felt = std::min(cycles, LONGEST_ECHO);
    now += felt;
    unclocked += felt;
}

void ThreeStage::save(SnapshotWriter &writer) const
{
    queue.save(writer, now);
    writer.put(wake.written);
    writer.put_after(now, wake.address_ready);
    for (const bool flag :
         {wake.hides_its_end, wake.takes_if_then, transfer.writes && transfer.end >= now})
        writer.put(flag ? 1 : 0);
    writer.put(static_cast<uint8_t>(wake.overlap));
    writer.put(transfer.end >= now ? static_cast<uint8_t>(transfer.port) : 0);
    writer.put_after(now - 1, transfer.end);
    for (size_t unit = 0; unit < core.units.size(); unit++)
        writer.put_after(now, unit_free_at[unit]);
}

void ThreeStage::restore(SnapshotReader &reader)
{
    now = ORIGIN;
    queue.restore(reader, now);
    wake.written = reader.get();
    wake.address_ready = now + reader.get();
    for (bool *flag : {&wake.hides_its_end, &wake.takes_if_then, &transfer.writes})
        *flag = reader.get() != 0;
    wake.overlap = static_cast<Overlap>(reader.get());
    transfer.port = static_cast<Port>(reader.get());
    transfer.end = now - 1 + reader.get();
    for (size_t unit = 0; unit < core.units.size(); unit++)
        unit_free_at[unit] = now + reader.get();
}

} // namespace opgain
