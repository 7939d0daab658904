// For back ends, in C++17: the device bus with its devices, posted writes and interrupts.
// docs/device-bus.md states its timing. Cycles are the core's, unless they are a device's.
#ifndef OPGAIN_HOST_BUS_H
#define OPGAIN_HOST_BUS_H

#include "opgain/host_dma.h"
#include "opgain/host_plugin.h"

#include <array>
#include <cstdio>
#include <deque>
#include <functional>
#include <queue>
#include <utility>

namespace opgain::host {

constexpr bool on_bus(uint64_t address)
{
    return address - OPGAIN_BUS_BASE < OPGAIN_BUS_FENCE + 4 - OPGAIN_BUS_BASE;
}

struct Access {
    uint32_t address;
    uint32_t size;
    bool writes;
    uint32_t data;
    bool continues; // the word before it was this instruction's too
};

struct Answer {
    uint32_t data;
    uint64_t cycle; // in which the core goes on
};

// The core's access has gone wrong. The text completes "The instruction at ...".
class AccessFailure : public Failure {
  public:
    using Failure::Failure;
};

// It has no clock. Its owner calls `step` in the cycle that `next_event` names, or earlier if the
// core can do nothing meanwhile. A Failure that is no AccessFailure is a whole sentence.
class Bus {
  public:
    explicit Bus(const BusShape &shape) : shape(shape), dma(shape.dma) {}
    Bus(const Bus &) = delete;
    Bus &operator=(const Bus &) = delete;

    void attach(const opgain_device &model, const std::vector<opgain_parameter> &parameters)
    {
        if (const Device *other = device_at(model.base))
            throw Failure(std::string("The devices ") + model.name + " and " + other->model->name +
                          " are both at " + hex(model.base) + "; move one.");
        const auto number = static_cast<unsigned>(devices.size());
        Device &device = devices.emplace_back(
            Device{&model,
                   this,
                   number,
                   {model.create(parameters.data(), parameters.size()), model.destroy}});
        if (!device.self)
            device.complaint = "it is out of memory";
        require_no_error(device);
        if (model.connect != nullptr) {
            device.host = {sizeof(opgain_host), &device, read_memory, write_memory, interrupt};
            model.connect(device.self.get(), &device.host);
            require_no_error(device);
            has_active_device = true;
        }
    }

    // Needed before the first access, if a device is active.
    void connect(MemoryPort &port) { memory = &port; }

    // Whether something goes on by itself: a transfer, or a write that has not reached its device.
    bool is_busy() const { return !queue.empty() || !dma.is_idle(); }
    // The cycle in which the last access that has reached its device ends.
    uint64_t idle_from() const { return free_from; }

    // The core makes one access at a time. All events before its cycle must have been stepped.
    void begin(const Access &access, uint64_t cycle)
    {
        asked = cycle;
        waited_when_asked = device_cycles_before(cycle);
        if (access.address >= OPGAIN_BUS_INTERRUPT) {
            begin_own(access);
            return;
        }
        Device *device = device_at(access.address - access.address % OPGAIN_DEVICE_WINDOW);
        if (device == nullptr)
            throw AccessFailure("accesses " + hex(access.address) +
                                " on the bus, where no device is attached");
        const Queued queued{access, device, cycle, transfer_cycles_of(access),
                            access.writes && shape.posted_writes != 0};
        hold = queued.is_posted ? Hold::ForRoom : Hold::ForAnswer;
        if (!queued.is_posted && !is_busy()) {
            deliver(queued);
            return;
        }
        queue.push_back(queued);
        release_if_free();
    }

    // What `begin` has come to, once that is known.
    std::optional<Answer> take_answer() { return std::exchange(answer, std::nullopt); }

    uint64_t next_event() const
    {
        return std::min({dma.next_event(), next_arrival(), next_wake()});
    }

    void step()
    {
        const uint64_t cycle = next_event();
        if (dma.next_event() == cycle) {
            step_dma(cycle);
        } else if (next_arrival() == cycle) {
            const Queued first = queue.front();
            queue.pop_front();
            deliver(first);
            release_if_free();
        } else {
            wake();
        }
        require_waker();
    }

    void finish(uint64_t cycle)
    {
        for (Device &device : devices) {
            device.model->finish(device.self.get(), device_cycle(cycle));
            require_no_error(device);
        }
    }

    void report(std::map<std::string, uint64_t> &counters) const
    {
        counters["bus.accesses"] = 0;
        counters["bus.bytes_moved"] = bytes_moved;
        counters["bus.transfer_cycles"] = transfer_cycles;
        counters["bus.wait_cycles"] = wait_cycles;
        if (has_active_device) {
            counters["bus.interrupts"] = interrupts_taken;
            counters["dma.bursts"] = dma.bursts;
            counters["dma.beats"] = dma.beats;
            counters["dma.bytes_read"] = dma.bytes_read;
            counters["dma.bytes_written"] = dma.bytes_written;
            counters["dma.snoop_hits"] = dma.snoop_hits;
        }
        for (const Device &device : devices) {
            const std::string name = device.model->name;
            counters["bus.accesses"] += counters["bus.accesses." + name] = device.accesses;
            size_t count = 0;
            const opgain_counter *listed = device.model->counters(device.self.get(), &count);
            for (size_t i = 0; i < count; i++)
                counters["device." + name + "." + listed[i].name] = listed[i].value;
        }
    }

  private:
    // Far beyond any real wait, and small enough that no sum of cycles overflows unnoticed.
    static constexpr uint64_t LONGEST_WAIT = uint64_t{1} << 40;
    // A device that goes on beyond this, while the program sleeps, is taken to go on for ever.
    static constexpr uint64_t MOST_BURSTS_ASLEEP = uint64_t{1} << 24;

    struct Device {
        const opgain_device *model;
        Bus *bus;
        unsigned number;
        std::unique_ptr<void, void (*)(void *)> self;
        opgain_host host{};
        std::string complaint{}; // ours, about one of its requests
        uint64_t accesses = 0;

        const char *error() const
        {
            return complaint.empty() ? model->error(self.get()) : complaint.c_str();
        }
    };

    struct Queued {
        Access access;
        Device *device;
        uint64_t asked;
        uint64_t transfer;
        bool is_posted;
    };

    // What the core is waiting for.
    enum class Hold : uint8_t { Nothing, ForAnswer, ForRoom, ForFence, ForInterrupt };
    using Interrupt = std::pair<uint64_t, uint32_t>; // its cycle, and its device's base

    static std::string hex(uint32_t value)
    {
        std::array<char, 11> text{};
        std::snprintf(text.data(), text.size(), "0x%08x", value);
        return text.data();
    }

    static void require_no_error(const Device &device)
    {
        if (const char *error = device.error())
            throw Failure(std::string("The device ") + device.model->name + " reports: " + error +
                          ".");
    }

    Device *device_at(uint32_t base)
    {
        for (Device &device : devices)
            if (device.model->base == base)
                return &device;
        return nullptr;
    }

    // Both are on the path of every access, and the clocks are usually the same.
    uint64_t in_core_cycles(uint64_t cycles, uint32_t mhz) const
    {
        return mhz == shape.core_mhz ? cycles : divide_up(cycles * shape.core_mhz, mhz);
    }

    uint64_t device_cycle(uint64_t cycle) const
    {
        if (shape.device_mhz == shape.core_mhz)
            return cycle;
        return cycle / shape.core_mhz * shape.device_mhz +
               cycle % shape.core_mhz * shape.device_mhz / shape.core_mhz;
    }

    uint64_t transfer_cycles_of(const Access &access) const
    {
        const uint64_t beats = access.size <= shape.bytes ? 1 : divide_up(access.size, shape.bytes);
        if (access.continues && access.address % shape.bytes != 0)
            return 0; // it shares the beat of the word before
        const uint64_t cycles = access.continues && shape.burst ? beats : shape.latency + beats - 1;
        return in_core_cycles(cycles, shape.bus_mhz);
    }

    uint64_t arrival_of(const Queued &it) const
    {
        return std::max(it.asked, free_from) + it.transfer;
    }
    uint64_t next_arrival() const { return queue.empty() ? NEVER : arrival_of(queue.front()); }
    uint64_t next_wake() const
    {
        const bool comes = hold == Hold::ForInterrupt && !interrupts.empty();
        return comes ? std::max(asked, interrupts.top().first) : NEVER;
    }

    // For which devices have held the bus. `cycle` is not before the last arrival but one.
    uint64_t device_cycles_before(uint64_t cycle) const
    {
        return held_by_devices - (free_from - std::clamp(cycle, arrived, free_from));
    }

    void deliver(const Queued &it)
    {
        const Access &access = it.access;
        Device &device = *it.device;
        const uint32_t offset = access.address % OPGAIN_DEVICE_WINDOW;
        now = arrived = arrival_of(it);
        const uint64_t cycle = device_cycle(now);
        const opgain_reply reply =
            access.writes
                ? device.model->write(device.self.get(), offset, access.size, access.data, cycle)
                : device.model->read(device.self.get(), offset, access.size, cycle);
        const char *error = device.error();
        if (error == nullptr && reply.ready - cycle > LONGEST_WAIT)
            error = "its answer is ready before it was asked, or never";
        if (error != nullptr) {
            const std::string refused =
                std::string("was refused by the device ") + device.model->name + ": " + error;
            if (it.is_posted)
                throw Failure("The posted write to " + hex(access.address) + " " + refused + ".");
            throw AccessFailure(refused);
        }
        const uint64_t wait = in_core_cycles(reply.ready - cycle, shape.device_mhz);
        free_from = arrived + wait;
        held_by_devices += wait;
        device.accesses++;
        bytes_moved += access.size;
        if (!it.is_posted)
            release(reply.data, free_from);
    }

    // The bus carries one write at a time, so of those that have arrived only the last can be open.
    void release_if_free()
    {
        if (hold == Hold::ForFence && queue.empty())
            release(0, std::max(asked, free_from));
        else if (hold == Hold::ForRoom && queue.size() < shape.posted_writes)
            release(0, asked + 1);
        else if (hold == Hold::ForRoom && queue.size() == shape.posted_writes)
            release(0, std::max(asked, free_from) + 1);
    }

    void release(uint32_t data, uint64_t cycle)
    {
        const uint64_t waited = hold == Hold::ForInterrupt
                                    ? cycle - asked
                                    : device_cycles_before(cycle) - waited_when_asked;
        wait_cycles += waited;
        transfer_cycles += cycle - asked - waited;
        hold = Hold::Nothing;
        answer = {data, cycle};
    }

    void begin_own(const Access &access)
    {
        if (access.writes || access.size != 4)
            throw AccessFailure("accesses " + hex(access.address) +
                                ", which can only be read, as a word");
        hold = access.address == OPGAIN_BUS_FENCE ? Hold::ForFence : Hold::ForInterrupt;
        bursts_when_asked = dma.bursts;
        release_if_free();
        require_waker();
    }

    void wake()
    {
        const auto [raised, base] = interrupts.top();
        interrupts.pop();
        interrupts_taken++;
        release(base, std::max(asked + 1, raised + shape.interrupt_latency));
    }

    void require_waker() const
    {
        if (hold != Hold::ForInterrupt)
            return;
        if (next_event() == NEVER)
            throw AccessFailure("waits for an interrupt that nothing can raise: no device has one "
                                "due or a transfer under way");
        if (dma.bursts - bursts_when_asked > MOST_BURSTS_ASLEEP)
            throw AccessFailure("waits for an interrupt that has not come after " +
                                std::to_string(MOST_BURSTS_ASLEEP) +
                                " bursts of DMA; a device may be in an endless loop");
    }

    void step_dma(uint64_t cycle)
    {
        now = cycle;
        if (const std::optional<Transfer> ended = dma.step(*memory)) {
            Device &device = devices[ended->device];
            device.model->transferred(device.self.get(), ended->tag, device_cycle(now));
            require_no_error(device);
        }
    }

    // The cycle in which a device's request takes effect.
    uint64_t due(Device &device, uint64_t cycle) const
    {
        if (cycle > device_cycle(now) + LONGEST_WAIT) {
            device.complaint = "it asks for something in a cycle that never comes";
            return now;
        }
        return std::max(now,
                        cycle / shape.device_mhz * shape.core_mhz +
                            divide_up(cycle % shape.device_mhz * shape.core_mhz, shape.device_mhz));
    }

    void request(Device &device, const Transfer &transfer, uint64_t cycle)
    {
        std::string refusal;
        if (memory == nullptr)
            refusal = "is not possible before the first access, or on this back end";
        else if (transfer.size == 0 || (transfer.from == nullptr && transfer.into == nullptr))
            refusal = "at " + hex(transfer.address) + " has no bytes";
        else
            refusal = memory->refusal(transfer.address, transfer.size, transfer.from != nullptr);
        if (refusal.empty())
            dma.add(transfer, due(device, cycle));
        else if (device.complaint.empty())
            device.complaint = "its DMA " + refusal;
    }

    static void read_memory(void *context, uint32_t address, void *buffer, uint32_t bytes,
                            uint64_t cycle, uint64_t tag)
    {
        Device &device = *static_cast<Device *>(context);
        auto *into = static_cast<uint8_t *>(buffer);
        device.bus->request(device, {device.number, tag, address, bytes, into, nullptr}, cycle);
    }

    static void write_memory(void *context, uint32_t address, const void *buffer, uint32_t bytes,
                             uint64_t cycle, uint64_t tag)
    {
        Device &device = *static_cast<Device *>(context);
        const auto *from = static_cast<const uint8_t *>(buffer);
        device.bus->request(device, {device.number, tag, address, bytes, nullptr, from}, cycle);
    }

    static void interrupt(void *context, uint64_t cycle)
    {
        Device &device = *static_cast<Device *>(context);
        device.bus->interrupts.emplace(device.bus->due(device, cycle), device.model->base);
    }

    BusShape shape;
    std::deque<Device> devices; // each keeps a pointer to its own entry
    bool has_active_device = false;
    MemoryPort *memory = nullptr;
    DmaPort dma;
    std::deque<Queued> queue; // accesses that have not reached their devices
    std::priority_queue<Interrupt, std::vector<Interrupt>, std::greater<>> interrupts;

    uint64_t now = 0;       // of the last call of a device
    uint64_t arrived = 0;   // of the last access at its device
    uint64_t free_from = 0; // and its end
    uint64_t held_by_devices = 0;

    Hold hold = Hold::Nothing;
    uint64_t asked = 0;
    uint64_t waited_when_asked = 0;
    uint64_t bursts_when_asked = 0;
    std::optional<Answer> answer;

    uint64_t bytes_moved = 0;
    uint64_t transfer_cycles = 0;
    uint64_t wait_cycles = 0;
    uint64_t interrupts_taken = 0;
};

} // namespace opgain::host

#endif
