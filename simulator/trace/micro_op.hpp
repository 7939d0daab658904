// Micro-operations: the parts of an instruction that take slots and units.
#pragma once

#include "machine.hpp"
#include "trace/hash_index.hpp"
#include "trace/instruction.hpp"

#include <span>
#include <vector>

namespace opgain {

// What a micro-operation can wait for, a bit each. An instruction set numbers its registers, flags
// and temporaries below MEMORY_OPERAND, which passes between an extension's access and its meaning.
using ResourceSet = uint64_t;
constexpr unsigned MEMORY_OPERAND = 61;
constexpr unsigned RESOURCES = MEMORY_OPERAND + 1;
static_assert(RESOURCES < 8 * sizeof(ResourceSet)); // a further bit stands for none

struct MicroOp {
    enum Role : uint8_t { Compute, Load, Store, SystemCall };
    // What some cores time apart from its unit.
    enum Variety : uint8_t {
        Plain,
        Narrow, // an access of less than a word
        Jump,
        HighProduct,
        ZeroDivisor,
        Rotate,
        ReadsCounter,
        Fence,
        FenceCode,
        Idle, // NOP and the like
        IfThen,
        SummedTarget, // a jump by an offset from a register or a table
        RegisterList,
        FloatStore,
        FloatPair, // moves two registers to or from the FPU
        // Of an extension's instruction with a memory operand, on a two-stage core.
        SharesCycle, // it starts in the last cycle of the one before it
        Hidden       // it uses what the access leaves idle, and takes no time
    };

    ResourceSet sources = 0;
    ResourceSet results = 0;
    ResourceSet address = 0; // the sources of a store that give its address
    Role role = Compute;
    uint8_t unit = ALU;
    uint8_t words = 0; // that it loads or stores
    bool writes_pc = false;
    Variety variety = Plain;
    // Further cycles in its issue slot, and until its results, for want of register ports.
    uint8_t port_cycles = 0;
    bool computes_latency =
        false;                  // its path's extra_latency adds to its unit's latency and interval
    bool is_clocked = false;    // then it stands in their place
    bool keeps_state = false;   // so it cannot be taken back, and must not run on a guess
    Role failed_role = Compute; // what it would be, had its condition held
    // Sets of the extensions' hidden words.
    uint64_t hidden_sources = 0;
    uint64_t hidden_results = 0;

    // Whether its condition holds or not.
    Role kind() const { return static_cast<Role>(role | failed_role); }
    bool is_access() const { return role == Load || role == Store; }
    bool operator==(const MicroOp &) const = default;
};

// Beyond the first, for so many registers to pass through the ports.
inline unsigned further_cycles(unsigned registers, uint32_t ports)
{
    return registers == 0 || ports >= RESOURCES ? 0 : (registers - 1) / ports;
}

// How an instruction set's registers appear in an extension's words and micro-operations.
struct RegisterFile {
    uint8_t field_mask;
    ResourceSet tracked;   // those that an instruction can wait for, by their numbers
    ResourceSet link;      // the one that a call leaves its return address in
    ResourceSet flags = 0; // a core without `split_flags` always writes all of them

    // The one whose number starts at that bit, unless nothing waits for it.
    ResourceSet at(uint32_t word, uint8_t shift) const
    {
        return ResourceSet{1} << (word >> shift & field_mask) & tracked;
    }
};

// What an extension's instruction takes over from the instruction set's own.
struct Habits {
    ResourceSet address;     // passes from an address calculation to its access
    ResourceSet carry = 0;   // holds the carry flag
    bool increments = false; // its accesses can, with a micro-operation like any other
};

std::vector<MicroOp> split_extension(const Extension &extension, uint32_t word, const Core &core,
                                     RegisterFile registers, Habits habits);

class Splitter {
  public:
    virtual ~Splitter() = default;
    virtual RegisterFile registers() const = 0;
    // The bits of a standard instruction's word that hold a constant, which `split` ignores.
    virtual uint32_t constant_bits(uint32_t word) const = 0;
    // `executed` is whether the instruction's condition held. Its address must not matter.
    virtual std::vector<MicroOp> split(const StaticInstruction &instruction, bool executed,
                                       const Core &core) const = 0;
};

// The micro-operations of each instruction on one core, split once. Instructions that split alike
// share them, so that even a huge program needs few.
class MicroOpCache {
  public:
    MicroOpCache(const Splitter &splitter, Core core) : splitter(splitter), core(std::move(core)) {}

    RegisterFile registers() const { return splitter.registers(); }

    // Throws a RunError if the core lacks a unit. The result is valid until the next call.
    std::span<const MicroOp> of(const StaticInstruction &instruction, uint32_t serial,
                                bool executed)
    {
        return ops_of(split_of(instruction, serial, executed));
    }

    void count(const StaticInstruction &instruction, uint32_t serial, bool executed, uint64_t runs)
    {
        const Split split = split_of(instruction, serial, executed);
        if (counts[split.first] == 0)
            counted.push_back(split);
        counts[split.first] += runs;
    }

    // Calls visit(micro-operation, runs) for all that has been counted, and starts afresh.
    template <class Visit> void take_counts(Visit visit)
    {
        for (const Split split : counted) {
            const uint64_t runs = std::exchange(counts[split.first], 0);
            for (const MicroOp &op : ops_of(split))
                visit(op, runs);
        }
        counted.clear();
    }

  private:
    struct Split {
        uint32_t first : 25 = 0;
        uint32_t count : 7 = 0;
    };

    // For all words that differ in their constant alone.
    struct KnownForm {
        uint64_t key;
        Split split;
    };

    Split split_of(const StaticInstruction &instruction, uint32_t serial, bool executed)
    {
        const size_t index = size_t{2} * serial + (executed ? 1 : 0);
        if (index >= splits.size() || splits[index].count == 0) [[unlikely]]
            add(index, instruction, executed);
        return splits[index];
    }
    std::span<const MicroOp> ops_of(Split split) const
    {
        return {all_ops.data() + split.first, split.count};
    }
    Split split_anew(const StaticInstruction &instruction, bool executed);
    Split share(std::span<const MicroOp> ops);
    void add(size_t index, const StaticInstruction &instruction, bool executed);

    const Splitter &splitter;
    Core core;
    std::vector<Split> splits; // by serial number and whether executed
    std::vector<MicroOp> all_ops;
    std::vector<uint64_t> counts; // of each split, at the place of its first
    std::vector<Split> counted;
    HashIndex distinct; // splits
    std::vector<KnownForm> forms;
    HashIndex form_index;
};

} // namespace opgain
