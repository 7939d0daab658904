#include "guest/host_pages.hpp"

#include "error.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace opgain {
namespace {

constexpr uint64_t STRETCH = uint64_t{8} << 30;
// Lines whose addresses agree in the low 28 bits evict each other from an AMD host's cache.
constexpr uint64_t STAGGER = 64 << 10;
constexpr unsigned MOST_STRETCHES = 4096;
constexpr size_t MOST_SPARE_PARTS = 4;
constexpr size_t MOST_BUSY_BYTES = 256 << 10;
constexpr uint32_t WIPES_PER_SEARCH = 64;

SparePages *&spare_pages()
{
    static thread_local SparePages *pages; // NOLINT(*-avoid-non-const-global-variables)
    return pages;
}

bool is_address_space_limited()
{
    rlimit limit{};
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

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
    if (first != nullptr && is_plentiful && spare_pages() != nullptr)
        spare_pages()->keep(*this);
    if (first != nullptr)
        munmap(first, bytes);
}

std::optional<HostPages> HostPages::if_plentiful(size_t bytes)
{
    if (is_address_space_limited())
        return std::nullopt;
    try {
        std::optional<HostPages> none;
        std::optional<HostPages> &spare =
            spare_pages() != nullptr ? spare_pages()->plentiful : none;
        HostPages pages = spare && spare->bytes == bytes ? std::move(*spare) : HostPages(bytes);
        spare.reset();
        pages.is_plentiful = true;
        return pages;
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

#ifdef __linux__

// Only speed depends on what it finds.
void HostPages::find_busy_pages()
{
    const size_t page = getpagesize();
    std::vector<unsigned char> resident((bytes + page - 1) / page);
    busy_pages.clear();
    if (mincore(first, bytes, resident.data()) != 0)
        return;
    for (size_t index = 0; index < resident.size(); index++)
        if ((resident[index] & 1) != 0)
            busy_pages.push_back(index);
    if (busy_pages.size() * page > MOST_BUSY_BYTES)
        busy_pages = {};
}

bool HostPages::wipe()
{
    if (wipes++ % WIPES_PER_SEARCH == 1)
        find_busy_pages();
    const size_t page = getpagesize();
    auto *start = static_cast<std::byte *>(first);
    const auto give_back = [&](size_t from, size_t to) {
        return from >= to || madvise(start + from, to - from, MADV_DONTNEED) == 0;
    };
    size_t done = 0;
    for (const uint32_t index : busy_pages) {
        if (!give_back(std::exchange(done, (index + 1) * page), index * page))
            return false;
        std::memset(start + index * page, 0, page);
    }
    return give_back(done, bytes);
}

#else

// Elsewhere, pages that are given back need not come back as zeros.
bool HostPages::wipe()
{
    return false;
}

#endif

SparePages::Use::Use(SparePages *pages)
    : before(std::exchange(spare_pages(),
                           pages == nullptr || is_address_space_limited() ? nullptr : pages))
{
}

SparePages::Use::~Use()
{
    spare_pages() = before;
}

void SparePages::keep(PartsOfSpace &parts) noexcept
try {
    if (space_count < spaces.size() && parts.size() <= MOST_SPARE_PARTS &&
        std::ranges::all_of(parts, [](auto &part) { return part.second.wipe(); }))
        spaces[space_count++].swap(parts);
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): they are unmapped instead
}

void SparePages::keep(HostPages &pages) noexcept
try {
    pages.is_plentiful = false;
    if (!plentiful && pages.wipe())
        plentiful.emplace(std::move(pages));
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): likewise
}

FlatSpace::~FlatSpace()
{
    if (spare_pages() != nullptr)
        spare_pages()->keep(parts);
}

FlatSpace::FlatSpace()
{
    if (SparePages *spare = spare_pages(); spare != nullptr && spare->space_count != 0) {
        parts.swap(spare->spaces[--spare->space_count]);
        base = static_cast<uint8_t *>(parts.at(0).start());
        return;
    }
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
