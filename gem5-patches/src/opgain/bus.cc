#include "opgain/bus.hh"

#include <algorithm>

#include "base/intmath.hh"
#include "base/logging.hh"
#include "opgain/loaded_plugin.hh"

namespace gem5::opgain {

Bus::Bus(const Params &params)
    : ClockedObject(params), on_failure([](const std::string &text, Addr) { fatal("%s.", text); }),
      cpu_side(*this), mem_side(*this)
{
    fatal_if(params.latency == 0 || params.beat_bytes == 0 || params.core_mhz == 0 ||
                 params.bus_mhz == 0 || params.device_mhz == 0,
             "The latency, width and clocks of %s must not be 0.", name());
    for (const LoadedPlugin *plugin : params.plugins) {
        const opgain_device *model = plugin->device();
        if (model == nullptr)
            continue;
        fatal_if(!covers(model->base) || model->base % OPGAIN_DEVICE_WINDOW != 0,
                 "The device %s cannot be at 0x%08x on the bus.", model->name, model->base);
        const auto [other, is_free] = devices.try_emplace(model->base, Device{model, nullptr});
        fatal_if(!is_free, "The devices %s and %s are both at 0x%08x.", other->second.model->name,
                 model->name, model->base);
        other->second.instance = plugin->create_device();
    }
}

Port &Bus::getPort(const std::string &port, PortID index)
{
    if (port == "cpu_side")
        return cpu_side;
    if (port == "mem_side")
        return mem_side;
    return ClockedObject::getPort(port, index);
}

void Bus::startup()
{
    for (const auto &[base, device] : devices)
        check(device, 0);
}

DrainState Bus::drain()
{
    return responses_due == 0 ? DrainState::Drained : DrainState::Draining;
}

void Bus::add_counters(std::map<std::string, uint64_t> &counters) const
{
    counters["bus.accesses"] = accesses;
    counters["bus.bytes_moved"] = bytes_moved;
    counters["bus.transfer_cycles"] = transfer_cycles;
    counters["bus.wait_cycles"] = wait_cycles;
    for (const auto &[base, device] : devices) {
        size_t count = 0;
        const opgain_counter *listed = device.model->counters(device.instance, &count);
        for (size_t i = 0; i < count; i++)
            counters[csprintf("device.%s.%s", device.model->name, listed[i].name)] =
                listed[i].value;
    }
}

void Bus::finish()
{
    for (const auto &[base, device] : devices) {
        device.model->finish(device.instance, device_cycle(curCycle()));
        check(device, 0);
    }
}

bool Bus::CpuSide::recvTimingReq(PacketPtr packet)
{
    if (!covers(packet->getAddr()))
        return bus.mem_side.sendTimingReq(packet);
    bus.responses_due++;
    const auto respond = [this, packet] { bus.respond(packet); };
    bus.schedule(new EventFunctionWrapper(respond, "device response", true), bus.serve(*packet));
    return true;
}

Tick Bus::CpuSide::recvAtomic(PacketPtr packet)
{
    if (!covers(packet->getAddr()))
        return bus.mem_side.sendAtomic(packet);
    return bus.serve(*packet) - curTick();
}

void Bus::CpuSide::recvFunctional(PacketPtr packet)
{
    fatal_if(covers(packet->getAddr()), "Only loads and stores may reach a device.");
    bus.mem_side.sendFunctional(packet);
}

void Bus::respond(PacketPtr packet)
{
    panic_if(!cpu_side.sendTimingResp(packet), "The core refused a device's response.");
    if (--responses_due == 0)
        signalDrainDone();
}

Tick Bus::serve(Packet &packet)
{
    fatal_if(!packet.req->isStrictlyOrdered(), "The devices' pages must be mapped uncacheable.");
    busy_until = std::max(busy_until, curCycle());
    // gem5 moves two registers of an LDM or LDRD in one packet.
    const unsigned size = std::min(packet.getSize(), 4U);
    for (unsigned done = 0; done < packet.getSize(); done += size)
        transfer(packet.getAddr() + done, size, packet.getPtr<uint8_t>() + done, packet);
    packet.makeResponse();
    return clockEdge(busy_until - curCycle());
}

void Bus::transfer(Addr address, unsigned size, uint8_t *data, const Packet &packet)
{
    const Addr pc = packet.req->hasPC() ? packet.req->getPC() : 0;
    const uint32_t offset = address % OPGAIN_DEVICE_WINDOW;
    const auto found = devices.find(address - offset);
    if (found == devices.end()) {
        on_failure(
            csprintf("The instruction accesses 0x%08x on the bus, where no device is attached",
                     address),
            pc);
        return;
    }
    const Device &device = found->second;

    const uint64_t core_mhz = params().core_mhz;
    const uint64_t bus_cycles = params().latency + divCeil(size, params().beat_bytes) - 1;
    const uint64_t on_bus = divCeil(bus_cycles * core_mhz, params().bus_mhz);
    const uint64_t arrival = device_cycle(busy_until + on_bus);
    opgain_reply reply{};
    if (packet.isWrite()) {
        uint32_t value = 0;
        for (unsigned byte = 0; byte < size; byte++)
            value |= uint32_t{data[byte]} << 8 * byte;
        reply = device.model->write(device.instance, offset, size, value, arrival);
    } else {
        reply = device.model->read(device.instance, offset, size, arrival);
        for (unsigned byte = 0; byte < size; byte++)
            data[byte] = reply.data >> 8 * byte;
    }
    check(device, pc);

    const uint64_t in_device = std::max(reply.ready, arrival) - arrival;
    const uint64_t waiting = divCeil(in_device * core_mhz, params().device_mhz);
    busy_until += Cycles(on_bus + waiting);
    accesses++;
    bytes_moved += size;
    transfer_cycles += on_bus;
    wait_cycles += waiting;
}

void Bus::check(const Device &device, Addr pc)
{
    if (const char *error = device.model->error(device.instance))
        on_failure(csprintf("The device %s reports: %s", device.model->name, error), pc);
}

uint64_t Bus::device_cycle(uint64_t core_cycle) const
{
    return core_cycle * params().device_mhz / params().core_mhz;
}

} // namespace gem5::opgain
