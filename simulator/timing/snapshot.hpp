// A pipeline's state as a short string. Times are kept relative to an origin, and times too old to
// matter are dropped, so that states with the same future have the same string.
#pragma once

#include "timing/stalls.hpp"

#include <bit>
#include <cstring>
#include <span>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace opgain {

// Not a character type, a store of which would make the compiler load everything else again.
enum class SnapshotByte : uint8_t {};

class SnapshotWriter {
  public:
    static constexpr size_t UNIT = 16;    // a snapshot's size is a multiple of this
    static constexpr size_t OVERREAD = 8; // times beyond the end of a list

    void put(uint64_t number)
    {
        if (number >= 0x80 || next >= limit) [[unlikely]]
            put_slowly(number);
        else
            *next++ = static_cast<SnapshotByte>(number);
    }

    // Times up to `floor` are all written as 0.
    void put_after(Cycle floor, Cycle time) { put(std::max(time, floor) - floor); }

    // The same for a list, with its length. Mostly each time takes one byte.
    void put_list_after(Cycle floor, std::span<const Cycle> times)
    {
        put(times.size() << 1);
        if (!times.empty() && !try_bytes_after(floor, times)) [[unlikely]]
            put_long_list(floor, times);
    }

    // The number must fit in `size` bytes.
    void put_fixed(uint64_t number, unsigned size)
    {
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(room_for(0), &number, sizeof number);
        next += size;
    }

    // What has been put since the last call, filled up to whole units.
    std::span<const SnapshotByte> finish()
    {
        std::fill_n(next, UNIT, SnapshotByte{});
        const size_t size = (next - bytes.data() + UNIT - 1) / UNIT * UNIT;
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

    // Where it fails, a slower way may still succeed.
    bool try_bytes_after([[maybe_unused]] Cycle floor,
                         [[maybe_unused]] std::span<const Cycle> times)
    {
#ifdef __SSE2__ // a compiler does not find the instructions that saturate
        SnapshotByte *to = room_for(times.size());
        const __m128i floors = _mm_set1_epi32(static_cast<int32_t>(floor));
        __m128i all_bits = _mm_set1_epi64x(static_cast<int64_t>(floor));
        const auto four = [&](const Cycle *first) {
            const __m128i low = _mm_loadu_si128(reinterpret_cast<const __m128i *>(first));
            const __m128i high = _mm_loadu_si128(reinterpret_cast<const __m128i *>(first + 2));
            all_bits |= low | high;
            const __m128 halves =
                _mm_shuffle_ps(_mm_castsi128_ps(low), _mm_castsi128_ps(high), 0b10'00'10'00);
            return _mm_sub_epi32(_mm_castps_si128(halves), floors);
        };
        unsigned earlier_overflows = 0;
        unsigned overflows = 0;
        for (size_t done = 0; done < times.size(); done += OVERREAD) {
            const __m128i eight = _mm_packs_epi32(four(&times[done]), four(&times[done] + 4));
            const __m128i packed = _mm_packus_epi16(eight, _mm_setzero_si128());
            _mm_storel_epi64(reinterpret_cast<__m128i *>(to + done), packed);
            earlier_overflows |= overflows;
            overflows = _mm_movemask_epi8(_mm_cmpeq_epi8(packed, _mm_set1_epi8(-1)));
        }
        overflows &= 0xffU >> -times.size() % OVERREAD;
        if ((earlier_overflows | overflows) != 0 || (all_bits[0] | all_bits[1]) >> 31 != 0)
            return false;
        next += times.size();
        return true;
#else
        return false;
#endif
    }

    // If a time needs more than a byte, the lowest bit of the length says so.
    [[gnu::noinline]] void put_long_list(Cycle floor, std::span<const Cycle> times)
    {
        if (std::ranges::max(times) < floor + UINT8_MAX) {
            for (const Cycle time : times)
                put_fixed(std::max(time, floor) - floor, 1);
            return;
        }
        SnapshotByte &length = *(next - (std::bit_width(times.size() << 1) + 6) / 7);
        length = static_cast<SnapshotByte>(static_cast<uint8_t>(length) | 1);
        for (const Cycle time : times)
            put_after(floor, time);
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

    // It reads a whole word, so there must be room for that behind a snapshot.
    uint64_t get_fixed(unsigned size)
    {
        uint64_t number = 0;
        std::memcpy(&number, next, sizeof number);
        next += size;
        return number & UINT64_MAX >> (64 - 8 * size);
    }

    // Returns the end of what it has written.
    Cycle *get_list_after(Cycle floor, Cycle *to)
    {
        const uint64_t length = get();
        const std::span times(to, length >> 1);
        if ((length & 1) != 0) [[unlikely]]
            for (Cycle &time : times)
                time = floor + get();
        else
            for (Cycle &time : times)
                time = floor + static_cast<uint8_t>(*next++);
        return to + times.size();
    }

  private:
    const SnapshotByte *next;
};

} // namespace opgain
