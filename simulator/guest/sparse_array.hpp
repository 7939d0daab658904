// A huge array of zeros that takes host memory, and address space, only where it is used.
#pragma once

#include "guest/host_pages.hpp"

#include <array>
#include <bit>
#include <optional>
#include <stdexcept>

namespace opgain {

constexpr size_t ADDRESS_SPACE = size_t{1} << 32;

// The element after the last may be read too.
template <class Element> class SparseArray {
  public:
    // One that `takes_whole` reserves all at once, unless the host counts address space.
    explicit SparseArray(size_t count, bool takes_whole = false)
        : whole(takes_whole ? HostPages::if_plentiful((count + 1) * sizeof(Element)) : std::nullopt)
    {
        if (count / PART >= reserved.size())
            throw std::length_error("a sparse array is too long");
        reserved.fill(is_whole());
        first = static_cast<Element *>(whole ? whole->start() : space.emplace().at(0));
    }

    Element &operator[](size_t index)
    {
        if (!reserved[index / PART] && space) [[unlikely]] {
            space->reserve(index * sizeof(Element), (index + 1) * sizeof(Element));
            reserved[index / PART] = true;
        }
        return peek(index);
    }

    // The quick way. Only [] may change an element that is zero.
    Element &peek(size_t index) const
    {
        if (!reserved[index / PART]) [[unlikely]] {
            asm volatile(""); // stays a branch, so that the address waits for no load
            return zero;
        }
        return first[index];
    }

    bool is_whole() const { return whole.has_value(); }
    bool is_reserved(size_t index) const { return reserved[index / PART]; }

    // For host code, which peeks in the same way.
    static constexpr size_t PART = FlatSpace::PART / sizeof(Element);
    const Element *first_element() const { return first; }
    const bool *reserved_parts() const { return reserved.data(); }

  private:
    static_assert(std::has_single_bit(sizeof(Element)));

    std::optional<HostPages> whole;
    std::optional<FlatSpace> space; // or else
    Element *first = nullptr;
    mutable Element zero{};
    std::array<bool, FlatSpace::MOST_BYTES / FlatSpace::PART> reserved{};
};

} // namespace opgain
