// Gives each distinct path a number.
#pragma once

#include "trace/hash_index.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace opgain {

class PathTable {
  public:
    uint32_t number_of(const Code &code, const Events &events, std::span<const Miss> of_fetch,
                       std::span<const Miss> of_data)
    {
        if (!of_fetch.empty() || of_data.size() != 1)
            return search(code, events, of_fetch, of_data);
        // Most that come here have one miss, and came a short while ago.
        const uint64_t key = key_of(code, events);
        const uint32_t miss = packed(of_data.front());
        Recent &recent = recents[mix(mix(0, key), miss) >> (64 - RECENT_BITS)];
        if (recent.key != key || recent.miss != miss) [[unlikely]]
            recent = {key, miss, search(code, events, of_fetch, of_data)};
        return recent.number;
    }

    const std::vector<Path> &all() const { return paths; }
    void clear() { *this = {}; }

  private:
    static constexpr size_t MISSES_PER_SHELF = 1024;
    static constexpr unsigned RECENT_BITS = 9;

    struct Recent {
        uint64_t key = 0; // of no path, since none is empty
        uint32_t miss = 0;
        uint32_t number = 0;
    };

    // These read a field at a time, as it has just been written. A wider load would have to wait.
    static uint64_t key_of(const Code &code, const Events &events)
    {
        const uint32_t happened = events.length | events.passed << 9 |
                                  static_cast<unsigned>(events.flow) << 18 |
                                  (events.ends_on_bus ? 1U : 0U) << 20 | events.extra_latency << 21;
        return uint64_t{happened} << 32 | code.serial;
    }
    static uint32_t packed(const Miss &miss)
    {
        return miss.place | (miss.from_memory ? 1U : 0U) << 17 | miss.write_backs << 18;
    }

    uint32_t search(const Code &code, const Events &events, std::span<const Miss> of_fetch,
                    std::span<const Miss> of_data)
    {
        uint64_t hash = mix(of_fetch.size(), key_of(code, events));
        for (const Miss &miss : of_fetch)
            hash = mix(hash, packed(miss));
        for (const Miss &miss : of_data)
            hash = mix(hash, packed(miss));

        const uint32_t number = index.find_or_add(hash, paths.size(), [&](uint32_t known) {
            const Path &path = paths[known];
            return path.code == &code && path.events == events &&
                   std::ranges::equal(path.fetch_misses, of_fetch) &&
                   std::ranges::equal(path.data_misses, of_data);
        });
        if (number == paths.size()) [[unlikely]]
            paths.push_back({&code, events, keep(of_fetch), keep(of_data)});
        return number;
    }

    // A shelf never grows, so what is on it stays in place.
    std::span<const Miss> keep(std::span<const Miss> misses)
    {
        if (shelves.empty() || shelves.back().size() + misses.size() > shelves.back().capacity())
            shelves.emplace_back().reserve(std::max(MISSES_PER_SHELF, misses.size()));
        std::vector<Miss> &shelf = shelves.back();
        shelf.insert(shelf.end(), misses.begin(), misses.end());
        return std::span(shelf).last(misses.size());
    }

    std::vector<Path> paths;
    HashIndex index;
    std::array<Recent, 1U << RECENT_BITS> recents;
    std::vector<std::vector<Miss>> shelves;
};

} // namespace opgain
