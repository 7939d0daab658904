// Adds up what each region costs, by instruction address.
#ifndef OPGAIN_METER_HH
#define OPGAIN_METER_HH

#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <unordered_map>
#include <vector>

namespace gem5::opgain {

using Counters = std::map<std::string, uint64_t>;

class Meter {
  public:
    // Counters that only rise, as they stand now.
    using Sampler = std::function<Counters()>;
    // Adds what the instruction at an address counts for, given how often it was retired and how
    // often its condition held.
    using Tally = std::function<void(uint32_t pc, uint64_t times, uint64_t passes, Counters &)>;

    explicit Meter(Sampler sample);

    // The instruction at pc gets the cycles since the last call.
    void charge(uint32_t pc, uint64_t cycle);
    void retire(uint32_t pc, uint64_t cycle, bool is_call, bool has_passed);

    // False if the region is already open, or is not.
    bool begin(uint32_t id);
    bool end(uint32_t id);
    // At exit. False if a region is still open, which `id` then names.
    bool finish(uint32_t &id);

    uint64_t instructions() const { return retired; }
    uint64_t last_cycle() const { return charged_until; }
    uint32_t last_pc() const { return previous_pc; }

    // A JSON object of regions by number.
    void write(std::ostream &out, const Tally &tally) const;

  private:
    struct Site {
        uint64_t cycles = 0;
        uint64_t instructions = 0;
        uint64_t passes = 0;
        std::map<uint32_t, uint64_t> jumps_from; // neither calls nor from the word before
    };

    struct Region {
        uint64_t entries = 0;
        Counters counters;
        Counters at_begin;
        std::unordered_map<uint32_t, Site> sites;
    };

    void close(Region &region);

    Sampler sample;
    Region whole_program; // stands in for region 0 where that is never marked
    std::map<uint32_t, Region> regions;
    std::vector<Region *> open;
    uint64_t retired = 0;
    uint64_t charged_until = 0;
    uint32_t previous_pc = 0;
    bool previous_was_call = true; // nothing jumps to the entry point
};

std::string json_string(const std::string &text);

} // namespace gem5::opgain

#endif
