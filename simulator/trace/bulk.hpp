// Memory for tables that may grow large. Those get the host's huge pages where it has any, since
// with small ones, page faults would take a quarter of a cold program's time.
#pragma once

#include <memory_resource>
#include <vector>

namespace opgain {

std::pmr::memory_resource &bulk_memory();

template <class Element> struct BulkAllocator {
    using value_type = Element; // NOLINT(*-identifier-naming)

    BulkAllocator() = default;
    template <class Other> explicit BulkAllocator(BulkAllocator<Other> /*other*/) {}

    Element *allocate(size_t count)
    {
        return static_cast<Element *>(bulk_memory().allocate(count * sizeof(Element), alignof(Element)));
    }
    void deallocate(Element *first, size_t count)
    {
        bulk_memory().deallocate(first, count * sizeof(Element), alignof(Element));
    }
    bool operator==(const BulkAllocator &) const = default;
};

template <class Element> using BulkVector = std::vector<Element, BulkAllocator<Element>>;

} // namespace opgain
