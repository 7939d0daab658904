#include "opgain/system_calls.hh"

#include <fstream>
#include <unistd.h>

#include "base/output.hh"
#include "cpu/base.hh"
#include "mem/se_translating_port_proxy.hh"
#include "opgain/bus.hh"
#include "sim/core.hh"
#include "sim/fd_array.hh"
#include "sim/fd_entry.hh"
#include "sim/process.hh"

namespace gem5::opgain {
namespace {

using ::opgain::FileCall;

enum Call : uint16_t {
    Exit = 1,
    Read = 3,
    Write = 4,
    Close = 6,
    Brk = 45,
    Seek = 140,
    ExitGroup = 248,
    Open = 322,
    Unlink = 328,
    Rename = 382,
    Clock = 403,
};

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

std::string to_hex(const std::string &name)
{
    std::string digits;
    for (const unsigned char byte : name)
        digits += csprintf("%02x", unsigned{byte});
    return digits;
}

std::string from_hex(const std::string &digits)
{
    std::string name;
    for (size_t at = 0; at < digits.size(); at += 2)
        name += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    return name;
}

// The program's memory, as far as it may use it.
struct Buffers {
    const AddressSpace &space;
    SETranslatingPortProxy proxy;

    void check(uint32_t address, uint32_t size, AddressSpace::Right right) const
    {
        if (const std::string refusal = space.refusal(address, size, right); !refusal.empty())
            throw SystemCalls::Refusal(refusal);
    }

    std::string read(uint32_t address, uint32_t size) const
    {
        check(address, size, AddressSpace::Read);
        std::string bytes(size, '\0');
        if (size != 0)
            proxy.readBlob(address, bytes.data(), size);
        return bytes;
    }

    void write(uint32_t address, std::string_view bytes) const
    {
        check(address, bytes.size(), AddressSpace::Write);
        if (!bytes.empty())
            proxy.writeBlob(address, bytes.data(), bytes.size());
    }
};

} // namespace

SystemCalls::SystemCalls(const OpgainGuestParams &params, AddressSpace &memory)
    : params(params), memory(memory)
{
    for (const std::string &entry : params.files) {
        const size_t equals = entry.find('=');
        std::ifstream file(entry.substr(equals + 1), std::ios::binary);
        fatal_if(!file, "%s cannot be read.", entry.substr(equals + 1));
        files.declare(from_hex(entry.substr(0, equals)),
                      contents.emplace_back(std::istreambuf_iterator<char>(file),
                                            std::istreambuf_iterator<char>()));
    }
}

int SystemCalls::host_descriptor(uint32_t stream) const
{
    return std::static_pointer_cast<HBFDEntry>((*params.process->fds)[stream])->getSimFD();
}

uint32_t SystemCalls::core_mhz() const
{
    // The core's own period is rounded to picoseconds.
    return params.bus != nullptr ? params.bus->params().core_mhz
                                 : sim_clock::as_int::us / params.cpu->clockPeriod();
}

uint32_t SystemCalls::call(uint32_t number, ::opgain::CallArguments arguments)
{
    const uint32_t first = arguments[0], address = arguments[1], size = arguments[2];
    const Buffers buffers{memory, SETranslatingPortProxy(params.cpu->getContext(0))};
    switch (number) {
    case Exit:
    case ExitGroup:
        exit_code = first & 0xff;
        return 0;
    case Brk: {
        const uint32_t end = memory.move_heap_end(first);
        heap_ran_out |= first > end;
        return end;
    }
    case Read: {
        if (first != STDIN_FILENO)
            return files.call(FileCall::Read, arguments, buffers);
        const std::string data = read_up_to(host_descriptor(first), size);
        buffers.write(address, data);
        return data.size();
    }
    case Write: {
        if (first != STDOUT_FILENO && first != STDERR_FILENO)
            return files.call(FileCall::Write, arguments, buffers);
        const std::string data = buffers.read(address, size);
        output_size += size;
        if (output_size > output_limit)
            throw Refusal("brings the program's output over the limit of 16 MiB");
        write_all(host_descriptor(first), data);
        return size;
    }
    case Open:
        return files.call(FileCall::Open, arguments, buffers);
    case Close:
        return files.call(FileCall::Close, arguments, buffers);
    case Seek:
        return files.call(FileCall::Seek, arguments, buffers);
    case Unlink:
        return files.call(FileCall::Unlink, arguments, buffers);
    case Rename:
        return files.call(FileCall::Rename, arguments, buffers);
    case Clock:
        buffers.write(address, ::opgain::guest_time(params.cpu->curCycle(), core_mhz()));
        has_read_clock = true;
        return 0;
    default:
        throw Refusal(
            csprintf("makes system call %d, but only exit, exit_group, read, write, brk, "
                     "openat, close, llseek, unlinkat, renameat2 and clock_gettime64 exist",
                     number));
    }
}

void SystemCalls::report(std::ostream &out) const
{
    out << "\"written\": [";
    unsigned count = 0;
    for (const auto &[name, content] : files.written()) {
        OutputStream *file = simout.create(csprintf("written-%d", count), true);
        *file->stream() << content;
        simout.close(file);
        out << (count++ != 0 ? ", \"" : "\"") << to_hex(name) << '"';
    }
    out << "], \"missing_files\": [";
    count = 0;
    for (const std::string &name : files.missing())
        out << (count++ != 0 ? ", \"" : "\"") << to_hex(name) << '"';
    out << "], \"read_clock\": " << (has_read_clock ? "true" : "false")
        << ", \"heap_ran_out\": " << (heap_ran_out ? "true" : "false") << ", ";
}

} // namespace gem5::opgain
