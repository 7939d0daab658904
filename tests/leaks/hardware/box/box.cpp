#include <opgain/device.hpp>

#include <algorithm>

class Box : public opgain::ActiveDevice {
  public:
    explicit Box(const opgain::Parameters & /*parameters*/) {}

    // The first word waits for the work, and the second tells whether it is done.
    opgain::Reply read(uint32_t offset, uint32_t /*size*/, uint64_t cycle) override
    {
        return {cycle >= done ? 1U : 0U, offset == 0 ? std::max(cycle, done) : cycle};
    }

    opgain::Reply write(uint32_t offset, uint32_t /*size*/, uint32_t data, uint64_t cycle) override
    {
        if (offset == 0)
            done = cycle + data;
        else
            read_memory(data, 4, cycle, [this](const auto &, uint64_t now) { interrupt(now); });
        return {0, cycle};
    }

  private:
    uint64_t done = 0;
};

OPGAIN_DEVICE(Box, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
