// All that execution and timing ask of an instruction set.
#pragma once

#include "execute/action.hpp"
#include "execute/cpu.hpp"
#include "trace/branch_site.hpp"
#include "trace/micro_op.hpp"

#include <opgain/guest_calls.h>

#include <span>
#include <string>
#include <vector>

namespace opgain {

// How a block ends. Those from SystemCall on are traps, each alone in its block.
enum class Ending : uint8_t {
    FallThrough,
    Direct,
    Indirect,
    SystemCall,
    ReadCounter, // its ops run again once Cpu::cycles and Cpu::retired are up to date
    BeginRegion,
    EndRegion,
    Undefined,
};

constexpr bool is_trap(Ending ending)
{
    return ending >= Ending::SystemCall;
}

// What the block has before an instruction.
struct PlaceInBlock {
    unsigned instructions = 0;
    unsigned loads = 0;
    unsigned conditionals = 0;
    bool straddles = false; // after Cpu::straddles, and then the instruction is alone
    Context context = 0;
    uint8_t misalignment = 0; // as Cpu had it then
};

struct Translation {
    StaticInstruction instruction;
    Ending ending = Ending::FallThrough;
    BranchSite site;
    uint32_t target = 0; // an address if Direct, and the index in Cpu::r of one if Indirect
    Context next_context = 0;
    // These two end the block. A path has room for one latency, and for 16 words an instruction.
    uint8_t most_extra_latency = 0; // that its NoteLatency gives
    bool moves_many_words = false;
};

// Words that the instruction set owns, though it need not run them all.
struct OwnedEncoding {
    const char *name;
    uint32_t mask;
    uint32_t match;
};

struct Conventions {
    const char *name;   // its value of core.isa
    const char *family; // what a plug-in must be encoded for
    unsigned alignment; // of instructions, in bytes
    // The kinds of unit that its instructions need, beside alu, mul and mem.
    std::vector<std::string> units;
    // These two are places in Cpu::r.
    uint8_t stack_pointer;
    uint8_t call_result;
    bool has_private_bus = false; // of a Cortex-M core
    uint32_t entry_mark = 0; // a bit that is set in the entry point, but is no part of the address
    // A misaligned access has a block of its own even if it lies within one word, and has one for
    // each misalignment. Otherwise only one that straddles two words has.
    bool cuts_within_word = false;
};

class InstructionSet : public Splitter {
  public:
    explicit InstructionSet(Conventions conventions) : conventions(std::move(conventions)) {}

    const Conventions conventions;

    // The rows of its decoder, for telling where an extension can lie.
    virtual std::vector<OwnedEncoding> encodings() const = 0;

    // Throws a Fault if no instruction of this set can lie at the address.
    virtual void check_target(uint32_t address, const Memory &memory) const = 0;
    // Decodes one instruction, and appends its ops.
    virtual Translation translate(uint32_t address, Memory &memory,
                                  std::span<const Extension> extensions, const PlaceInBlock &place,
                                  std::vector<Op> &ops) const = 0;
    // Appends what an instruction does. It must be just what its ops do.
    virtual void describe(const StaticInstruction &instruction,
                          std::vector<Action> &actions) const = 0;

    // Throws a Fault for a call that does not exist.
    virtual void system_call(Cpu &cpu, Console &console) const = 0;
    // Carries out a mark, and returns its region.
    virtual uint32_t mark(Cpu &cpu) const = 0;

    // Completes "The instruction at ... is undefined: 0x...".
    virtual std::string why_undefined(const StaticInstruction &instruction) const = 0;
    virtual std::string disassemble_extension(const StaticInstruction &instruction) const = 0;
};

inline RunError blame(const Program &program, uint32_t culprit, const std::string &deed,
                      ErrorKind kind = {})
{
    return RunError("The instruction at " + program.locate(culprit) + " " + deed + ".", kind);
}

inline RunError undefined_instruction(const InstructionSet &isa, const Program &program,
                                      const StaticInstruction &it)
{
    return blame(program, it.address, "is undefined: " + hex(it.word) + " " + isa.why_undefined(it),
                 it.extension == nullptr ? ErrorKind::undefined_instruction(it.word) : ErrorKind{});
}

} // namespace opgain
