// The device's model, which runs on the host. Cycles are on the clock coprocessor.mhz.
#include <opgain/device.hpp>

#include <algorithm>
#include <cstring>

namespace {

enum Offset : uint32_t { Source = 0, Destination = 4, Length = 8 };

// It takes a word a cycle, and reads its next buffer while it writes the last.
class Scrambler : public opgain::ActiveDevice {
  public:
    explicit Scrambler(const opgain::Parameters &parameters)
        : buffer_bytes(parameters.integer("buffer_bytes"))
    {
    }

    // For a program that would rather ask than sleep.
    opgain::Reply read(uint32_t offset, uint32_t size, uint64_t cycle) override
    {
        if (offset != Length || size != 4)
            throw std::invalid_argument("only the length that is left can be read, as a word");
        return {unwritten, cycle};
    }

    opgain::Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) override
    {
        if (offset > Length || size != 4 || unwritten != 0)
            throw std::invalid_argument("its three words can be written only while it is idle");
        if (offset == Source) {
            source = data;
        } else if (offset == Destination) {
            destination = data;
        } else {
            if (data == 0 || data % 4 != 0)
                throw std::invalid_argument("the length must be a positive multiple of 4");
            unread = unwritten = data;
            fetch(cycle);
        }
        return {0, cycle};
    }

    // Each becomes a column of the results, as device.mydevice.words.
    opgain::Counters counters() const override { return {{"words", words}}; }

  private:
    // A transfer takes its time on the memory's bus, and then the function that it was given runs.
    void fetch(uint64_t cycle)
    {
        const uint32_t size = std::min(unread, buffer_bytes);
        read_memory(source, size, cycle,
                    [this](const opgain::Bytes &bytes, uint64_t now) { work_on(bytes, now); });
        source += size;
        unread -= size;
    }

    void work_on(opgain::Bytes bytes, uint64_t cycle)
    {
        const auto size = static_cast<uint32_t>(bytes.size());
        for (uint32_t at = 0; at < size; at += 4) {
            uint32_t word = 0;
            std::memcpy(&word, &bytes[at], 4);
            word = scrambled(word);
            std::memcpy(&bytes[at], &word, 4);
        }
        words += size / 4;
        const uint64_t done = cycle + size / 4;
        if (unread != 0)
            fetch(done);
        write_memory(destination, bytes, done, [this, size](uint64_t now) {
            unwritten -= size;
            if (unwritten == 0)
                interrupt(now);
        });
        destination += size;
    }

    static uint32_t scrambled(uint32_t word)
    {
        for (int round = 0; round < 4; round++) {
            word ^= word << 13;
            word ^= word >> 17;
            word ^= word << 5;
        }
        return word;
    }

    uint32_t buffer_bytes;
    uint32_t source = 0;
    uint32_t destination = 0;
    uint32_t unread = 0;
    uint32_t unwritten = 0;
    uint64_t words = 0;
};

} // namespace

OPGAIN_DEVICE(Scrambler, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
