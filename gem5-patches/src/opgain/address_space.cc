#include "opgain/address_space.hh"

#include <algorithm>
#include <fstream>

#include "base/cprintf.hh"
#include "base/intmath.hh"
#include "base/logging.hh"
#include "gelf.h"

namespace gem5::opgain {
namespace {

constexpr uint32_t stack_top = 0xbf000000;
constexpr uint32_t stack_guard = 8 << 20;     // the gap catches an overflow
constexpr uint32_t largest_frame = 512 << 20; // which can leap over it
constexpr uint32_t most_argument_bytes = 1 << 20;

template <class Header> Header read_header(std::ifstream &file, uint64_t offset)
{
    Header header{};
    file.seekg(offset).read(reinterpret_cast<char *>(&header), sizeof header);
    fatal_if(!file, "The program's ELF file is truncated.");
    return header;
}

} // namespace

AddressSpace::AddressSpace(const std::string &elf_path, uint32_t stack_bytes, uint32_t heap_bytes)
    : rights((uint64_t{1} << 32) / page), stack_bottom(stack_top - stack_bytes),
      program_limit(stack_bottom - stack_guard), heap_limit(heap_bytes)
{
    std::ifstream file(elf_path, std::ios::binary);
    const auto elf = read_header<Elf32_Ehdr>(file, 0);
    fatal_if(elf.e_machine != EM_ARM, "The program is not for little-endian 32-bit ARM.");
    for (unsigned i = 0; i < elf.e_phnum; i++) {
        const auto segment = read_header<Elf32_Phdr>(file, elf.e_phoff + i * elf.e_phentsize);
        if (segment.p_type != PT_LOAD || segment.p_memsz == 0)
            continue;
        const uint64_t end = uint64_t{segment.p_vaddr} + segment.p_memsz;
        fatal_if(end > program_limit, "The program does not fit below 0x%08x; link it lower.",
                 program_limit);
        grant(segment.p_vaddr, end, Read | (segment.p_flags & (Write | Execute)));
        heap_start = std::max<uint32_t>(heap_start, roundUp(end, page));
    }
    heap_end = heap_start;
    grant(stack_bottom, stack_top, Read | Write);
}

void AddressSpace::grant(uint64_t start, uint64_t end, uint8_t granted)
{
    for (uint64_t number = start / page; number * page < end; number++)
        rights[number] |= granted;
}

std::string AddressSpace::refusal(uint32_t address, uint32_t size, Right right) const
{
    // The last page is never granted, so that this stops before it could wrap around.
    uint64_t at = address;
    while (at < uint64_t{address} + size && allows(at, right))
        at = roundDown(at, page) + page;
    if (at >= uint64_t{address} + size)
        return "";

    const char *action = right == Read ? "reads" : right == Write ? "writes to" : "jumps to";
    std::string reason = "which is outside the program's memory";
    if (allows(at, Read))
        reason = right == Write ? "which is read-only" : "which holds no code";
    else if (at < stack_bottom && stack_bottom - at <= largest_frame)
        reason = csprintf("past the end of the %d MiB stack; raise it with --stack (or stack)",
                          (stack_top - stack_bottom) >> 20);
    return csprintf("%s 0x%08x, %s", action, at, reason);
}

uint32_t AddressSpace::move_heap_end(uint32_t wanted)
{
    const uint64_t most = std::min<uint64_t>(uint64_t{heap_start} + heap_limit, program_limit);
    if (wanted < heap_start || wanted > most)
        return heap_end;
    grant(heap_end, wanted, Read | Write);
    return heap_end = wanted;
}

uint32_t AddressSpace::push_arguments(const std::vector<std::string> &arguments, PortProxy &memory)
{
    // gem5 has already put an entry stack of its own here.
    memory.memsetBlob(stack_top - 2 * page, 0, 2 * page);

    uint32_t text = stack_top;
    std::vector<uint32_t> table(1, arguments.size());
    for (const std::string &argument : arguments) {
        text -= argument.size() + 1;
        memory.writeString(text, argument.c_str());
        table.push_back(text);
    }
    table.insert(table.end(), 4, 0); // no more arguments, no environment, no auxiliary vector
    const uint32_t table_size = table.size() * sizeof(uint32_t);
    const uint32_t stack_pointer = roundDown(text - table_size, 16);
    fatal_if(stack_top - stack_pointer > most_argument_bytes,
             "The program's arguments take more than 1 MiB; use standard input.");
    memory.writeBlob(stack_pointer, table.data(), table_size);
    return stack_pointer;
}

} // namespace gem5::opgain
