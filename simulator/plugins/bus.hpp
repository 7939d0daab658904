// The device bus, as a core that executes ahead of its timing uses it. host_bus.h has the timing.
#pragma once

#include "error.hpp"
#include "machine.hpp"
#include "plugins/private_bus.hpp"
#include "trace/bus_times.hpp"

#include <opgain/host_bus.h>

#include <map>
#include <optional>
#include <string>

namespace opgain {

using Counters = std::map<std::string, uint64_t>;
using DeviceParameters = std::map<std::string, std::string>;
using host::on_bus;

// All of it throws a RunError if a device fails by itself.
class Bus {
  public:
    Bus(const BusShape &shape, const std::function<void()> &pulse) : model(shape, pulse) {}

    void attach(const opgain_device &device, const DeviceParameters &parameters);
    void connect(host::MemoryPort &memory) { model.connect(memory); }

    // Gives the core its private bus too. An instruction that uses that takes no further cycles.
    void add_private_bus() { private_bus.emplace(); }
    bool is_private(uint32_t address) const { return PrivateBus::holds(address) && private_bus; }
    bool holds(uint32_t address) const { return on_bus(address) || is_private(address); }

    // The accesses of one instruction come between these two. `release` returns the core cycles
    // that they took beyond those which the pipeline has counted: `counted`, or else one each.
    void acquire(uint64_t core_cycle);
    uint64_t release(std::optional<unsigned> counted = {});
    // The same for a core that does not stand still, but for the `standstill` of a very long wait.
    struct Answers {
        BusDelays delays;
        uint64_t standstill;
    };
    void acquire(uint64_t core_cycle, const BusRequests &asked);
    Answers release_queued();
    bool acquired() const { return held; }

    // These throw a Fault if no device is there or the device objects.
    uint32_t read(uint32_t address, uint32_t size);
    void write(uint32_t address, uint32_t size, uint32_t data);

    // While DMA or a posted write goes on, the bus must be told the time often.
    bool is_busy() const { return model.is_busy(); }
    void advance(uint64_t core_cycle);
    // Lets the posted writes end, and returns the cycles that this takes.
    uint64_t drain(uint64_t core_cycle);

    // Comes before `report`, so that what a device did by itself is counted where it happened.
    void catch_up(uint64_t core_cycle) { model.catch_up(core_cycle); }
    void finish(uint64_t core_cycle) { model.finish(core_cycle); }
    void report(Counters &counters) const { model.report(counters); }
    uint64_t cycles_asleep() const { return slept; }

  private:
    uint32_t transact(host::Access access);
    void begin_request();
    void end_request();

    host::Bus model;
    std::optional<PrivateBus> private_bus;
    bool held = false;
    uint64_t start = 0;
    uint64_t now = 0;
    uint64_t slept = 0;    // waiting for interrupts
    unsigned accesses = 0; // of the instruction at hand
    host::Access last{};

    // Of a core that queues its accesses.
    const BusRequests *requests = nullptr;
    unsigned request = 0;    // the one at hand
    unsigned words_left = 0; // of it
    uint64_t request_start = 0;
    std::array<uint64_t, MAX_INSTRUCTION_ACCESSES> delays{};
};

} // namespace opgain
