// Zeros from the host, which cost memory only where they are touched.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace opgain {

class HostPages {
  public:
    // `hint` is where they should lie, if there is room. Throws a RunError if there is none at all.
    explicit HostPages(size_t bytes, void *hint = nullptr);
    HostPages(HostPages &&other) noexcept
        : first(std::exchange(other.first, nullptr)), bytes(other.bytes),
          busy_pages(std::move(other.busy_pages)), wipes(other.wipes),
          is_plentiful(other.is_plentiful)
    {
    }
    ~HostPages();
    // Nothing if there is a limit to the address space, or no room.
    static std::optional<HostPages> if_plentiful(size_t bytes);

    void *start() const { return first; }
    // For when all will be touched: one call costs far less than a fault for each page.
    void populate() const;

  private:
    friend class SparePages;

    // Makes them zeros again. The few pages that runs keep touching stay with us.
    bool wipe();
    void find_busy_pages();

    void *first;
    size_t bytes;
    std::vector<uint32_t> busy_pages; // in order
    uint32_t wipes = 0;
    bool is_plentiful = false;
};

using PartsOfSpace = std::map<uint64_t, HostPages>; // by their offsets

// Zeros that earlier runs have used. To map them anew and fault them in takes most of a short run.
class SparePages {
  public:
    // While it lives, this thread's flat spaces and plentiful pages come from there and go back.
    class Use {
      public:
        explicit Use(SparePages *pages);
        Use(const Use &) = delete;
        Use &operator=(const Use &) = delete;
        ~Use();

      private:
        SparePages *before;
    };

  private:
    friend class FlatSpace;
    friend class HostPages;

    void keep(PartsOfSpace &parts) noexcept;
    void keep(HostPages &pages) noexcept;

    // The last to be given back is the first to be taken, so each serves the same end again.
    std::array<PartsOfSpace, 8> spaces;
    size_t space_count = 0;
    std::optional<HostPages> plentiful;
};

// Gigabytes, any of which one addition finds. `ulimit -v` counts whatever is
// reserved, so only the parts in use are, in a stretch of the host's addresses that lies idle.
class FlatSpace {
  public:
    static constexpr uint64_t PART = 16 << 20; // reserved at a time
    static constexpr uint64_t MOST_BYTES = uint64_t{6} << 30;

    FlatSpace();
    FlatSpace(const FlatSpace &) = delete;
    FlatSpace &operator=(const FlatSpace &) = delete;
    ~FlatSpace();

    void reserve(uint64_t start, uint64_t end);
    // Only what has been reserved.
    uint8_t *at(uint32_t address) const { return base + address; }

  private:
    uint8_t *base = nullptr;
    PartsOfSpace parts;
};

} // namespace opgain
