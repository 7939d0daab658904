// Writes a device of plugin.h as one C++17 class:
//
//     class Timer : public opgain::Device { ... };   // built from an opgain::Parameters
//     OPGAIN_DEVICE(Timer, "timer", 0xd0800000)
//
// An exception thrown by the class ends the run with its text.
#ifndef OPGAIN_DEVICE_HPP
#define OPGAIN_DEVICE_HPP

#include <opgain/plugin.h>

#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

namespace opgain {

class Parameters {
  public:
    Parameters(const opgain_parameter *parameters, size_t count)
    {
        for (size_t i = 0; i < count; i++)
            values[parameters[i].name] = parameters[i].value;
    }

    bool has(const std::string &name) const { return values.count(name) != 0; }

    const std::string &text(const std::string &name) const
    {
        if (!has(name))
            throw std::invalid_argument("the parameter " + name + " is missing");
        return values.at(name);
    }

    int64_t integer(const std::string &name) const
    {
        const std::string &digits = text(name);
        char *end = nullptr;
        const int64_t value = std::strtoll(digits.c_str(), &end, 10);
        if (digits.empty() || *end != '\0')
            throw std::invalid_argument("the parameter " + name + " is not a whole number");
        return value;
    }

    bool flag(const std::string &name) const { return text(name) == "true"; }

  private:
    std::map<std::string, std::string> values;
};

using Reply = opgain_reply;
using Counters = std::map<std::string, uint64_t>;

class Device {
  public:
    virtual ~Device() = default;
    virtual Reply read(uint32_t offset, uint32_t size, uint64_t cycle) = 0;
    virtual Reply write(uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) = 0;
    virtual void finish(uint64_t /*cycle*/) {}
    virtual Counters counters() const { return {}; }
};

namespace detail {

// Keeps exceptions on this side of the C interface.
struct DeviceHost {
    std::unique_ptr<Device> device;
    std::string error;
    Counters counters;
    std::vector<opgain_counter> listed;

    static DeviceHost &of(void *self) { return *static_cast<DeviceHost *>(self); }

    template <class Step> void attempt(Step step)
    {
        if (!error.empty())
            return;
        try {
            step();
        } catch (const std::exception &failure) {
            error = *failure.what() != '\0' ? failure.what() : "it failed without a message";
        }
    }

    const opgain_counter *list_counters(size_t *count)
    {
        attempt([&] { counters = device->counters(); });
        listed.clear();
        for (const auto &[name, value] : counters)
            listed.push_back({name.c_str(), value});
        *count = listed.size();
        return listed.data();
    }
};

template <class Model> opgain_device describe(const char *name, uint32_t base)
{
    return {
        name,
        base,
        [](const opgain_parameter *parameters, size_t count) -> void * {
            auto *host = new (std::nothrow) DeviceHost;
            if (host != nullptr)
                host->attempt(
                    [&] { host->device = std::make_unique<Model>(Parameters(parameters, count)); });
            return host;
        },
        [](void *self, uint32_t offset, uint32_t size, uint64_t cycle) {
            DeviceHost &host = DeviceHost::of(self);
            Reply reply{0, cycle};
            host.attempt([&] { reply = host.device->read(offset, size, cycle); });
            return reply;
        },
        [](void *self, uint32_t offset, uint32_t size, uint32_t data, uint64_t cycle) {
            DeviceHost &host = DeviceHost::of(self);
            Reply reply{0, cycle};
            host.attempt([&] { reply = host.device->write(offset, size, data, cycle); });
            return reply;
        },
        [](void *self, uint64_t cycle) {
            DeviceHost &host = DeviceHost::of(self);
            host.attempt([&] { host.device->finish(cycle); });
        },
        [](void *self, size_t *count) { return DeviceHost::of(self).list_counters(count); },
        [](void *self) {
            const std::string &error = DeviceHost::of(self).error;
            return error.empty() ? nullptr : error.c_str();
        },
        [](void *self) { delete &DeviceHost::of(self); },
    };
}

} // namespace detail
} // namespace opgain

#define OPGAIN_DEVICE(Model, name, base)                                                           \
    const opgain_plugin *opgain_plugin_entry(void)                                                 \
    {                                                                                              \
        static const opgain_device device = opgain::detail::describe<Model>(name, base);           \
        static const opgain_plugin plugin = {OPGAIN_PLUGIN_VERSION, name, nullptr, 0, 0, &device}; \
        return &plugin;                                                                            \
    }

#endif
