#include "trace/micro_op.hpp"

#include "error.hpp"

#include <algorithm>
#include <bit>

namespace opgain {
namespace {

constexpr size_t MOST_FORMS = 1 << 14; // more would not stay in the host's cache
constexpr size_t SPLITS_AHEAD = 256;   // to make room for at once

// A two-stage core steps through an extension's operands, whichever registers they name. So there
// split_extension has counted them.
unsigned port_cycles(const MicroOp &op, bool is_extension, ResourceSet registers, const Core &core)
{
    if (core.two_stage && is_extension)
        return op.port_cycles;
    return further_cycles(std::popcount(op.sources & registers), core.read_ports) +
           further_cycles(std::popcount(op.results & registers), core.write_ports);
}

// Where the flags are one register, the first stands for them all. That leaves less to time.
void join_flags(MicroOp &op, ResourceSet flags)
{
    for (ResourceSet *set : {&op.sources, &op.results, &op.address})
        if ((*set & flags) != 0)
            *set = (*set & ~flags) | (flags & -flags);
}

} // namespace

MicroOpCache::Split MicroOpCache::share(std::span<const MicroOp> ops)
{
    uint64_t hash = 0;
    for (const MicroOp &op : ops) {
        hash = mix(mix(hash, op.sources ^ uint64_t{op.role} << 56 ^ uint64_t{op.unit} << 48),
                   op.results);
        hash = mix(mix(hash, op.hidden_sources), op.hidden_results);
    }
    const Split fresh{static_cast<uint32_t>(all_ops.size()), static_cast<uint32_t>(ops.size())};
    const auto split = std::bit_cast<Split>(
        distinct.find_or_add(hash, std::bit_cast<uint32_t>(fresh), [&](uint32_t known) {
            return std::ranges::equal(ops_of(std::bit_cast<Split>(known)), ops);
        }));
    if (split.first == fresh.first) {
        all_ops.insert(all_ops.end(), ops.begin(), ops.end());
        counts.resize(all_ops.size());
    }
    return split;
}

MicroOpCache::Split MicroOpCache::split_anew(const StaticInstruction &it, bool executed)
{
    std::vector<MicroOp> ops = splitter.split(it, executed, core);
    const ResourceSet registers = splitter.registers().tracked;
    for (MicroOp &op : ops) {
        if (op.role != MicroOp::SystemCall)
            op.port_cycles = port_cycles(op, executed && it.extension != nullptr, registers, core);
        if (!core.split_flags)
            join_flags(op, splitter.registers().flags);
        const Unit &unit = core.units[op.unit];
        if (unit.count == 0)
            throw RunError("The instruction " + hex(it.word) + " at " + hex(it.address) +
                           " needs the unit " + unit.name + ", and the core has none; set units." +
                           unit.name + ".count to 1 or more.");
    }
    return share(ops);
}

void MicroOpCache::add(size_t index, const StaticInstruction &it, bool executed)
{
    const bool is_standard = it.extension == nullptr;
    const uint64_t word = it.word & ~(is_standard ? splitter.constant_bits(it.word) : 0);
    const uint64_t key = uint64_t{it.misalignment} << 43 | uint64_t{it.context} << 35 | word << 3 |
                         (is_standard ? 4 : 0) | (it.straddles ? 2 : 0) | (executed ? 1 : 0);
    const uint64_t hash = mix(0, key);
    uint32_t form = form_index.find(hash, [&](uint32_t known) { return forms[known].key == key; });
    if (form == HashIndex::NONE) {
        if (forms.size() == MOST_FORMS) {
            forms.clear();
            form_index = {};
        }
        form = forms.size();
        forms.push_back({key, split_anew(it, executed)});
        form_index.add(hash, form);
    }
    if (index >= splits.size())
        splits.resize(index + SPLITS_AHEAD);
    splits[index] = forms[form].split;
}

} // namespace opgain
