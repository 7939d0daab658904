#include "guest/system_calls.hpp"

namespace opgain {
namespace {

constexpr uint32_t BAD_DESCRIPTOR = -9U;
constexpr size_t OUTPUT_LIMIT = size_t{16} << 20;

} // namespace

uint32_t system_call(SystemCall call, std::array<uint32_t, 3> arguments, Memory &memory,
                     Console &console)
{
    const auto [first, address, size] = arguments;
    switch (call) {
        using enum SystemCall;
    case Exit:
        console.exit_code = first & 0xff;
        return 0;
    case Brk:
        return memory.move_heap_end(first);
    case Read: {
        if (first != 0)
            return BAD_DESCRIPTOR;
        const std::string_view taken = console.unread.substr(0, size);
        std::ranges::copy(taken, memory.buffer(address, taken.size(), Memory::Write).begin());
        console.unread.remove_prefix(taken.size());
        return taken.size();
    }
    case Write: {
        if (first != 1 && first != 2)
            return BAD_DESCRIPTOR;
        const auto text = memory.buffer(address, size, Memory::Read);
        if (console.output.size() + console.errors.size() + size > OUTPUT_LIMIT)
            throw Fault("brings the program's output over the limit of 16 MiB");
        (first == 1 ? console.output : console.errors).append(text.begin(), text.end());
        return size;
    }
    }
    return 0;
}

} // namespace opgain
