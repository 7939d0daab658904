// A pipeline's state as a short string. Times are kept relative to an origin, and times too old to
// matter are dropped, so that states with the same future have the same string.
#pragma once

#include "timing/stalls.hpp"

#include <string>
#include <string_view>

namespace opgain {

class SnapshotWriter {
  public:
    explicit SnapshotWriter(std::string &bytes) : bytes(bytes) { bytes.clear(); }

    void put(uint64_t number)
    {
        for (; number >= 0x80; number >>= 7)
            bytes.push_back(static_cast<char>(number | 0x80));
        bytes.push_back(static_cast<char>(number));
    }

    // Times up to `floor` are all written as 0.
    void put_after(Cycle floor, Cycle time) { put(time > floor ? time - floor : 0); }

  private:
    std::string &bytes;
};

class SnapshotReader {
  public:
    explicit SnapshotReader(std::string_view bytes) : next(bytes.begin()) {}

    uint64_t get()
    {
        uint64_t number = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = static_cast<uint8_t>(*next++);
            number |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80)
                return number;
        }
    }

  private:
    std::string_view::const_iterator next;
};

} // namespace opgain
