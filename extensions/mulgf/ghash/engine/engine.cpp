// A multiplier in GF(2^128) that takes `digit` bits of a block in each cycle.
#include "registers.h"

#include <opgain/device.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace {

using Element = std::array<uint32_t, 4>; // the top bit of the first word is that of x^0

constexpr uint32_t BLOCK_BYTES = 16;

Element product(const Element &a, Element b)
{
    Element sum{};
    for (unsigned bit = 0; bit < 128; bit++) {
        const uint32_t wanted = 0U - (a[bit / 32] >> (31 - bit % 32) & 1);
        uint32_t carried = 0;
        for (unsigned word = 0; word < 4; word++) {
            sum[word] ^= b[word] & wanted;
            b[word] = b[word] >> 1 | std::exchange(carried, b[word] << 31);
        }
        b[0] ^= carried != 0 ? 0xe1000000 : 0;
    }
    return sum;
}

class Engine : public opgain::ActiveDevice {
  public:
    explicit Engine(const opgain::Parameters &parameters)
        : cycles_per_block(128 / parameters.integer("digit")), has_dma(parameters.flag("dma")),
          buffer_bytes(parameters.integer("buffer_bytes"))
    {
    }

    opgain::Reply read(uint32_t offset, uint32_t size, uint64_t cycle) override
    {
        require_idle(size);
        if (offset == ENGINE_HAS_DMA)
            return {has_dma ? 1U : 0U, cycle};
        if (offset - ENGINE_HASH >= BLOCK_BYTES)
            throw std::out_of_range("nothing can be read at offset " + std::to_string(offset));
        const uint32_t word = hash[(offset - ENGINE_HASH) / 4];
        if (offset == ENGINE_HASH + 12)
            hash = {};
        return {word, std::max(cycle, done_at)};
    }

    opgain::Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) override
    {
        require_idle(size);
        if (offset < ENGINE_BLOCK) {
            key[offset / 4] = data;
            return {0, std::max(cycle, done_at)};
        }
        if (offset < ENGINE_HASH) {
            // The block before waits in this register until the multiplier takes it.
            const uint64_t accepted = std::max(cycle, taken_at);
            next[(offset - ENGINE_BLOCK) / 4] = data;
            if (offset == ENGINE_BLOCK + 12)
                absorb(accepted);
            return {0, accepted};
        }
        if (has_dma && offset == ENGINE_ADDRESS)
            address = data;
        else if (has_dma && offset == ENGINE_LENGTH)
            start(data, cycle);
        else
            throw std::out_of_range("nothing can be written at offset " + std::to_string(offset));
        return {0, cycle};
    }

    opgain::Counters counters() const override
    {
        return {{"blocks", blocks}, {"busy", blocks * cycles_per_block}};
    }

  private:
    void require_idle(uint32_t size) const
    {
        if (size != 4 || unhashed != 0)
            throw std::invalid_argument("it takes only words, and none during DMA");
    }

    void absorb(uint64_t cycle)
    {
        for (unsigned word = 0; word < 4; word++)
            hash[word] ^= __builtin_bswap32(next[word]);
        hash = product(hash, key);
        taken_at = std::max(cycle, done_at);
        done_at = taken_at + cycles_per_block;
        blocks++;
    }

    void start(uint32_t length, uint64_t cycle)
    {
        if (length == 0 || length % BLOCK_BYTES != 0)
            throw std::invalid_argument("a message must be whole blocks");
        unfetched = unhashed = length;
        fill_buffer(cycle);
        fill_buffer(cycle);
    }

    void fill_buffer(uint64_t cycle)
    {
        const uint32_t size = std::min(unfetched, buffer_bytes);
        if (size == 0)
            return;
        read_memory(address, size, cycle,
                    [this](const opgain::Bytes &bytes, uint64_t now) { empty_buffer(bytes, now); });
        address += size;
        unfetched -= size;
    }

    void empty_buffer(const opgain::Bytes &bytes, uint64_t cycle)
    {
        for (size_t at = 0; at < bytes.size(); at += BLOCK_BYTES) {
            std::memcpy(next.data(), &bytes[at], BLOCK_BYTES);
            absorb(cycle);
        }
        unhashed -= bytes.size();
        fill_buffer(taken_at);
        if (unhashed == 0)
            interrupt(done_at);
    }

    uint64_t cycles_per_block;
    bool has_dma;
    uint32_t buffer_bytes;

    Element key{};
    Element next{};
    Element hash{};
    uint64_t taken_at = 0; // when the multiplier starts on the last block
    uint64_t done_at = 0;
    uint64_t blocks = 0;

    uint32_t address = 0;
    uint32_t unfetched = 0;
    uint32_t unhashed = 0;
};

} // namespace

OPGAIN_DEVICE(Engine, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
