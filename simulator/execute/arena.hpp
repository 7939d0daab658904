// Memory for things that are never dropped one by one.
#pragma once

#include "guest/host_pages.hpp"

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <vector>

namespace opgain {

class Arena final : public std::pmr::memory_resource {
  private:
    static constexpr size_t CHUNK = 256 << 10;

    void *do_allocate(size_t bytes, size_t alignment) override
    {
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

    // A small program needs only part of the first. Whoever fills that will fill the next too.
    void add_chunk(size_t bytes)
    {
        next = chunks.emplace_back(bytes).start();
        left = bytes;
        if (chunks.size() > 1)
            chunks.back().populate();
    }

    std::vector<HostPages> chunks;
    void *next = nullptr;
    size_t left = 0;
};

} // namespace opgain
