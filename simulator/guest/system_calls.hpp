// The few Linux calls that a program may make. None reaches the host.
#pragma once

#include "guest/memory.hpp"

#include <opgain/guest_files.h>

#include <optional>
#include <string>
#include <string_view>

namespace opgain {

struct Console {
    std::string_view unread;
    std::string output;
    std::string errors;
    std::optional<int> exit_code;
    GuestFiles files;
    // Where the program wants the time written. Timing must catch up first.
    std::optional<uint32_t> wants_time;
    bool has_read_clock = false;
    bool heap_ran_out = false;
};

// Linux's exit, read, write, brk, openat, close, llseek, unlinkat, renameat2 and clock_gettime64.
// Their arguments are the same on every 32-bit instruction set, but each has its own numbers.
enum class SystemCall : uint8_t {
    Exit,
    Read,
    Write,
    Brk,
    Open,
    Close,
    Seek,
    Unlink,
    Rename,
    Clock
};

// Returns the call's result. Throws a Fault for a bad address.
uint32_t system_call(SystemCall call, CallArguments arguments, Memory &memory, Console &console);

// Answers `wants_time`.
void tell_time(uint64_t cycles, uint32_t mhz, Memory &memory, Console &console);

} // namespace opgain
