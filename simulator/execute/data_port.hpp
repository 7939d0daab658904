// The core's way to data: moves the values, and notes what timing needs to know of each access.
#pragma once

#include "guest/memory.hpp"
#include "plugins/bus.hpp"
#include "trace/path.hpp"
#include "uarch/cache_hierarchy.hpp"

namespace opgain {

namespace x86 {
class Accesses;
class Code;
class Fills;
} // namespace x86

class DataPort {
  public:
    DataPort(const Program &program, const Predictors &shape, Bus &bus,
             std::pmr::memory_resource *tables)
        : memory(program), caches(shape, tables), bus(bus)
    {
    }

    // The common case, a cache hit on plain memory. A line is cached only once it has been checked.
    // The handlers are so many that the compiler would stop inlining these.
    template <class Value> [[gnu::always_inline]] bool try_load_hit(uint32_t address)
    {
        return address % sizeof(Value) == 0 && touch(address) != Cache::ABSENT;
    }

    template <class Value> [[gnu::always_inline]] bool try_store_hit(uint32_t address)
    {
        return address >= memory.plain_data_start() && address % sizeof(Value) == 0 &&
               touch_to_write(address);
    }

    // `slot` counts the words that the running block can load.
    template <class Value> [[gnu::always_inline]] Value finish_load(uint32_t address, unsigned slot)
    {
        const auto value = memory.get<Value>(address);
        const uint32_t last = last_store(address);
        const bool overlaps = sizeof(Value) == 4 || (bytes_of<Value>(address) & ~last) != 0;
        const uint32_t distance = (stores - last) / ONE_STORE;
        distances[slot] =
            overlaps ? std::min<uint32_t>(distance, NO_RECENT_STORE) : NO_RECENT_STORE;
        return value;
    }

    template <class Value> [[gnu::always_inline]] void finish_store(uint32_t address, Value value)
    {
        last_store(address) = (stores += ONE_STORE) - bytes_of<Value>(address);
        memory.put(address, value);
    }

    // Any case. These throw a Fault for a bad address.
    template <class Value> Value load(uint32_t address, unsigned slot)
    {
        if (!try_load_hit<Value>(address)) [[unlikely]] {
            require_aligned(address, sizeof(Value));
            if (bus.holds(address)) {
                distances[slot] = NO_RECENT_STORE;
                return bus.read(address, sizeof(Value));
            }
            memory.check_read(address);
            fill(address);
            touch(address);
        }
        return finish_load<Value>(address, slot);
    }

    template <class Value> void store(uint32_t address, Value value)
    {
        if (!try_store_hit<Value>(address)) [[unlikely]] {
            require_aligned(address, sizeof(Value));
            if (bus.holds(address)) {
                stores += ONE_STORE;
                bus.write(address, sizeof(Value), value);
                return;
            }
            memory.check_write(address);
            if (!touch_to_write(address)) {
                fill(address);
                touch_to_write(address);
            }
        }
        finish_store(address, value);
    }

    // A misaligned access moves whole words: one, or two if it straddles them. Devices take none.
    template <class Value, bool loads>
    void transfer_in_words(uint32_t address, unsigned slot, uint32_t &reg)
    {
        if (bus.holds(address))
            require_aligned(address, sizeof(Value));
        const unsigned shift = 8 * (address % 4);
        const uint64_t stored = uint64_t{std::make_unsigned_t<Value>(reg)} << shift;
        const uint64_t replaced = uint64_t{std::make_unsigned_t<Value>(-1)} << shift;
        uint64_t loaded = 0;
        for (unsigned word = 0; 4 * word < address % 4 + sizeof(Value); word++) {
            const uint32_t at = (address & ~3U) + 4 * word;
            if constexpr (loads) {
                loaded |= uint64_t{load<uint32_t>(at, slot + word)} << 32 * word;
            } else {
                memory.check_write(at);
                const uint32_t kept = memory.get<uint32_t>(at) & ~(replaced >> 32 * word);
                store<uint32_t>(at, kept | stored >> 32 * word);
            }
        }
        if constexpr (loads)
            reg = int64_t{static_cast<Value>(loaded >> shift)};
    }

    // A store that moves nothing, though timing counts it.
    void skip_store()
    {
        stores += ONE_STORE;
        *next_fill_distance++ = NO_RECENT_FILL;
    }

    // Asks for the address's line. It never faults, and leaves devices alone.
    void prefetch(uint32_t address, unsigned slot)
    {
        distances[slot] = NO_RECENT_STORE;
        if (touch(address) != Cache::ABSENT)
            return;
        if (on_bus(address) || !memory.allows(address, Memory::Read)) {
            *next_fill_distance++ = NO_RECENT_FILL;
            return;
        }
        fill(address);
        touch(address);
    }

    // Due before each trace. The counts of stores and of fills wrap around, and an old store or
    // fill would then pass for a recent one.
    void age_counts()
    {
        if (stores > MOST_STORES) [[unlikely]]
            count_stores_afresh();
        caches.dcache.age_fills();
    }

    // A device must be told the cycle, so its instruction waits until timing has caught up.
    bool must_wait_for_bus(uint32_t address)
    {
        waits_for_private_bus = bus.is_private(address);
        return bus.holds(address) && !bus.acquired();
    }

    static void require_aligned(uint32_t address, uint32_t size)
    {
        if (address % size != 0) [[unlikely]]
            throw Fault("accesses " + std::to_string(size) + " bytes at the misaligned address " +
                        hex(address));
    }

    Memory memory;
    // These are of the running block.
    StoreDistance *distances = nullptr;
    FillDistance *fill_distances = nullptr;
    FillDistance *next_fill_distance = nullptr;
    bool waits_for_private_bus = false;

    CacheHierarchy caches;
    MissList misses; // of the running block

  private:
    // Host code has its own copy of a hit. tests/simulator/test_translator.py compares the two.
    friend x86::Accesses;
    friend x86::Code;
    friend x86::Fills;

    [[gnu::always_inline]] Cache::Slot touch(uint32_t address)
    {
        const Cache::Slot slot = caches.dcache.touch(caches.dcache.line_of(address));
        if (slot != Cache::ABSENT)
            *next_fill_distance++ = caches.dcache.fills_after(slot);
        return slot;
    }

    [[gnu::always_inline]] bool touch_to_write(uint32_t address)
    {
        const Cache::Slot slot = touch(address);
        if (slot != Cache::ABSENT)
            caches.dcache.make_dirty(slot);
        return slot != Cache::ABSENT;
    }

    [[gnu::noinline]] void fill(uint32_t address)
    {
        memory.expect(address);
        caches.fill(caches.dcache, caches.dcache.line_of(address),
                    next_fill_distance - fill_distances, misses);
    }

    // Keeps every distance that is still within reach.
    [[gnu::noinline]] void count_stores_afresh()
    {
        const uint32_t passed = std::exchange(stores, FIRST_STORES) - FIRST_STORES;
        for (uint64_t page = 0; page < ADDRESS_SPACE; page += Memory::PAGE) {
            if (!memory.allows(page, Memory::Write))
                continue;
            for (uint32_t &last : std::span(&last_store(page), Memory::PAGE / 4))
                if (last != 0) // an untouched page takes no memory
                    last -= std::min(last, passed);
        }
    }

    // A bit for each byte of its word that an access covers.
    template <class Value> static uint32_t bytes_of(uint32_t address)
    {
        return sizeof(Value) == 4 ? ALL_BYTES : ((1U << sizeof(Value)) - 1) << address % 4;
    }

    // The value of `stores` just after it, with the bits of the bytes that it wrote cleared.
    uint32_t &last_store(uint32_t address) const { return memory.note(address); }

    static constexpr uint32_t ALL_BYTES = 15;
    static constexpr uint32_t ONE_STORE = ALL_BYTES + 1;
    static constexpr uint32_t FIRST_STORES = NO_RECENT_STORE * ONE_STORE + ALL_BYTES;
    static constexpr uint32_t MOST_STORES = 0xf0000000; // leaves room for those of four traces
    uint32_t stores = FIRST_STORES;
    Bus &bus;
};

} // namespace opgain
