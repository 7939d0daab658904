// The core's way to data: moves the values, and notes what timing needs to know of each access.
#pragma once

#include "guest/memory.hpp"
#include "plugins/bus.hpp"
#include "trace/path.hpp"
#include "uarch/cache.hpp"

namespace opgain {

class DataPort {
  public:
    DataPort(const Program &program, const CacheShape &shape, Bus &bus)
        : memory(program), cache(shape), bus(bus)
    {
    }

    // The common case, a cache hit on plain memory. A line is cached only once it has been checked.
    template <class Value> bool try_load_hit(uint32_t address)
    {
        return address % sizeof(Value) == 0 && cache.try_hit(cache.line_of(address));
    }

    template <class Value> bool try_store_hit(uint32_t address)
    {
        return address >= memory.plain_data_start() && try_load_hit<Value>(address);
    }

    // `slot` counts the words that the running block can load.
    template <class Value> Value finish_load(uint32_t address, unsigned slot)
    {
        const auto value = memory.get<Value>(address);
        distances[slot] = std::min<uint32_t>(stores - last_store(address), NO_RECENT_STORE);
        return value;
    }

    template <class Value> void finish_store(uint32_t address, Value value)
    {
        last_store(address) = ++stores;
        memory.put(address, value);
    }

    // Any case. These throw a Fault for a bad address.
    template <class Value> Value load(uint32_t address, unsigned slot)
    {
        if (!try_load_hit<Value>(address)) [[unlikely]] {
            require_aligned(address, sizeof(Value));
            if (on_bus(address)) {
                distances[slot] = NO_RECENT_STORE;
                return bus.read(address, sizeof(Value));
            }
            memory.check_read(address);
            cache.access(cache.line_of(address));
            load_misses |= uint64_t{1} << slot;
        }
        return finish_load<Value>(address, slot);
    }

    template <class Value> void store(uint32_t address, Value value)
    {
        if (!try_store_hit<Value>(address)) [[unlikely]] {
            require_aligned(address, sizeof(Value));
            if (on_bus(address)) {
                stores++;
                bus.write(address, sizeof(Value), value);
                return;
            }
            memory.check_write(address);
            cache.access(cache.line_of(address));
        }
        finish_store(address, value);
    }

    // A device must be told the cycle, so its instruction waits until timing has caught up.
    bool must_wait_for_bus(uint32_t address) const { return on_bus(address) && !bus.acquired(); }

    static void require_aligned(uint32_t address, uint32_t size)
    {
        if (address % size != 0) [[unlikely]]
            throw Fault("accesses " + std::to_string(size) + " bytes at the misaligned address " +
                        hex(address));
    }

    Memory memory;
    Cache cache;
    StoreDistance *distances = nullptr; // of the running block
    uint64_t load_misses = 0;           // likewise

  private:
    // The value of `stores` just after it.
    uint32_t &last_store(uint32_t address) const { return memory.note(address); }

    uint32_t stores = NO_RECENT_STORE;
    Bus &bus;
};

} // namespace opgain
