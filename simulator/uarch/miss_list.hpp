// The misses of the running block. To add one never throws, so host code may do that.
#pragma once

#include "trace/path.hpp"

#include <array>

namespace opgain {

namespace x86 {
class Fills;
} // namespace x86

// NOLINTNEXTLINE(*-member-init): most of its room is never touched
class MissList {
  public:
    void add(Miss miss) { misses[count++] = miss; }
    void clear() { count = 0; }
    // With no branch for the host to guess.
    void clear_unless(bool keeps) { count &= keeps ? UINT32_MAX : 0; }
    bool empty() const { return count == 0; }
    std::span<const Miss> all() const { return {misses.data(), count}; }

  private:
    friend x86::Fills;

    uint32_t count = 0;
    std::array<Miss, MAX_BLOCK_ACCESSES> misses;
};

} // namespace opgain
