#include <opgain/device.hpp>

#include <numeric>

namespace {

enum Register : uint32_t {
    Address = 0x00,
    Length = 0x04,
    Read = 0x08,    // write anything: reads the bytes, then interrupts
    Fill = 0x0c,    // write a byte: fills them with it, then interrupts
    Timer = 0x10,   // write n: interrupts n cycles later
    Quiet = 0x14,   // write anything: reads the bytes, and no more
    Endless = 0x18, // write anything: reads them again and again
    Sum = 0x1c,     // read: of the bytes last read
    Took = 0x20,    // read: the cycles of the last transfer
    Scratch = 0x100 // 16 words that read back what was written
};

class Mover : public opgain::ActiveDevice {
  public:
    explicit Mover(const opgain::Parameters & /*parameters*/) {}

    opgain::Reply read(uint32_t offset, uint32_t /*size*/, uint64_t cycle) override
    {
        return {offset == Sum    ? sum
                : offset == Took ? took
                                 : scratch.at((offset - Scratch) / 4),
                cycle};
    }

    opgain::Reply write(uint32_t offset, uint32_t /*size*/, uint32_t data, uint64_t cycle) override
    {
        if (offset == Address)
            address = data;
        else if (offset == Length)
            length = data;
        else if (offset == Timer)
            interrupt(cycle + data);
        else if (offset == Fill)
            fill(data, cycle);
        else if (offset < Sum)
            fetch(offset, cycle);
        else if (offset >= Scratch)
            scratch.at((offset - Scratch) / 4) = data;
        else
            throw std::out_of_range("nothing can be written at offset " + std::to_string(offset));
        return {0, cycle};
    }

  private:
    void fill(uint8_t value, uint64_t start)
    {
        write_memory(address, opgain::Bytes(length, value), start, [this, start](uint64_t end) {
            took = end - start;
            interrupt(end);
        });
    }

    void fetch(uint32_t how, uint64_t start)
    {
        read_memory(address, length, start,
                    [this, how, start](const opgain::Bytes &bytes, uint64_t end) {
                        sum = std::accumulate(bytes.begin(), bytes.end(), 0U);
                        took = end - start;
                        if (how == Read)
                            interrupt(end);
                        else if (how == Endless)
                            fetch(how, end);
                    });
    }

    uint32_t address = 0;
    uint32_t length = 0;
    uint32_t sum = 0;
    uint32_t took = 0;
    std::vector<uint32_t> scratch = std::vector<uint32_t>(16);
};

} // namespace

OPGAIN_DEVICE(Mover, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
