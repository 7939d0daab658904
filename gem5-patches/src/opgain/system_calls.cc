// The five system calls of a Guest. They reach the process's three standard streams only.
#include <unistd.h>

#include "cpu/base.hh"
#include "mem/se_translating_port_proxy.hh"
#include "opgain/guest.hh"
#include "sim/fd_array.hh"
#include "sim/fd_entry.hh"
#include "sim/process.hh"

namespace gem5::opgain {
namespace {

enum Call : uint8_t { Exit = 1, Read = 3, Write = 4, Brk = 45, ExitGroup = 248 };

constexpr uint32_t bad_descriptor = -9U;
constexpr uint64_t output_limit = 16 << 20;

// Less than `size` only at the end of the input.
std::string read_up_to(int descriptor, uint32_t size)
{
    std::string data;
    char block[4096];
    while (data.size() < size) {
        const ssize_t count =
            ::read(descriptor, block, std::min<size_t>(sizeof block, size - data.size()));
        fatal_if(count < 0, "The program's standard input cannot be read.");
        if (count == 0)
            break;
        data.append(block, count);
    }
    return data;
}

void write_all(int descriptor, const std::string &data)
{
    for (size_t done = 0; done < data.size();) {
        const ssize_t count = ::write(descriptor, data.data() + done, data.size() - done);
        fatal_if(count <= 0, "The program's output cannot be written.");
        done += count;
    }
}

} // namespace

std::string Guest::system_call(uint32_t number, std::array<uint32_t, 3> arguments, uint32_t &result)
{
    switch (number) {
    case Exit:
    case ExitGroup:
        exit_code = arguments[0] & 0xff;
        return "";
    case Brk:
        result = memory.move_heap_end(arguments[0]);
        return "";
    case Read:
    case Write:
        return transfer(number == Read, arguments, result);
    default:
        return csprintf(
            "makes system call %d, but only exit, exit_group, read, write and brk exist", number);
    }
}

std::string Guest::transfer(bool is_read, std::array<uint32_t, 3> arguments, uint32_t &result)
{
    const auto [stream, address, size] = arguments;
    if (is_read ? stream != STDIN_FILENO : stream != STDOUT_FILENO && stream != STDERR_FILENO) {
        result = bad_descriptor;
        return "";
    }
    const int descriptor =
        std::static_pointer_cast<HBFDEntry>((*params().process->fds)[stream])->getSimFD();
    const SETranslatingPortProxy proxy(params().cpu->getContext(0));

    std::string data = is_read ? read_up_to(descriptor, size) : "";
    result = is_read ? data.size() : size;
    const std::string refusal =
        memory.refusal(address, result, is_read ? AddressSpace::Write : AddressSpace::Read);
    if (!refusal.empty() || result == 0)
        return refusal;
    if (is_read) {
        proxy.writeBlob(address, data.data(), data.size());
        return "";
    }
    output_size += size;
    if (output_size > output_limit)
        return "brings the program's output over the limit of 16 MiB";
    data.resize(size);
    proxy.readBlob(address, data.data(), size);
    write_all(descriptor, data);
    return "";
}

} // namespace gem5::opgain
