#include "trace/micro_op.hpp"

#include "error.hpp"

namespace opgain {

void add_extension(MicroOp &op, const Extension &extension, const Core &core)
{
    const opgain_instruction &definition = *extension.definition;
    const unsigned first = FIRST_HIDDEN + extension.first_state;
    op.unit = core.unit_named(definition.unit);
    op.sources |= ResourceSet{definition.state_reads} << first;
    op.results |= ResourceSet{definition.state_writes} << first;
}

void MicroOpCache::add(size_t index, const StaticInstruction &it, bool executed)
{
    std::vector<MicroOp> ops = splitter.split(it, executed, core);
    for (const MicroOp &op : ops) {
        const Unit &unit = core.units[op.unit];
        if (unit.count == 0)
            throw RunError("The instruction " + hex(it.word) + " at " + hex(it.address) +
                           " needs the unit " + unit.name + ", and the core has none; set units." +
                           unit.name + ".count to 1 or more.");
    }
    if (index >= splits.size())
        splits.resize(index + 1);
    splits[index] = std::move(ops);
}

} // namespace opgain
