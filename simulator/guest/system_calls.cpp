#include "guest/system_calls.hpp"

#include <map>

namespace opgain {
namespace {

enum Call : uint8_t { Exit = 1, Read = 3, Write = 4, Brk = 45, ExitGroup = 248 };

constexpr uint32_t BAD_DESCRIPTOR = -9U;
constexpr size_t OUTPUT_LIMIT = size_t{16} << 20;

std::string describe(uint32_t number)
{
    static const std::map<uint32_t, const char *> names = {
        {2, "fork"},
        {5, "open"},
        {6, "close"},
        {10, "unlink"},
        {11, "execve"},
        {19, "lseek"},
        {20, "getpid"},
        {37, "kill"},
        {54, "ioctl"},
        {122, "uname"},
        {146, "writev"},
        {192, "mmap2"},
        {78, "gettimeofday"},
        {281, "socket"},
        {197, "fstat64"},
        {322, "openat"},
        {263, "clock_gettime"},
        {256, "set_tid_address"},
        {0xf0005, "set_tls"},
    };
    const auto name = names.find(number);
    return std::to_string(number) +
           (name == names.end() ? "" : " (" + std::string(name->second) + ")");
}

} // namespace

uint32_t system_call(uint32_t number, std::array<uint32_t, 3> arguments, Memory &memory,
                     Console &console)
{
    const auto [first, address, size] = arguments;
    switch (number) {
    case Exit:
    case ExitGroup:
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
    default:
        throw Fault("makes system call " + describe(number) +
                    ", but only exit, exit_group, read, write and brk exist");
    }
}

} // namespace opgain
