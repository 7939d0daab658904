#include "guest/memory.hpp"

namespace opgain {
namespace {

// Nothing is mapped just below the stack, so that an overflow is caught.
constexpr uint32_t STACK_GUARD = 8 << 20;
constexpr uint32_t LARGEST_FRAME = 512 << 20;
constexpr uint32_t MOST_ARGUMENT_BYTES = 1 << 20;

uint32_t round_up_to_page(uint32_t address)
{
    return (address + Memory::PAGE - 1) / Memory::PAGE * Memory::PAGE;
}

} // namespace

Memory::Memory(const Program &program)
    : stack_bottom(STACK_TOP - program.stack_bytes), program_limit(stack_bottom - STACK_GUARD),
      heap_limit(program.heap_bytes)
{
    for (const Segment &segment : program.segments) {
        const uint64_t end = uint64_t{segment.address} + segment.size;
        if (end > program_limit || segment.content.size() > segment.size)
            throw RunError("The program's segment at " + hex(segment.address) +
                           " does not fit below " + hex(program_limit) + "; link it lower.");
        grant(segment.address, end,
              Read | (segment.writable ? Write : 0) | (segment.executable ? Execute : 0));
        std::ranges::copy(segment.content, bytes.at(segment.address));
        heap_start = std::max(heap_start, round_up_to_page(end));
        if (segment.executable || !segment.writable)
            plain_start = std::max(plain_start, round_up_to_page(end));
    }
    heap_end = heap_start;
    grant(stack_bottom, STACK_TOP, Read | Write);
}

void Memory::grant(uint32_t start, uint64_t end, unsigned granted)
{
    bytes.reserve(start, end);
    notes.reserve(start, end);
    for (uint64_t page = start / PAGE; page * PAGE < end; page++)
        rights[page] |= granted;
}

uint32_t Memory::push_arguments(const std::vector<std::string> &arguments)
{
    std::vector<uint32_t> words{static_cast<uint32_t>(arguments.size())};
    uint32_t top = STACK_TOP;
    for (const std::string &argument : arguments) {
        if (STACK_TOP - top + argument.size() + 4 * words.size() > MOST_ARGUMENT_BYTES)
            throw RunError("The program's arguments take more than 1 MiB; use standard input.");
        top -= argument.size() + 1;
        std::ranges::copy(argument, bytes.at(top));
        words.push_back(top);
    }
    words.resize(words.size() + 4); // ends the arguments, the environment and the auxiliary vector
    top = (top - 4 * words.size()) & ~15U;
    std::memcpy(bytes.at(top), words.data(), 4 * words.size());
    return top;
}

uint32_t Memory::move_heap_end(uint32_t wanted)
{
    if (wanted >= heap_start && wanted - heap_start <= heap_limit && wanted <= program_limit) {
        grant(heap_end, wanted, Read | Write);
        heap_end = wanted;
    }
    return heap_end;
}

std::string Memory::describe_unmapped(uint32_t address) const
{
    // One large frame can leap over the gap.
    const bool below_stack = address < stack_bottom && stack_bottom - address <= LARGEST_FRAME;
    if (!below_stack)
        return hex(address) + ", which is outside the program's memory";
    return hex(address) + ", past the end of the " +
           std::to_string((STACK_TOP - stack_bottom) >> 20) +
           " MiB stack; raise it with --stack (or stack)";
}

void Memory::check_read(uint32_t address) const
{
    if (!allows(address, Read))
        throw Fault("reads " + describe_unmapped(address));
}

void Memory::check_write(uint32_t address) const
{
    if (!allows(address, Read))
        throw Fault("writes to " + describe_unmapped(address));
    if (!allows(address, Write))
        throw Fault("writes to " + hex(address) + ", which is read-only");
    if (fetched.peek(address / 4))
        throw Fault("overwrites the instruction at " + hex(address) +
                    "; self-modifying code is not supported");
}

std::span<uint8_t> Memory::buffer(uint32_t address, uint32_t size, Right right) const
{
    // The top of the address space is never mapped, so a buffer cannot wrap around.
    for (uint64_t at = address; at < uint64_t{address} + size; at = (at | 3) + 1) {
        if (right == Write)
            check_write(at);
        else
            check_read(at);
    }
    return {bytes.at(address), size};
}

uint32_t Memory::fetch(uint32_t address)
{
    fetched[address / 4] = true;
    return get<uint32_t>(address);
}

} // namespace opgain
