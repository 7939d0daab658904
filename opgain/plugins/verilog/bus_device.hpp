// Presents a Verilated module as a device.
#ifndef OPGAIN_VERILOG_BUS_DEVICE_HPP
#define OPGAIN_VERILOG_BUS_DEVICE_HPP

#include "forecast.hpp"

#include <opgain/device.hpp>

#include <algorithm>

namespace opgain::verilog {

template <class Design> class BusDevice : public ClockedDevice {
  public:
    static constexpr bool is_active = Design::has_dma || Design::irq.bits != 0;

    explicit BusDevice(const Parameters &parameters)
        : circuit(parameters.integer("opgain_wait_limit"),
                  parameters.integer("opgain_memory_latency")),
          forecast(circuit, parameters.integer("opgain_look_ahead"),
                   parameters.integer("opgain_memory_latency"))
    {
        if (parameters.has("opgain_pin_log"))
            circuit.log = std::make_unique<PinLog<Design>>(parameters.text("opgain_pin_log"));
    }

    static bool needs_host() { return is_active; }
    void connect(const opgain_host *host) { forecast.link.host = host; }
    void transferred(uint64_t tag, uint64_t cycle) { forecast.transferred(tag, cycle); }

    Reply read(uint32_t offset, uint32_t size, uint64_t cycle) override
    {
        const Access access{false, offset, size, 0};
        approach(access, cycle);
        return transfer(access, cycle);
    }

    Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) override
    {
        const Access access{true, offset, size, data};
        approach(access, cycle);
        return transfer(access, cycle);
    }

    // The cycle before `cycle` may yet be the setup phase of an access.
    void advance(uint64_t cycle) override
    {
        circuit.run_until(first_free(cycle) - 1);
        count_waiting();
    }

    void finish(uint64_t cycle) override
    {
        advance(cycle + 1);
        if (circuit.log)
            std::exchange(circuit.log, nullptr)->close();
    }

    Counters counters() const override
    {
        Counters all = {{"held", held}, {"bytes_in", bytes_in}, {"bytes_out", bytes_out}};
        for (size_t i = 0; i < circuit.model.counts().size(); i++)
            all[Design::counter_names[i]] = circuit.model.counts()[i];
        if (all.count("busy") != 0)
            all["waiting"] = waiting = std::max(waiting, open_and_idle);
        return all;
    }

    // Runs up to an access, and returns the first cycle in which that can end.
    uint64_t approach(const Access &access, uint64_t cycle)
    {
        circuit.run_until(first_free(cycle) - 1);
        if constexpr (is_active)
            forecast.make_way_for(access);
        return first_free(cycle);
    }

    // It follows `approach`.
    Reply transfer(const Access &access, uint64_t cycle)
    {
        const Reply reply = is_active ? forecast.transfer(access) : circuit.transfer(access);
        (access.is_write ? bytes_in : bytes_out) += access.size;
        held += reply.ready - cycle;
        count_waiting();
        job_open = access.is_write;
        return reply;
    }

    bool is_at_rest() const { return forecast.is_at_rest(); }
    HostLink &link() { return forecast.link; }

  private:
    // Each access needs two cycles, however fast the bus delivers them.
    uint64_t first_free(uint64_t cycle) const { return std::max(cycle, circuit.now() + 1); }

    // As in the shipped models, only idle time that follows a write belongs to a job.
    void count_waiting()
    {
        const uint64_t busy = Design::busy(circuit.model.counts().data());
        const auto idle = static_cast<int64_t>(circuit.now() - busy);
        open_and_idle += job_open ? idle - idle_before : 0;
        idle_before = idle;
    }

    Circuit<Design> circuit;
    Forecast<Design> forecast;
    uint64_t held = 0;
    uint64_t bytes_in = 0;
    uint64_t bytes_out = 0;
    bool job_open = false;
    int64_t idle_before = 0;
    int64_t open_and_idle = 0;   // falls if count_busy reports several cycles at once
    mutable int64_t waiting = 0; // never falls
};

// As OPGAIN_DEVICE, which has no device that is both clocked and active.
template <class Presented> const opgain_plugin *plugin_of(const char *name, uint32_t base)
{
    using detail::DeviceHost;
    static opgain_device device = [&] {
        opgain_device described = detail::describe<Presented>(name, base);
        if (!Presented::needs_host())
            return described;
        described.connect = [](void *self, const opgain_host *to) {
            DeviceHost &host = DeviceHost::of(self);
            host.attempt([&] { static_cast<Presented &>(*host.device).connect(to); });
        };
        described.transferred = [](void *self, uint64_t tag, uint64_t cycle) {
            DeviceHost &host = DeviceHost::of(self);
            host.attempt([&] { static_cast<Presented &>(*host.device).transferred(tag, cycle); });
        };
        return described;
    }();
    static const opgain_plugin plugin = {
        OPGAIN_PLUGIN_VERSION, name, nullptr, 0, 0, &device, nullptr};
    return &plugin;
}

} // namespace opgain::verilog

#endif
