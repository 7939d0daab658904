#include "guest/host_pages.hpp"

#include "error.hpp"

#include <atomic>
#include <sys/mman.h>
#include <sys/resource.h>

namespace opgain {
namespace {

constexpr uint64_t STRETCH = uint64_t{8} << 30;
// Lines whose addresses agree in the low 28 bits evict each other from an AMD host's cache.
constexpr uint64_t STAGGER = 64 << 10;
constexpr unsigned MOST_STRETCHES = 4096;

[[noreturn]] void run_out()
{
    throw RunError("The simulator ran out of address space; raise `ulimit -v` to 2 GiB, plus twice "
                   "the stack and heap beyond their defaults.");
}

} // namespace

HostPages::HostPages(size_t bytes, void *hint)
    : first(mmap(hint, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                 -1, 0)),
      bytes(bytes)
{
    if (first == MAP_FAILED)
        run_out();
#ifdef MADV_NOHUGEPAGE
    madvise(first, bytes, MADV_NOHUGEPAGE); // zeroing huge pages would outlast a short run
#endif
}

HostPages::~HostPages()
{
    if (first != nullptr)
        munmap(first, bytes);
}

std::optional<HostPages> HostPages::if_plentiful(size_t bytes)
{
    rlimit limit{};
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY)
        return std::nullopt;
    try {
        return HostPages(bytes);
    } catch (const RunError &) {
        return std::nullopt;
    }
}

void HostPages::populate() const
{
#ifdef MADV_POPULATE_WRITE
    madvise(first, bytes, MADV_POPULATE_WRITE);
#endif
}

FlatSpace::FlatSpace()
{
    // The host hands out addresses from beside its libraries, so halfway there nothing else comes.
    // A stretch belongs to whoever holds its first part.
    static const uint64_t idle = reinterpret_cast<uintptr_t>(HostPages(1).start()) / 2 / STRETCH;
    static std::atomic<unsigned> turn; // the stretches tried longest ago are most likely free
    for (unsigned tries = 0; tries < MOST_STRETCHES; tries++) {
        const uint64_t stretch = idle + turn++ % MOST_STRETCHES;
        base = reinterpret_cast<uint8_t *>(stretch * STRETCH + stretch % 16 * STAGGER);
        HostPages pages(PART, base);
        if (pages.start() == base) {
            parts.emplace(0, std::move(pages));
            return;
        }
    }
    run_out();
}

void FlatSpace::reserve(uint64_t start, uint64_t end)
{
    for (uint64_t part = start / PART * PART; part < end; part += PART)
        if (parts.try_emplace(part, PART, base + part).first->second.start() != base + part)
            run_out();
}

} // namespace opgain
