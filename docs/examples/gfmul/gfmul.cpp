#include <bitset>
#include <opgain/device.hpp>

// A, B and the modulus lie at 0, 0x80 and 0x100. Writing m to 0x180 leaves AB in A.
class Multiplier : public opgain::Device {
    using Element = std::bitset<576>;
    Element registers[3];
    uint64_t digit, ready = 0;

  public:
    explicit Multiplier(const opgain::Parameters &keys) : digit(keys.integer("digit")) {}

    opgain::Reply read(uint32_t offset, uint32_t, uint64_t cycle) override
    {
        const Element word = registers[0] >> 8 * offset & Element(~0U);
        return {uint32_t(word.to_ulong()), std::max(cycle, ready)};
    }

    opgain::Reply write(uint32_t offset, uint32_t, uint32_t data, uint64_t cycle) override
    {
        if (offset < 0x180) {
            Element &target = registers[offset / 0x80];
            const unsigned bit = 8 * (offset % 0x80);
            target = (target & ~(Element(~0U) << bit)) | Element(data) << bit;
        } else {
            Element sum;
            for (unsigned bit = data; bit-- > 0;) {
                sum <<= 1;
                if (sum[data])
                    sum ^= registers[2];
                if (registers[1][bit])
                    sum ^= registers[0];
            }
            registers[0] = sum;
            ready = cycle + (data + digit - 1) / digit;
        }
        return {0, cycle};
    }
};

OPGAIN_DEVICE(Multiplier, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
