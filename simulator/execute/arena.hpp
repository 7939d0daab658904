// Memory for things that are never dropped one by one.
#pragma once

#include "guest/host_pages.hpp"

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

namespace opgain {

class Arena final : public std::pmr::memory_resource {
  public:
    Arena() = default;
    // It is used up before any other.
    explicit Arena(std::span<std::byte> room) : next(room.data()), left(room.size()) {}

  private:
    static constexpr size_t CHUNK = 256 << 10;
    static constexpr size_t HOST_LINE = 64;

    void *do_allocate(size_t bytes, size_t alignment) override
    {
        if (bytes >= HOST_LINE)
            alignment = std::max(alignment, HOST_LINE);
        if (std::align(alignment, bytes, next, left) == nullptr) [[unlikely]]
            add_chunk(std::max(bytes, CHUNK));
        left -= bytes;
        return std::exchange(next, static_cast<std::byte *>(next) + bytes);
    }
    void do_deallocate(void * /*first*/, size_t /*bytes*/, size_t /*alignment*/) override {}
    bool do_is_equal(const memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    // Whoever has filled the first room will fill this too.
    void add_chunk(size_t bytes)
    {
        next = chunks.emplace_back(bytes).start();
        left = bytes;
        chunks.back().populate();
    }

    std::vector<HostPages> chunks;
    void *next = nullptr;
    size_t left = 0;
};

} // namespace opgain
