// The program's memory, its caches and its bus, as devices' DMA sees them.
#pragma once

#include "execute/data_port.hpp"
#include "timing/timer.hpp"

#include <opgain/host_dma.h>

namespace opgain {

class DmaMemory final : public host::MemoryPort {
  public:
    // `timer` is null if bursts need not take turns with the core.
    DmaMemory(DataPort &data, Timer *timer, uint32_t line_beats)
        : data(data), timer(timer), line_beats(line_beats)
    {
    }

    std::string refusal(uint32_t address, uint32_t size, bool writes) override
    {
        return data.memory.refusal(address, size, writes ? Memory::Write : Memory::Read);
    }

    bool is_cached(uint32_t address) override { return data.caches.holds_data(address); }

    std::optional<uint64_t> take_turn(uint64_t cycle, uint32_t beats) override
    {
        return last_turn = timer != nullptr ? timer->book_memory_bus(cycle, beats) : cycle;
    }

    void read(uint32_t address, uint8_t *bytes, uint32_t size) override
    {
        std::memcpy(bytes, data.memory.read(address, size).data(), size);
        if (watch)
            watch(address, {bytes, size}, false);
    }

    void write(uint32_t address, const uint8_t *bytes, uint32_t size) override
    {
        // The program may have run code from there since the transfer was asked for.
        if (const std::string refused = refusal(address, size, true); !refused.empty())
            throw RunError("A device's DMA " + refused + ".");
        data.memory.write(address, {reinterpret_cast<const char *>(bytes), size});
        write_count++;
        if (watch)
            watch(address, {bytes, size}, true);
        const bool writes_back = data.caches.release(address, true);
        if (writes_back && timer != nullptr)
            timer->book_memory_bus(last_turn, line_beats);
    }

    uint64_t writes() const { return write_count; }

    // If set, it sees each burst, and whether that writes.
    std::function<void(uint32_t, std::span<const uint8_t>, bool)> watch;

  private:
    DataPort &data;
    Timer *timer;
    uint32_t line_beats;
    Cycle last_turn = 0;
    uint64_t write_count = 0;
};

} // namespace opgain
