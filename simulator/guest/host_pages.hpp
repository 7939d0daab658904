// Zeros from the host, which cost memory only where they are touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

namespace opgain {

class HostPages {
  public:
    // `hint` is where they should lie, if there is room. Throws a RunError if there is none at all.
    explicit HostPages(size_t bytes, void *hint = nullptr);
    HostPages(HostPages &&other) noexcept
        : first(std::exchange(other.first, nullptr)), bytes(other.bytes)
    {
    }
    ~HostPages();
    // Nothing if there is a limit to the address space, or no room.
    static std::optional<HostPages> if_plentiful(size_t bytes);

    void *start() const { return first; }
    // For when all will be touched: one call costs far less than a fault for each page.
    void populate() const;

  private:
    void *first;
    size_t bytes;
};

// Gigabytes, any of which one addition finds. `ulimit -v` counts whatever is
// reserved, so only the parts in use are, in a stretch of the host's addresses that lies idle.
class FlatSpace {
  public:
    static constexpr uint64_t PART = 16 << 20; // reserved at a time
    static constexpr uint64_t MOST_BYTES = uint64_t{6} << 30;

    FlatSpace();

    void reserve(uint64_t start, uint64_t end);
    // Only what has been reserved.
    uint8_t *at(uint32_t address) const { return base + address; }

  private:
    uint8_t *base = nullptr;
    std::map<uint64_t, HostPages> parts;
};

} // namespace opgain
