// For back ends, in C++17: the machine's keys for the device bus and for DMA.
#ifndef OPGAIN_HOST_SHAPES_H
#define OPGAIN_HOST_SHAPES_H

#include <cstdint>

namespace opgain::host {

struct DmaShape {
    uint32_t line = 32;        // a burst stays within one
    uint32_t beat_bytes = 4;   // of the memory's bus
    uint32_t latency = 1;      // from a burst's turn on that bus until its first beat has ended
    uint32_t snoop_cycles = 0; // for a line that a cache holds
};

struct BusShape {
    uint32_t latency;
    uint32_t bytes;
    uint32_t core_mhz;
    uint32_t bus_mhz;
    uint32_t device_mhz;
    bool burst = false;
    uint32_t posted_writes = 0;
    uint32_t interrupt_latency = 0;
    DmaShape dma{};
};

} // namespace opgain::host

#endif
