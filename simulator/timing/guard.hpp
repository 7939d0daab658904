// Checks at once that eight of a step's distances are as they were when it was learnt.
#pragma once

#include "trace/hash_index.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace opgain {

class Guard {
  public:
    static constexpr unsigned LANES = 8;
    static constexpr uint32_t LONGEST_REACH = UINT8_MAX;
    static_assert(LANES <= SPARE_DISTANCES);

    // The distances from `first` on, each limited to its reach. A reach of 0 leaves one out.
    uint64_t observe(const StoreDistance *first) const
    {
        Bytes distances;
        std::memcpy(&distances, first, sizeof distances);
        return limited(distances);
    }

    uint64_t observe(const FillDistance *first) const
    {
#ifdef __SSE2__ // a compiler does not find the instructions that saturate
        const auto four = [&](unsigned lane) {
            const __m128i words = _mm_loadu_si128(reinterpret_cast<const __m128i *>(first + lane));
            // They take the top bit for a sign, so where that is set, the rest is set instead.
            return (words | _mm_srai_epi32(words, 31)) & _mm_set1_epi32(INT32_MAX);
        };
        const __m128i halves = _mm_packs_epi32(four(0), four(4));
        return limited(std::bit_cast<Bytes>(_mm_packus_epi16(halves, halves)[0]));
#else
        Bytes distances{};
        for (unsigned lane = 0; lane < LANES; lane++)
            distances[lane] = std::min(first[lane], LONGEST_REACH);
        return limited(distances);
#endif
    }

    template <class Distance> bool holds(const Distance *first) const
    {
        return observe(first) == expected;
    }

    void watch(unsigned lane, uint8_t reach)
    {
        if (reaches[lane] < reach)
            reaches[lane] = reach;
    }
    template <class Distance> void expect(const Distance *first) { expected = observe(first); }
    uint64_t mixed_into(uint64_t hash) const
    {
        return mix(mix(hash, std::bit_cast<uint64_t>(reaches)), expected);
    }
    bool operator==(const Guard &other) const
    {
        return std::bit_cast<uint64_t>(reaches) == std::bit_cast<uint64_t>(other.reaches) &&
               expected == other.expected;
    }
    bool watches_any() const { return std::bit_cast<uint64_t>(reaches) != 0; }

  private:
    using Bytes [[gnu::vector_size(LANES)]] = uint8_t;

    uint64_t limited(Bytes distances) const
    {
        return std::bit_cast<uint64_t>(distances < reaches ? distances : reaches);
    }

    Bytes reaches{};
    uint64_t expected = 0;
};

} // namespace opgain
