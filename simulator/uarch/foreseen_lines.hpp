// The last lines that wrong paths wanted and a cache lacked. Only timing knows whether they were
// asked for in time, so the cache takes one in when the right path misses on it.
#pragma once

#include "trace/wrong_path.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace opgain {

class ForeseenLines {
  public:
    // These give the line's place, 1 for the newest, or 0 if it is not here.
    uint8_t find(uint32_t line) const
    {
        const auto found = std::ranges::find(lines, line);
        return found == lines.end() ? 0 : found - lines.begin() + 1;
    }

    uint8_t take(uint32_t line) { return lines.empty() ? 0 : search_and_take(line); }

    void add(uint32_t line)
    {
        if (lines.size() == FORESEEN_LINES)
            lines.pop_back();
        lines.insert(lines.begin(), line);
    }

  private:
    static constexpr uint32_t TAKEN = UINT32_MAX;

    [[gnu::noinline]] uint8_t search_and_take(uint32_t line)
    {
        const uint8_t place = find(line);
        if (place != 0)
            lines[place - 1] = TAKEN;
        return place;
    }

    std::vector<uint32_t> lines;
};

} // namespace opgain
