#include "trace/bulk.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace opgain {
namespace {

constexpr size_t HUGE_PAGE = 2 << 20;
constexpr size_t LEAST_BULK = HUGE_PAGE / 2; // for less, clearing a huge page costs more than it saves

size_t whole_pages(size_t bytes)
{
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

class BulkMemory final : public std::pmr::memory_resource {
    void *do_allocate(size_t bytes, size_t alignment) override
    {
        if (bytes < LEAST_BULK)
            return std::pmr::new_delete_resource()->allocate(bytes, alignment);
        const size_t size = whole_pages(bytes);
        void *mapped = mmap(nullptr, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED)
            throw std::bad_alloc();
        const size_t before = -reinterpret_cast<uintptr_t>(mapped) % HUGE_PAGE;
        std::byte *first = static_cast<std::byte *>(mapped) + before;
        if (before != 0)
            munmap(mapped, before);
        munmap(first + size, HUGE_PAGE - before);
#ifdef MADV_HUGEPAGE
        madvise(first, size, MADV_HUGEPAGE);
#endif
        return first;
    }

    void do_deallocate(void *first, size_t bytes, size_t alignment) override
    {
        if (bytes < LEAST_BULK)
            std::pmr::new_delete_resource()->deallocate(first, bytes, alignment);
        else
            munmap(first, whole_pages(bytes));
    }

    bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }
};

} // namespace

std::pmr::memory_resource &bulk_memory()
{
    static BulkMemory memory;
    return memory;
}

} // namespace opgain
