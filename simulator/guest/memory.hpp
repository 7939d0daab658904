// The simulated program's address space: its segments, heap and stack.
#pragma once

#include "guest/program.hpp"
#include "guest/sparse_array.hpp"

#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace opgain {

static_assert(std::endian::native == std::endian::little,
              "the guest's words are copied as they are");

class Memory {
  public:
    static constexpr uint32_t PAGE = 4096;
    static constexpr uint32_t STACK_TOP = 0xbf000000;

    enum Right : uint8_t { Read = 1, Write = 2, Execute = 4 };

    explicit Memory(const Program &program);

    // Lays out the arguments as Linux does, and returns the stack pointer.
    uint32_t push_arguments(const std::vector<std::string> &arguments);
    // As Linux's brk: returns the new end of the heap, or the old one if the request is refused.
    uint32_t move_heap_end(uint32_t wanted);

    bool allows(uint32_t address, Right right) const
    {
        return (rights.peek(address / PAGE) & right) != 0;
    }
    // From here up, whatever can be read can be written and holds no code.
    uint32_t plain_data_start() const { return plain_start; }

    // These throw a Fault where the program has no such right.
    void check_read(uint32_t address) const;
    void check_write(uint32_t address) const;
    std::span<uint8_t> buffer(uint32_t address, uint32_t size, Right right) const;

    // Reads an instruction, which from then on must not be overwritten.
    uint32_t fetch(uint32_t address);

    template <class Value> Value get(uint32_t address) const
    {
        Value value;
        std::memcpy(&value, bytes.at(address), sizeof value);
        return value;
    }

    template <class Value> void put(uint32_t address, Value value)
    {
        std::memcpy(bytes.at(address), &value, sizeof value);
    }

    // A word that execution may keep beside each of the program's. It starts as zero.
    uint32_t &note(uint32_t address) const
    {
        return *reinterpret_cast<uint32_t *>(notes.at(address & ~3U));
    }

    // Asks the host's cache for the address's word and note.
    void expect(uint32_t address) const
    {
        __builtin_prefetch(bytes.at(address));
        __builtin_prefetch(notes.at(address));
    }

    // Where address 0 would lie, for host code.
    const void *first_byte() const { return bytes.at(0); }
    const void *first_note() const { return notes.at(0); }

  private:
    void grant(uint32_t start, uint64_t end, unsigned granted);
    std::string describe_unmapped(uint32_t address) const;

    FlatSpace bytes;
    FlatSpace notes;
    uint32_t plain_start = 0;
    SparseArray<uint8_t> rights{ADDRESS_SPACE / PAGE};
    SparseArray<bool> fetched{ADDRESS_SPACE / 4};
    uint32_t stack_bottom;
    uint32_t program_limit;
    uint32_t heap_limit;
    uint32_t heap_start = 0;
    uint32_t heap_end = 0;
};

} // namespace opgain
