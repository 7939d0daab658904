#include "search/decoder.hpp"

#include "guest/memory.hpp"
#include "timing/core_model.hpp"

#include <numeric>

namespace opgain {
namespace {

constexpr uint32_t LEAST_STACK = 1 << 16;
constexpr unsigned MOST_WORDS = 64 + SPARE_DISTANCES; // that one instruction accesses

bool is_guarded_jump(const InstructionSet &isa, const StaticInstruction &it, const Core &core)
{
    return it.conditional && std::ranges::any_of(isa.split(it, true, core), &MicroOp::writes_pc);
}

} // namespace

Decoder::Decoder(const Settings &settings, const std::vector<PluginFile> &files)
    : plugins(std::make_shared<Plugins>(files)), machine(machine_with(*plugins, settings)),
      isa(instruction_set(machine.predictors.isa, machine.predictors.bitmanip))
{
    plugins->require_encoded_for(isa);
}

std::vector<std::vector<DecodedInstruction>>
Decoder::decode(const std::string &content, uint32_t address, const std::vector<Span> &spans)
{
    const auto size = static_cast<uint32_t>(content.size());
    Memory memory({.segments = {{address, size, content, false, true, address}},
                   .stack_bytes = LEAST_STACK,
                   .heap_bytes = 0});
    std::vector<std::vector<DecodedInstruction>> decoded;
    std::vector<Op> ops;
    uint32_t next = 0;
    Context context = 0;
    for (const auto &[start, end] : spans) {
        if (start < address || end > address + size)
            throw RunError("There is no code at " + hex(start) + ".");
        context = start == next ? context : 0;
        decoded.emplace_back();
        for (next = start; next < end; next = decoded.back().back().outline.end()) {
            ops.clear();
            Translation found =
                isa.translate(next, memory, plugins->extensions, {.context = context}, ops);
            found.instruction.context = std::exchange(context, found.next_context);
            decoded.back().push_back(describe(found));
        }
    }
    return decoded;
}

DecodedInstruction Decoder::describe(const Translation &translation)
{
    const StaticInstruction &it = translation.instruction;
    DecodedInstruction described{.outline = it, .site = translation.site};
    if (translation.ending == Ending::Undefined) {
        described.actions = {Action{}};
        return described;
    }
    isa.describe(it, described.actions);
    if (translation.ending == Ending::Direct)
        described.target = Source::constant(translation.target);
    if (translation.ending == Ending::Indirect)
        described.target = Source{static_cast<uint8_t>(translation.target)};
    if (it.extension != nullptr) {
        for (const MicroOp &op : isa.split(it, true, machine.core)) {
            described.reads |= op.sources & isa.registers().tracked;
            described.writes |= op.results & isa.registers().tracked;
        }
    }
    const uint32_t form = it.word & ~(it.extension == nullptr ? isa.constant_bits(it.word) : 0);
    const auto [known, is_new] = known_cycles.try_emplace({form, it.context});
    if (is_new && !is_trap(translation.ending)) {
        try {
            known->second = cycles_of(it);
        } catch (const RunError &) { // the core lacks its unit, which matters only if it runs
            known->second = UINT16_MAX;
        }
    }
    described.cycles = known->second;
    return described;
}

// Where instructions overlap, one costs its issue slots at best, and its whole latency at worst.
double Decoder::cycles_of(const StaticInstruction &it) const
{
    const Core &core = machine.core;
    MicroOpCache micro_ops(isa, core);
    const std::span<const MicroOp> ops = micro_ops.of(it, 0, true);
    if (core.is_small())
        return time({it});
    double best = 0;
    double worst = 0;
    for (const MicroOp &op : ops) {
        best += 1 + op.port_cycles;
        worst += core.units[op.unit].latency + op.port_cycles;
    }
    return (best + worst) / 2;
}

double Decoder::time(const std::vector<StaticInstruction> &instructions) const
{
    constexpr unsigned PASSES = 4; // after as many to fill the pipeline
    MicroOpCache micro_ops(isa, machine.core);
    const std::unique_ptr<CoreModel> model = make_core_model(machine, micro_ops);
    const std::vector<StoreDistance> stores(MOST_WORDS, NO_RECENT_STORE);
    const std::vector<FillDistance> fills(MOST_WORDS, NO_RECENT_FILL);
    uint32_t address = 0;
    Slots slots{};
    for (unsigned pass = 0; pass < 2 * PASSES; pass++) {
        if (pass == PASSES)
            slots = {};
        for (uint32_t serial = 0; serial < instructions.size(); serial++) {
            StaticInstruction it = instructions[serial];
            it.address = std::exchange(address, address + it.size);
            const Code code{{&it, 1}, serial, 0, false};
            const uint8_t passed = is_guarded_jump(isa, it, machine.core) ? 0 : 1;
            model->run({&code, {.length = 1, .passed = passed}}, {stores.data(), fills.data()},
                       slots, {});
        }
    }
    // Stalls of fetch depend on where the code comes to lie.
    slots[FETCH] = 0;
    const uint64_t total = std::accumulate(slots.begin(), slots.begin() + CAUSES, uint64_t{0});
    return static_cast<double>(total) / (machine.core.is_small() ? 1 : machine.core.width) / PASSES;
}

const Extension &Decoder::extension(const std::string &mnemonic) const
{
    for (const Extension &each : plugins->extensions)
        if (each.definition->mnemonic == mnemonic)
            return each;
    throw RunError("No loaded extension has the instruction " + mnemonic + ".");
}

} // namespace opgain
