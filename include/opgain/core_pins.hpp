// Between the simulator and the shared object that Verilator makes of a core. Not for plug-ins.
#pragma once

#include <cstdint>

namespace opgain {

// What a memory tells the core in one cycle. A request holds until a cycle with `grants`.
struct MemoryAnswer {
    bool grants = false;
    bool answers = false;
    bool error = false;
    uint32_t word = 0;
};

// What the core did in one cycle.
struct CoreOutputs {
    bool wants_code;
    bool wants_data;
    bool writes;
    uint8_t lanes; // a bit for each byte of the word at `data_address`
    uint32_t code_address;
    uint32_t data_address;
    uint32_t stored;
    uint32_t executing; // the address of the instruction that wants data

    bool retired;
    bool trapped;
    uint8_t result_register; // 0 for none
    uint32_t result;
    uint32_t retired_address;
};

class VerilatedCore {
  public:
    VerilatedCore() = default;
    VerilatedCore(const VerilatedCore &) = delete;
    VerilatedCore &operator=(const VerilatedCore &) = delete;
    virtual ~VerilatedCore() = default;

    virtual CoreOutputs cycle(const MemoryAnswer &code, const MemoryAnswer &data) = 0;
};

} // namespace opgain

// A core that has just been reset. The caller deletes it.
extern "C" __attribute__((visibility("default"))) opgain::VerilatedCore *opgain_make_core();
