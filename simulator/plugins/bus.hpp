// The memory-mapped bus, its devices, and the three clocks. plugin.h states the timing.
#pragma once

#include "machine.hpp"

#include <opgain/plugin.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace opgain {

using Counters = std::map<std::string, uint64_t>;
using DeviceParameters = std::map<std::string, std::string>;

constexpr bool on_bus(uint32_t address)
{
    return address - OPGAIN_BUS_BASE < OPGAIN_BUS_SIZE;
}

class Bus {
  public:
    explicit Bus(const BusShape &shape) : shape(shape) {}

    void attach(const opgain_device &device, const DeviceParameters &parameters);
    bool has_devices() const { return !devices.empty(); }

    // The accesses of one instruction come between these two. `release` returns the core cycles
    // that they took beyond one each, which the pipeline has counted already.
    void acquire(uint64_t core_cycle);
    uint64_t release();
    bool acquired() const { return held; }

    // These throw a Fault if no device is there or the device objects.
    uint32_t read(uint32_t address, uint32_t size);
    void write(uint32_t address, uint32_t size, uint32_t data);

    void finish(uint64_t core_cycle);
    void report(Counters &counters) const;

  private:
    struct Device {
        const opgain_device *model;
        std::unique_ptr<void, void (*)(void *)> self;

        const char *error() const { return model->error(self.get()); }
    };

    template <class Access> uint32_t transact(uint32_t address, uint32_t size, Access access);
    uint64_t device_cycle(uint64_t core_cycle) const;

    BusShape shape;
    std::vector<Device> devices;
    bool held = false;
    uint64_t now = 0;
    uint64_t blocked = 0;
    uint64_t accesses = 0;
    uint64_t bytes_moved = 0;
    uint64_t transfer_cycles = 0;
    uint64_t wait_cycles = 0;
};

} // namespace opgain
