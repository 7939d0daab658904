// Gives each distinct path a number.
#pragma once

#include "trace/path.hpp"

#include <string>
#include <unordered_map>
#include <vector>

namespace opgain {

class PathTable {
  public:
    uint32_t number_of(const Code &code, const Events &events, const std::vector<Miss> &of_fetch,
                       const std::vector<Miss> &of_data)
    {
        key.clear();
        append(code.serial);
        append(events);
        append(static_cast<uint8_t>(of_fetch.size()));
        for (const std::vector<Miss> *misses : {&of_fetch, &of_data})
            for (const Miss &miss : *misses)
                append(miss);
        const auto [entry, is_new] = numbers.try_emplace(key, paths.size());
        if (is_new)
            paths.push_back({&code, events, of_fetch, of_data});
        return entry->second;
    }

    const std::vector<Path> &all() const { return paths; }

    void clear()
    {
        paths.clear();
        numbers.clear();
    }

  private:
    template <class Part> void append(const Part &part)
    {
        static_assert(std::has_unique_object_representations_v<Part>, "padding would get in");
        key.append(reinterpret_cast<const char *>(&part), sizeof part);
    }

    std::vector<Path> paths;
    std::unordered_map<std::string, uint32_t> numbers;
    std::string key; // kept for its capacity
};

} // namespace opgain
