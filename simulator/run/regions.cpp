#include "run/regions.hpp"

#include "error.hpp"

namespace opgain {
namespace {

constexpr size_t MAX_REGIONS = 1024;

std::string named(uint32_t id)
{
    return "Region " + std::to_string(id);
}

} // namespace

void Regions::add(const Stretch &stretch)
{
    if (!regions.contains(0))
        whole_program.add(stretch);
    for (auto &[id, region] : regions)
        if (region.open)
            region.total.add(stretch);
}

void Regions::begin(uint32_t id, const std::string &where)
{
    Region &region = regions[id];
    if (regions.size() > MAX_REGIONS)
        throw RunError("The program marks more than " + std::to_string(MAX_REGIONS) +
                       " different regions; repeats of one region add up, so reuse its id.");
    if (region.open)
        throw RunError(named(id) + " is begun at " + where + " while it is open; end it first.");
    region.open = true;
    region.entries++;
}

void Regions::end(uint32_t id, const std::string &where)
{
    const auto region = regions.find(id);
    if (region == regions.end() || !region->second.open)
        throw RunError(named(id) + " is ended at " + where + " without having been begun.");
    region->second.open = false;
}

std::map<uint32_t, Region> Regions::finish()
{
    for (const auto &[id, region] : regions)
        if (region.open)
            throw RunError(named(id) + " is still open when the program exits; end it first.");
    regions.try_emplace(0, Region{whole_program, 1});
    return std::move(regions);
}

} // namespace opgain
