// A device for tests of the bus. Any offset that is not listed here is an error.
#include <opgain/device.hpp>

namespace {

enum Register : uint32_t {
    Value = 0x00,     // reads back what was written; takes bytes and halfwords too
    Start = 0x04,     // write n: busy for n cycles from now
    Wait = 0x08,      // read: blocks until no longer busy, and gives the cycles waited
    Cycle = 0x0c,     // read: the cycle in which this access arrived
    Ticket = 0x10,    // read: 0, 1, 2 and so on, so a repeated or speculative read shows
    LogLength = 0x14, // read: the number of accesses to the registers above
    Log = 0x100,      // read word i: access i, as is_write << 24 | size << 16 | offset
};

class Probe : public opgain::Device {
  public:
    explicit Probe(const opgain::Parameters &parameters) : delay(parameters.integer("delay")) {}

    opgain::Reply read(uint32_t offset, uint32_t size, uint64_t cycle) override
    {
        const uint64_t ready = cycle + delay;
        if (offset == LogLength)
            return {static_cast<uint32_t>(log.size()), ready};
        if (offset >= Log && (offset - Log) / 4 < log.size())
            return {log[(offset - Log) / 4], ready};
        reads++;
        log.push_back(size << 16 | offset);
        if (offset < Start)
            return {(value & lanes(offset, size)) >> 8 * offset, ready};
        if (offset == Cycle)
            return {static_cast<uint32_t>(cycle), ready};
        if (offset == Ticket)
            return {tickets++, ready};
        if (offset == Wait) {
            const uint64_t waited = busy_until > cycle ? busy_until - cycle : 0;
            return {static_cast<uint32_t>(waited), ready + waited};
        }
        throw std::out_of_range("nothing can be read at offset " + std::to_string(offset));
    }

    opgain::Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) override
    {
        writes++;
        log.push_back(1U << 24 | size << 16 | offset);
        if (offset < Start)
            value = (value & ~lanes(offset, size)) | (data << 8 * offset & lanes(offset, size));
        else if (offset == Start)
            busy_until = cycle + data;
        else
            throw std::out_of_range("nothing can be written at offset " + std::to_string(offset));
        return {0, cycle + delay};
    }

    opgain::Counters counters() const override { return {{"reads", reads}, {"writes", writes}}; }

  private:
    static uint32_t lanes(uint32_t offset, uint32_t size)
    {
        return UINT32_MAX >> (32 - 8 * size) << 8 * offset;
    }

    uint64_t delay;
    uint64_t busy_until = 0;
    uint64_t reads = 0;
    uint64_t writes = 0;
    uint32_t value = 0;
    uint32_t tickets = 0;
    std::vector<uint32_t> log;
};

} // namespace

OPGAIN_DEVICE(Probe, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
