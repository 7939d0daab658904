// What an observer of time and addresses sees of a run: a stream of events, each at a site.
#pragma once

#include "trace/hash_index.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace opgain::leaks {

// Each with what its events' values are.
enum class Kind : uint8_t {
    Address,
    Division,      // its further cycles on this machine
    Extension,     // likewise
    SlowCondition, // 0; the instruction takes longer if its condition holds
    Condition,     // 0; whether its condition matters depends on its neighbours
    Operand,       // of a division
    Gap,           // the cycles since the last access to a device
    Device,        // the cycles for which the access held the core
    Jump,          // the target, or 0 if that is fixed
    Begin,         // the region
    End,
    Exit, // no event: where all ways through a function meet
};

constexpr std::array KIND_NAMES = {"address",   "division", "extension", "slow-condition",
                                   "condition", "operand",  "gap",       "device",
                                   "jump",      "begin",    "end",       "exit"};

// The value of any event whose instruction's condition failed.
constexpr uint32_t SKIPPED = UINT32_MAX;

// One instruction may be several sites, of different kinds.
struct Site {
    uint32_t address = 0;
    Kind kind = Kind::Exit;
    uint8_t size = 0;
    bool calls = false;
    bool indirect = false;
    bool returns = false;
    bool loads = false;
};

using SiteId = uint32_t;
constexpr SiteId EXIT = 0;

struct Event {
    SiteId site;
    uint32_t value;

    bool operator==(const Event &) const = default;
};

// The calls made since the region began. A return is known by its target, since libraries'
// assembly also returns past its caller, and jumps with the instructions of a return.
class CallStack {
  public:
    struct Frame {
        SiteId call;
        uint32_t return_address;
        uint64_t chain; // a hash of all calls up to this one
    };

    // The frames that are left after a jump that does not call.
    size_t depth_after(const Site &jump, uint32_t target) const
    {
        const size_t reach = std::min(frames.size(), jump.returns ? FARTHEST_RETURN : 1);
        for (size_t up = 1; up <= reach && jump.indirect; up++)
            if (frames[frames.size() - up].return_address == target)
                return frames.size() - up;
        return frames.size();
    }

    void follow(const Site &jump, Event event)
    {
        if (!jump.calls)
            frames.resize(depth_after(jump, event.value));
        else if (event.value != SKIPPED && frames.size() < MOST_FRAMES)
            frames.push_back({event.site, jump.address + jump.size, mix(chain(), event.site)});
    }

    uint64_t chain() const { return frames.empty() ? 0 : frames.back().chain; }

    std::vector<Frame> frames;

  private:
    static constexpr size_t FARTHEST_RETURN = 16;
    static constexpr size_t MOST_FRAMES = 1 << 20; // calls that never return would have no end
};

} // namespace opgain::leaks
