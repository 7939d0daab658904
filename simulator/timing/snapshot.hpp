// A pipeline's state as a short string. Times are kept relative to an origin, and times too old to
// matter are dropped, so that states with the same future have the same string.
#pragma once

#include "timing/stalls.hpp"

#include <bit>
#include <cstring>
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

    // The same for many, with no test for each.
    template <class TimeAt> void put_each_after(Cycle floor, uint32_t count, TimeAt time_at)
    {
        SnapshotByte *to = room_for(count);
        uint64_t all = 0;
        for (uint32_t index = 0; index < count; index++) {
            const uint64_t number = std::max(time_at(index), floor) - floor;
            to[index] = static_cast<SnapshotByte>(number);
            all |= number;
        }
        if (all < 0x80) [[likely]]
            next += count;
        else
            for (uint32_t index = 0; index < count; index++)
                put_after(floor, time_at(index));
    }

    // The number must fit in `size` bytes.
    void put_fixed(uint64_t number, unsigned size)
    {
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(room_for(0), &number, sizeof number);
        next += size;
    }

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

    SnapshotByte *room_for(size_t size)
    {
        if (static_cast<ptrdiff_t>(size) >= limit - next) [[unlikely]]
            grow(size);
        return next;
    }

    [[gnu::noinline]] void grow(size_t more)
    {
        const size_t size = next - bytes.data();
        bytes.resize(2 * bytes.size() + more);
        next = bytes.data() + size;
        limit = bytes.data() + bytes.size() - SPARE;
    }

    [[gnu::noinline]] void put_slowly(uint64_t number)
    {
        room_for(0);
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

    uint64_t get_fixed(unsigned size)
    {
        uint64_t number = 0;
        for (unsigned byte = 0; byte < size; byte++)
            number |= uint64_t{static_cast<uint8_t>(*next++)} << 8 * byte;
        return number;
    }

  private:
    const SnapshotByte *next;
};

} // namespace opgain
