#include "isa/thumb/armv7em.hpp"

#include "isa/thumb/decoder.hpp"
#include "isa/thumb/meanings.hpp"
#include "isa/thumb/micro_ops.hpp"
#include "isa/thumb/ops.hpp"

#include <opgain/guest_calls_arm.h>

namespace opgain::thumb {
namespace {

constexpr uint32_t TRAP = 0xde00;   // UDF
constexpr unsigned MANY_WORDS = 16; // which only the FPU's registers come to

// Memory hands out whole words, and an instruction may lie in two. One that runs off the end of the
// code is undefined.
uint32_t fetch(uint32_t address, Memory &memory)
{
    const auto half = [&](uint32_t at) { return memory.fetch(at & ~3U) >> 8 * (at % 4) & 0xffff; };
    const uint32_t first = half(address);
    if (size_of(first) == 2)
        return first;
    return memory.allows(address + 2, Memory::Execute) ? first << 16 | half(address + 2) : TRAP;
}

Instruction decode_again(const StaticInstruction &it)
{
    Instruction decoded =
        decode(it.address, it.word, it.context, {it.extension, it.extension != nullptr ? 1U : 0U});
    decoded.straddles = it.straddles;
    return decoded;
}

class Armv7em final : public InstructionSet {
  public:
    Armv7em()
        : InstructionSet({.name = "armv7e-m",
                          .family = "thumb",
                          .alignment = 2,
                          .units = {"div"},
                          .stack_pointer = SP,
                          .call_result = 0,
                          .has_private_bus = true,
                          .entry_mark = 1,
                          .cuts_within_word = true})
    {
    }

    std::vector<OwnedEncoding> encodings() const override { return thumb::encodings(); }

    // A target that lacked Thumb's mark in bit 0 gets here with that bit set.
    void check_target(uint32_t address, const Memory &memory) const override
    {
        if (!memory.allows(address, Memory::Execute))
            throw Fault("leads to " + hex(address & ~1U) + ", where the program has no code");
        if (address % 2 != 0)
            throw Fault(
                "leads to " + hex(address - 1) +
                " as ARM code, which this core cannot run; compile everything with -mthumb, "
                "and mark functions in assembly with .thumb_func");
    }

    Translation translate(uint32_t address, Memory &memory, std::span<const Extension> extensions,
                          const PlaceInBlock &place, std::vector<Op> &ops) const override
    {
        Instruction it = decode(address, fetch(address, memory), place.context, extensions);
        it.straddles = place.misalignment + bytes_of(it.width) > 4;
        Translation found = outline(it);
        found.instruction.misalignment = place.misalignment;
        found.next_context = it.next_context();
        found.moves_many_words = it.words_moved() >= MANY_WORDS;
        if (it.group() == Group::Divide)
            found.most_extra_latency = MOST_EXTRA_DIVISION_CYCLES;
        if (it.group() == Group::CompareAndBranch)
            found.instruction.conditional = found.site.conditional = true;
        if (it.group() == Group::TableBranch) {
            found.ending = Ending::Indirect;
            found.site.is_branch = true;
        }
        append_ops(it, found.instruction, place, ops);
        return found;
    }

    void describe(const StaticInstruction &it, std::vector<Action> &actions) const override
    {
        thumb::describe(decode_again(it), actions);
    }

    RegisterFile registers() const override { return REGISTERS; }

    // Those of which a large program has many: branches, and loads and stores with an offset.
    uint32_t constant_bits(uint32_t word) const override
    {
        if ((word & 0xf8009000) == 0xf0009000)
            return 0x07ff2fff;
        return (word & 0xfe800000) == 0xf8800000 ? 0xfff : 0;
    }

    std::vector<MicroOp> split(const StaticInstruction &it, bool executed,
                               const Core &core) const override
    {
        return thumb::split(decode_again(it), executed, core);
    }

    void system_call(Cpu &cpu, Console &console) const override
    {
        cpu.r[0] = opgain::system_call(arm::system_call_numbered(cpu.r[7]),
                                       {cpu.r[0], cpu.r[1], cpu.r[2], cpu.r[3], cpu.r[4]},
                                       cpu.data.memory, console);
    }

    uint32_t mark(Cpu &cpu) const override { return cpu.r[0]; }

    std::string why_undefined(const StaticInstruction &it) const override
    {
        if (it.extension != nullptr)
            return why_forbidden(it);
        const Instruction decoded = decode_again(it);
        if (decoded.row == nullptr)
            return "is neither ARMv7E-M nor part of a loaded extension";
        const std::string name = decoded.row->name;
        if (is_floating_arithmetic(decoded))
            return "is floating-point arithmetic, which is not simulated; compile with "
                   "-mfloat-abi=soft, so that C computes with integers";
        if (name == "UDF" || name == "BKPT")
            return "is " + name + ", which programs use as a trap";
        if (name == "SVC")
            return "is not a Linux EABI call, which is `svc 0` with the number in r7";
        if (name == "MSR" && decoded.immediate == CONTROL)
            return "writes CONTROL, but a program must stay privileged and on the main stack";
        if (decode(it.address, it.word, 0, {}).kind != Kind::Undefined)
            return "may not stand at this place of an IT block";
        return "lies among the encodings of " + name +
               ", in a form that ARMv7E-M leaves undefined or unpredictable";
    }

    std::string disassemble_extension(const StaticInstruction &it) const override
    {
        return disassemble(it, decode_again(it).condition);
    }
};

} // namespace

const InstructionSet &armv7em()
{
    static const Armv7em instruction_set;
    return instruction_set;
}

} // namespace opgain::thumb
