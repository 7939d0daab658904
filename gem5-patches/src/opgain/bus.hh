#ifndef OPGAIN_BUS_HH
#define OPGAIN_BUS_HH

#include <functional>
#include <map>
#include <string>

#include "mem/port.hh"
#include "opgain/plugin.h"
#include "params/OpgainBus.hh"
#include "sim/clocked_object.hh"

namespace gem5::opgain {

// Hosts the devices of plug-ins. It sits ahead of the data cache, so that a device access pays
// for no look-up, and it serves one access at a time, with the timing that plugin.h states.
class Bus : public ClockedObject {
  public:
    PARAMS(OpgainBus);
    explicit Bus(const Params &params);

    Port &getPort(const std::string &port, PortID index) override;
    void startup() override;
    DrainState drain() override;

    static bool covers(Addr address) { return address - OPGAIN_BUS_BASE < OPGAIN_BUS_SIZE; }

    // The cycle in which the last access ends.
    Cycles idle_from() const { return busy_until; }
    void add_counters(std::map<std::string, uint64_t> &counters) const;
    // The program has exited.
    void finish();

    // Gets the text of a device's failure and the address of the instruction, or 0.
    std::function<void(const std::string &, Addr)> on_failure;

  private:
    class CpuSide : public ResponsePort {
      public:
        explicit CpuSide(Bus &bus) : ResponsePort(bus.name() + ".cpu_side"), bus(bus) {}

      private:
        AddrRangeList getAddrRanges() const override { return bus.mem_side.getAddrRanges(); }
        bool recvTimingReq(PacketPtr packet) override;
        Tick recvAtomic(PacketPtr packet) override;
        void recvFunctional(PacketPtr packet) override;
        void recvRespRetry() override { bus.mem_side.sendRetryResp(); }

        Bus &bus;
    };

    class MemSide : public RequestPort {
      public:
        explicit MemSide(Bus &bus) : RequestPort(bus.name() + ".mem_side"), cpu(bus.cpu_side) {}

      private:
        bool isSnooping() const override { return cpu.isSnooping(); }
        bool recvTimingResp(PacketPtr packet) override { return cpu.sendTimingResp(packet); }
        void recvReqRetry() override { cpu.sendRetryReq(); }
        void recvTimingSnoopReq(PacketPtr packet) override { cpu.sendTimingSnoopReq(packet); }
        Tick recvAtomicSnoop(PacketPtr packet) override { return cpu.sendAtomicSnoop(packet); }
        void recvFunctionalSnoop(PacketPtr packet) override { cpu.sendFunctionalSnoop(packet); }

        CpuSide &cpu;
    };

    struct Device {
        const opgain_device *model;
        void *instance;
    };

    // Turns the packet into its response, and returns the tick at which that is due.
    Tick serve(Packet &packet);
    void transfer(Addr address, unsigned size, uint8_t *data, const Packet &packet);
    void respond(PacketPtr packet);
    void check(const Device &device, Addr pc);
    uint64_t device_cycle(uint64_t core_cycle) const;

    CpuSide cpu_side;
    MemSide mem_side;
    std::map<Addr, Device> devices; // by base address
    Cycles busy_until{0};
    unsigned responses_due = 0;
    uint64_t accesses = 0;
    uint64_t bytes_moved = 0;
    uint64_t transfer_cycles = 0;
    uint64_t wait_cycles = 0;
};

} // namespace gem5::opgain

#endif
