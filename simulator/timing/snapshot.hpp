// A pipeline's state as a short string. Times are kept relative to an origin, and times too old to
// matter are dropped, so that states with the same future have the same string.
#pragma once

#include "timing/stalls.hpp"

#include <span>
#include <vector>

namespace opgain {

// Not a character type, a store of which would make the compiler load everything else again.
enum class SnapshotByte : uint8_t {};

class SnapshotWriter {
  public:
    static constexpr size_t WORD = sizeof(uint64_t);

    void put(uint64_t number)
    {
        if (number >= 0x80 || next >= limit) [[unlikely]]
            put_slowly(number);
        else
            *next++ = static_cast<SnapshotByte>(number);
    }

    // Times up to `floor` are all written as 0.
    void put_after(Cycle floor, Cycle time) { put(std::max(time, floor) - floor); }

    // What has been put since the last call, filled up to whole words.
    std::span<const SnapshotByte> finish()
    {
        std::fill_n(next, WORD, SnapshotByte{});
        const size_t size = (next - bytes.data() + WORD - 1) / WORD * WORD;
        next = bytes.data();
        return {next, size};
    }

  private:
    static constexpr size_t SPARE = 32; // for the longest number, and the filling

    [[gnu::noinline]] void put_slowly(uint64_t number)
    {
        if (next >= limit) {
            const size_t size = next - bytes.data();
            bytes.resize(2 * bytes.size());
            next = bytes.data() + size;
            limit = bytes.data() + bytes.size() - SPARE;
        }
        for (; number >= 0x80; number >>= 7)
            *next++ = static_cast<SnapshotByte>(number | 0x80);
        *next++ = static_cast<SnapshotByte>(number);
    }

    std::vector<SnapshotByte> bytes = std::vector<SnapshotByte>(4 * SPARE);
    SnapshotByte *next = bytes.data();
    SnapshotByte *limit = bytes.data() + bytes.size() - SPARE;
};

class SnapshotReader {
  public:
    explicit SnapshotReader(const SnapshotByte *bytes) : next(bytes) {}

    uint64_t get()
    {
        uint64_t byte = static_cast<uint8_t>(*next++);
        uint64_t number = byte & 0x7f;
        for (unsigned shift = 7; byte >= 0x80; shift += 7) [[unlikely]] {
            byte = static_cast<uint8_t>(*next++);
            number |= (byte & 0x7f) << shift;
        }
        return number;
    }

  private:
    const SnapshotByte *next;
};

} // namespace opgain
