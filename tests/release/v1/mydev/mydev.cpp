// The device's model, which runs on the host. Cycles are on the clock coprocessor.mhz.
#include <opgain/device.hpp>

#include <algorithm>

namespace {

enum Offset : uint32_t { Dividend = 0, Divisor = 4, Quotient = 8 };

class Divider : public opgain::Device {
  public:
    explicit Divider(const opgain::Parameters &parameters)
    {
        const int64_t bits_per_cycle = parameters.integer("bits_per_cycle");
        duration = (32 + bits_per_cycle - 1) / bits_per_cycle;
    }

    // A reply holds the data, and the cycle until which the core must wait.
    opgain::Reply read(uint32_t offset, uint32_t size, uint64_t cycle) override
    {
        if (offset != Quotient || size != 4)
            throw std::invalid_argument("only the quotient can be read, as a word");
        return {quotient, std::max(cycle, done_at)};
    }

    opgain::Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) override
    {
        if ((offset != Dividend && offset != Divisor) || size != 4)
            throw std::invalid_argument("only the dividend and divisor can be written, as words");
        const uint64_t start = std::max(cycle, done_at);
        if (offset == Dividend) {
            dividend = data;
        } else {
            quotient = data == 0 ? UINT32_MAX : dividend / data;
            done_at = start + duration;
            divisions++;
        }
        return {0, start};
    }

    // Each becomes a column of the results, as device.mydev.divisions.
    opgain::Counters counters() const override { return {{"divisions", divisions}}; }

  private:
    uint64_t duration = 0;
    uint64_t done_at = 0;
    uint64_t divisions = 0;
    uint32_t dividend = 0;
    uint32_t quotient = 0;
};

} // namespace

OPGAIN_DEVICE(Divider, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
