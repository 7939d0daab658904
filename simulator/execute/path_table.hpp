// Gives each distinct path a number.
#pragma once

#include "execute/block.hpp"
#include "trace/hash_index.hpp"
#include "trace/path.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <vector>

namespace opgain {

class PathTable {
  public:
    PathId id_of(Block &block, const Events &events, std::span<const Miss> of_fetch,
                 std::span<const Miss> of_data, const WrongPath *wrong_path)
    {
        const Code &code = block.code;
        uint64_t hash = mix(of_fetch.size(), key_of(code, events));
        for (const Miss &miss : of_fetch)
            hash = mix(hash, packed(miss));
        for (const Miss &miss : of_data)
            hash = mix(hash, packed(miss));
        if (wrong_path != nullptr)
            hash = mix(hash, hash_of(*wrong_path));

        // Much code runs only once, so a block's first path stays out of the index.
        const auto matches = [&](uint32_t known) {
            const Path &path = paths[known];
            return path.code == &code && path.events == events &&
                   std::ranges::equal(path.fetch_misses, of_fetch) &&
                   std::ranges::equal(path.data_misses, of_data) &&
                   (path.wrong_path != nullptr && wrong_path != nullptr
                        ? *path.wrong_path == *wrong_path
                        : path.wrong_path == wrong_path);
        };
        uint32_t number = block.first_path;
        if (number >= paths.size() || paths[number].code != &code)
            number = block.first_path = paths.size();
        else if (!matches(number))
            number = index.find_or_add(hash, paths.size(), matches);
        if (number == paths.size()) {
            paths.push_back(
                {&code, events, keep(of_fetch), keep(of_data),
                 wrong_path != nullptr ? &wrong_paths.emplace_back(*wrong_path) : nullptr});
        }
        return number;
    }

    std::span<const Path> all() const { return paths; }
    void clear()
    {
        paths.clear();
        index = {};
        shelves.clear();
        wrong_paths.clear();
    }

  private:
    static constexpr size_t MISSES_PER_SHELF = 1024;

    // These read a field at a time, as it has just been written. A wider load would have to wait.
    static uint64_t key_of(const Code &code, const Events &events)
    {
        const uint32_t happened = events.length | events.passed << 9 |
                                  static_cast<unsigned>(events.flow) << 18 |
                                  (events.ends_on_bus ? 1U : 0U) << 20 | events.extra_latency << 21;
        return uint64_t{happened} << 32 | (code.serial ^ events.extra_latency >> 11 << 24);
    }
    static uint32_t packed(const Miss &miss)
    {
        return miss.place | (miss.from_memory ? 1U : 0U) << 17 | miss.write_backs << 18 |
               miss.foreseen << 20;
    }
    static uint64_t hash_of(const WrongPath &path)
    {
        uint64_t hash = path.start;
        for (const WrongPath::Leg &leg : path.legs)
            hash = mix(hash, leg.code->serial);
        for (const WrongPath::Want &want : path.wants)
            hash = mix(hash, std::bit_cast<uint32_t>(want));
        return hash;
    }

    // A shelf never grows, so what is on it stays in place.
    std::span<const Miss> keep(std::span<const Miss> misses)
    {
        if (misses.empty())
            return {};
        if (shelves.empty() || shelves.back().size() + misses.size() > shelves.back().capacity())
            shelves.emplace_back().reserve(std::max(MISSES_PER_SHELF, misses.size()));
        std::vector<Miss> &shelf = shelves.back();
        shelf.insert(shelf.end(), misses.begin(), misses.end());
        return std::span(shelf).last(misses.size());
    }

    std::vector<Path> paths;
    HashIndex index;
    std::vector<std::vector<Miss>> shelves;
    std::deque<WrongPath> wrong_paths;
};

} // namespace opgain
