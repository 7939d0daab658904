#include "plugins/bus.hpp"

#include "error.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace opgain {
namespace {

// Far beyond any real wait, and small enough that no sum of cycles overflows unnoticed.
constexpr uint64_t LONGEST_WAIT = uint64_t{1} << 40;

uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

void require_no_error(const char *device, const char *error)
{
    if (error != nullptr)
        throw RunError(std::string("The device ") + device + " reports: " + error + ".");
}

} // namespace

void Bus::attach(const opgain_device &device, const DeviceParameters &parameters)
{
    for (const Device &other : devices)
        if (other.model->base == device.base)
            throw RunError(std::string("The devices ") + device.name + " and " + other.model->name +
                           " are both at " + hex(device.base) + "; move one.");
    std::vector<opgain_parameter> listed;
    listed.reserve(parameters.size());
    for (const auto &[name, value] : parameters)
        listed.push_back({name.c_str(), value.c_str()});
    Device created{&device, {device.create(listed.data(), listed.size()), device.destroy}};
    require_no_error(device.name, created.self ? created.error() : "it is out of memory");
    devices.push_back(std::move(created));
}

void Bus::acquire(uint64_t core_cycle)
{
    held = true;
    now = core_cycle;
}

uint64_t Bus::release()
{
    held = false;
    return std::exchange(blocked, 0);
}

uint64_t Bus::device_cycle(uint64_t core_cycle) const
{
    return core_cycle / shape.core_mhz * shape.device_mhz +
           core_cycle % shape.core_mhz * shape.device_mhz / shape.core_mhz;
}

template <class Access> uint32_t Bus::transact(uint32_t address, uint32_t size, Access access)
{
    const uint32_t offset = address % OPGAIN_DEVICE_WINDOW;
    const auto device = std::ranges::find(devices, address - offset,
                                          [](const Device &each) { return each.model->base; });
    if (device == devices.end())
        throw Fault("accesses " + hex(address) + " on the bus, where no device is attached");

    const uint64_t bus_cycles = shape.latency + divide_up(size, shape.bytes) - 1;
    const uint64_t transfer = divide_up(bus_cycles * shape.core_mhz, shape.bus_mhz);
    const uint64_t arrival = device_cycle(now + transfer);
    const opgain_reply reply = access(*device, offset, arrival);
    const char *error = device->error();
    if (error == nullptr && reply.ready - arrival > LONGEST_WAIT)
        error = "its answer is ready before it was asked, or never";
    if (error != nullptr)
        throw Fault(std::string("was refused by the device ") + device->model->name + ": " + error);
    const uint64_t wait = divide_up((reply.ready - arrival) * shape.core_mhz, shape.device_mhz);

    now += transfer + wait;
    blocked += transfer + wait - 1;
    accesses++;
    bytes_moved += size;
    transfer_cycles += transfer;
    wait_cycles += wait;
    return reply.data;
}

uint32_t Bus::read(uint32_t address, uint32_t size)
{
    return transact(address, size, [&](Device &device, uint32_t offset, uint64_t cycle) {
        return device.model->read(device.self.get(), offset, size, cycle);
    });
}

void Bus::write(uint32_t address, uint32_t size, uint32_t data)
{
    transact(address, size, [&](Device &device, uint32_t offset, uint64_t cycle) {
        return device.model->write(device.self.get(), offset, size, data, cycle);
    });
}

void Bus::finish(uint64_t core_cycle)
{
    for (Device &device : devices) {
        device.model->finish(device.self.get(), device_cycle(core_cycle));
        require_no_error(device.model->name, device.error());
    }
}

void Bus::report(Counters &counters) const
{
    counters["bus.accesses"] = accesses;
    counters["bus.bytes_moved"] = bytes_moved;
    counters["bus.transfer_cycles"] = transfer_cycles;
    counters["bus.wait_cycles"] = wait_cycles;
    for (const Device &device : devices) {
        size_t count = 0;
        const opgain_counter *first = device.model->counters(device.self.get(), &count);
        for (const opgain_counter &counter : std::span(first, count))
            counters[std::string("device.") + device.model->name + "." + counter.name] =
                counter.value;
    }
}

} // namespace opgain
