// What the execute functions of Verilated instructions share.
#ifndef OPGAIN_VERILOG_INSTRUCTION_HPP
#define OPGAIN_VERILOG_INSTRUCTION_HPP

#include <opgain/plugin.h>
#include <verilated.h>

#include <algorithm>

namespace opgain::verilog {

struct SingleThreaded : VerilatedContext {
    SingleThreaded() { threads(1); }
};

// The module is combinational, so one copy serves all the runs of a thread.
template <class Model> Model &pins_of()
{
    thread_local SingleThreaded context;
    thread_local Model model(&context, "");
    return model;
}

// A port of several words has the first in its lowest bits.
inline void drive(QData &pin, const uint32_t *words)
{
    pin = QData{words[1]} << 32 | words[0];
}

inline void sample(QData pin, uint32_t *words)
{
    words[0] = static_cast<uint32_t>(pin);
    words[1] = static_cast<uint32_t>(pin >> 32);
}

template <size_t Words> void drive(VlWide<Words> &pin, const uint32_t *words)
{
    std::copy_n(words, Words, pin.data());
}

template <size_t Words> void sample(const VlWide<Words> &pin, uint32_t *words)
{
    std::copy_n(pin.data(), Words, words);
}

} // namespace opgain::verilog

#endif
