#include "guest/system_calls.hpp"

namespace opgain {
namespace {

constexpr size_t OUTPUT_LIMIT = size_t{16} << 20;
constexpr uint32_t TIME_BYTES = 16;

struct Buffers {
    Memory &memory;

    std::string read(uint32_t address, uint32_t size) const
    {
        const auto bytes = memory.buffer(address, size, Memory::Read);
        return {bytes.begin(), bytes.end()};
    }

    void write(uint32_t address, std::string_view bytes) const
    {
        std::ranges::copy(bytes, memory.buffer(address, bytes.size(), Memory::Write).begin());
    }
};

uint32_t file_call(FileCall call, CallArguments arguments, Memory &memory, Console &console)
{
    try {
        Buffers buffers{memory};
        return console.files.call(call, arguments, buffers);
    } catch (const GuestFiles::OverLimit &limit) {
        throw Fault(limit.what());
    }
}

} // namespace

uint32_t system_call(SystemCall call, CallArguments arguments, Memory &memory, Console &console)
{
    const uint32_t first = arguments[0], address = arguments[1], size = arguments[2];
    switch (call) {
        using enum SystemCall;
    case Exit:
        console.exit_code = first & 0xff;
        return 0;
    case Brk: {
        const uint32_t end = memory.move_heap_end(first);
        console.heap_ran_out |= first > end;
        return end;
    }
    case Open:
        return file_call(FileCall::Open, arguments, memory, console);
    case Close:
        return file_call(FileCall::Close, arguments, memory, console);
    case Seek:
        return file_call(FileCall::Seek, arguments, memory, console);
    case Unlink:
        return file_call(FileCall::Unlink, arguments, memory, console);
    case Rename:
        return file_call(FileCall::Rename, arguments, memory, console);
    case Clock:
        memory.buffer(address, TIME_BYTES, Memory::Write);
        console.wants_time = address;
        return 0;
    case Read: {
        if (first != 0)
            return file_call(FileCall::Read, arguments, memory, console);
        const std::string_view taken = console.unread.substr(0, size);
        Buffers{memory}.write(address, taken);
        console.unread.remove_prefix(taken.size());
        return taken.size();
    }
    case Write: {
        if (first != 1 && first != 2)
            return file_call(FileCall::Write, arguments, memory, console);
        const auto text = memory.buffer(address, size, Memory::Read);
        if (console.output.size() + console.errors.size() + size > OUTPUT_LIMIT)
            throw Fault("brings the program's output over the limit of 16 MiB");
        (first == 1 ? console.output : console.errors).append(text.begin(), text.end());
        return size;
    }
    }
    return 0;
}

void tell_time(uint64_t cycles, uint32_t mhz, Memory &memory, Console &console)
{
    if (const auto address = std::exchange(console.wants_time, std::nullopt))
        Buffers{memory}.write(*address, guest_time(cycles, mhz));
    console.has_read_clock = true;
}

} // namespace opgain
