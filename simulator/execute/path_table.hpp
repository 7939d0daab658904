// Gives each distinct path a number.
#pragma once

#include "trace/hash_index.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace opgain {

class PathTable {
  public:
    uint32_t number_of(const Code &code, const Events &events, std::span<const Miss> of_fetch,
                       std::span<const Miss> of_data)
    {
        const uint32_t happened = events.length | events.passed << 8 |
                                  static_cast<unsigned>(events.flow) << 16 |
                                  events.extra_latency << 20;
        uint64_t hash = mix(of_fetch.size(), uint64_t{happened} << 32 | code.serial);
        for (const Miss miss : of_fetch)
            hash = mix(hash, std::bit_cast<uint32_t>(miss));
        for (const Miss miss : of_data)
            hash = mix(hash, std::bit_cast<uint32_t>(miss));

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

    const std::vector<Path> &all() const { return paths; }
    void clear() { *this = {}; }

  private:
    static constexpr size_t MISSES_PER_SHELF = 1024;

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
    std::vector<std::vector<Miss>> shelves;
};

} // namespace opgain
