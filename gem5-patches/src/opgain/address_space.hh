// Which pages the program may use. The layout is that of opgain's own simulator, so that a
// program sees the same addresses on both, and so do the caches.
#ifndef OPGAIN_ADDRESS_SPACE_HH
#define OPGAIN_ADDRESS_SPACE_HH

#include <cstdint>
#include <string>
#include <vector>

#include "mem/port_proxy.hh"

namespace gem5::opgain {

class AddressSpace {
  public:
    enum Right : uint8_t { Execute = 1, Write = 2, Read = 4 }; // as in an ELF program header

    AddressSpace(const std::string &elf_path, uint32_t stack_bytes, uint32_t heap_bytes);

    bool allows(uint32_t address, Right right) const { return rights[address / page] & right; }
    // Empty if every byte allows it, or else the end of a sentence about the program.
    std::string refusal(uint32_t address, uint32_t size, Right right) const;

    // As Linux's brk: the new end of the heap, or the old one if the request is refused.
    uint32_t move_heap_end(uint32_t wanted);

    // Lays out the entry stack, and returns the stack pointer.
    static uint32_t push_arguments(const std::vector<std::string> &arguments, PortProxy &memory);

  private:
    static constexpr uint32_t page = 4096;

    void grant(uint64_t start, uint64_t end, uint8_t granted);

    std::vector<uint8_t> rights;
    uint32_t stack_bottom;
    uint32_t program_limit;
    uint32_t heap_limit;
    uint32_t heap_start = 0;
    uint32_t heap_end = 0;
};

} // namespace gem5::opgain

#endif
