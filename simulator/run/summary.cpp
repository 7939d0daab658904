#include "run/summary.hpp"

namespace opgain {

RegionResult summarise_program(const Region &region, size_t machine, const Program &program,
                               std::span<const Extension> extensions)
{
    const Tally &tally = region.total.tallies[machine];
    RegionResult result{
        tally.cycles, tally.instructions, region.entries, region.total.counters, {}};
    Counters &counters = result.counters;
    counters["loads"] = tally.loads;
    counters["stores"] = tally.stores;
    counters["branches"] = tally.branches;
    for (const Extension &extension : extensions) {
        const auto count = tally.executed.find(extension.index);
        counters[std::string("executed.") + extension.definition->mnemonic] +=
            count == tally.executed.end() ? 0 : count->second;
    }
    for (const auto &[function, cost] : tally.functions) {
        const auto entered = region.total.calls.find(function);
        result.functions.push_back(
            {function < program.functions.size() ? program.functions[function].name : "(unnamed)",
             cost.cycles, cost.instructions,
             entered == region.total.calls.end() ? 0 : entered->second});
    }
    if (!tally.addresses.empty()) {
        auto &profile = result.profile.emplace();
        for (const auto &[address, cost] : tally.addresses)
            profile.instructions.emplace_back(address, "", cost.count, cost.cycles);
    }
    return result;
}

} // namespace opgain
