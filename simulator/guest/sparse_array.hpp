// A huge array of zeros that takes host memory only where it is touched.
#pragma once

#include "error.hpp"

#include <cstddef>
#include <sys/mman.h>

namespace opgain {

constexpr size_t ADDRESS_SPACE = size_t{1} << 32;

template <class Element> class SparseArray {
  public:
    explicit SparseArray(size_t count) : bytes(count * sizeof(Element))
    {
        void *mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping == MAP_FAILED)
            throw RunError("The simulator could not reserve address space, of which it needs "
                           "about 10 GiB while touching little; raise `ulimit -v`.");
#ifdef MADV_NOHUGEPAGE
        madvise(mapping, bytes, MADV_NOHUGEPAGE); // zeroing huge pages would outlast a short run
#endif
        elements = static_cast<Element *>(mapping);
    }
    ~SparseArray() { munmap(elements, bytes); }
    SparseArray(const SparseArray &) = delete;
    SparseArray &operator=(const SparseArray &) = delete;

    Element &operator[](size_t index) const { return elements[index]; }

  private:
    Element *elements = nullptr;
    size_t bytes;
};

} // namespace opgain
