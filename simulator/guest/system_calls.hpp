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

// Returns the value for r0. Throws a Fault for any other call.
uint32_t system_call(uint32_t number, std::array<uint32_t, 3> arguments, Memory &memory,
                     Console &console);

} // namespace opgain
