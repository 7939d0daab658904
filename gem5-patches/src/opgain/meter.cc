#include "opgain/meter.hh"

#include <algorithm>
#include <utility>

#include "base/cprintf.hh"

namespace gem5::opgain {
namespace {

template <class Map, class Writer>
void write_object(std::ostream &out, const Map &map, Writer write)
{
    const char *separator = "";
    out << "{";
    for (const auto &[key, value] : map) {
        out << std::exchange(separator, ", ") << json_string(csprintf("%s", key)) << ": ";
        write(value);
    }
    out << "}";
}

template <class Map> void write_numbers(std::ostream &out, const Map &map)
{
    write_object(out, map, [&](uint64_t number) { out << number; });
}

} // namespace

Meter::Meter(Sampler sample) : sample(std::move(sample)), open{&whole_program}
{
    whole_program.entries = 1;
}

void Meter::charge(uint32_t pc, uint64_t cycle)
{
    if (cycle <= charged_until)
        return;
    for (Region *region : open)
        region->sites[pc].cycles += cycle - charged_until;
    charged_until = cycle;
}

void Meter::retire(uint32_t pc, uint64_t cycle, bool is_call, bool has_passed)
{
    charge(pc, cycle);
    for (Region *region : open) {
        Site &site = region->sites[pc];
        site.instructions++;
        site.passes += has_passed ? 1 : 0;
        if (pc != previous_pc + 4 && !previous_was_call)
            site.jumps_from[previous_pc]++;
    }
    retired++;
    previous_pc = pc;
    previous_was_call = is_call;
}

bool Meter::begin(uint32_t id)
{
    Region &region = regions[id];
    if (std::count(open.begin(), open.end(), &region) != 0)
        return false;
    region.entries++;
    region.at_begin = sample();
    open.push_back(&region);
    return true;
}

bool Meter::end(uint32_t id)
{
    const auto found = std::find(open.begin(), open.end(), &regions[id]);
    if (found == open.end())
        return false;
    close(**found);
    open.erase(found);
    return true;
}

void Meter::close(Region &region)
{
    for (const auto &[name, value] : sample())
        region.counters[name] += value - region.at_begin[name];
}

bool Meter::finish(uint32_t &id)
{
    for (const auto &[number, region] : regions) {
        id = number;
        if (&region == open.back())
            return false;
    }
    close(whole_program);
    regions.try_emplace(0, whole_program);
    return true;
}

void Meter::write(std::ostream &out, const Tally &tally) const
{
    write_object(out, regions, [&](const Region &region) {
        const std::map<uint32_t, Site> sites(region.sites.begin(), region.sites.end());
        Counters counters = region.counters;
        Site total;
        for (const auto &[pc, site] : sites) {
            total.cycles += site.cycles;
            total.instructions += site.instructions;
            if (site.instructions != 0)
                tally(pc, site.instructions, site.passes, counters);
        }
        out << "{\n\"entries\": " << region.entries << ", \"cycles\": " << total.cycles
            << ", \"instructions\": " << total.instructions << ",\n\"counters\": ";
        write_numbers(out, counters);
        out << ",\n\"addresses\": ";
        write_object(out, sites, [&](const Site &site) {
            out << "{\"cycles\": " << site.cycles << ", \"instructions\": " << site.instructions
                << ", \"jumps_from\": ";
            write_numbers(out, site.jumps_from);
            out << "}\n";
        });
        out << "}";
    });
}

std::string json_string(const std::string &text)
{
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
        if (letter < ' ' || letter == '"' || letter == '\\')
            quoted += csprintf("\\u%04x", unsigned{letter});
        else
            quoted += letter;
    }
    return quoted + '"';
}

} // namespace gem5::opgain
