// A huge array of zeros that takes host memory, and address space, only where it is used.
#pragma once

#include "guest/host_pages.hpp"

#include <array>
#include <vector>

namespace opgain {

constexpr size_t ADDRESS_SPACE = size_t{1} << 32;

// Any index up to ADDRESS_SPACE may be read. The chunks that were never used share one of zeros.
template <class Element> class SparseArray {
  public:
    explicit SparseArray(size_t count)
    {
        for (size_t chunk = 0; chunk <= count / CHUNK; chunk++)
            place(chunk, zeros.start());
    }

    Element &operator[](size_t index)
    {
        if (&peek(index) == static_cast<Element *>(zeros.start()) + index % CHUNK) [[unlikely]]
            add_chunk(index / CHUNK);
        return peek(index);
    }

    // The quick way. Only [] may change an element that is zero.
    Element &peek(size_t index) const
    {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return *reinterpret_cast<Element *>(origins[index / CHUNK] + index * sizeof(Element));
    }

  private:
    static constexpr size_t CHUNK = size_t{1} << 20;

    void place(size_t chunk, void *start)
    {
        origins[chunk] = reinterpret_cast<uintptr_t>(start) - chunk * CHUNK * sizeof(Element);
    }

    [[gnu::noinline]] void add_chunk(size_t chunk)
    {
        place(chunk, chunks.emplace_back(CHUNK * sizeof(Element)).start());
    }

    HostPages zeros{CHUNK * sizeof(Element)};
    std::vector<HostPages> chunks;
    // Where element 0 would be, if the whole array lay as this chunk does.
    std::array<uintptr_t, ADDRESS_SPACE / CHUNK + 1> origins;
};

} // namespace opgain
