// The few Linux calls that a program may make. None reaches the host.
#pragma once

#include "guest/memory.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace opgain {

struct Console {
    std::string_view unread;
    std::string output;
    std::string errors;
    std::optional<int> exit_code;
};

// Each instruction set has its own numbers for these.
enum class SystemCall : uint8_t { Exit, Read, Write, Brk };

// Returns the call's result. Throws a Fault for a bad address.
uint32_t system_call(SystemCall call, std::array<uint32_t, 3> arguments, Memory &memory,
                     Console &console);

} // namespace opgain
