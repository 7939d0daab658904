// A decoded instruction of ARM or Thumb: what its ops, actions and micro-operations are made from.
#pragma once

#include "execute/instruction_set.hpp"

#include <cstdint>

namespace opgain::aarch32 {

constexpr uint8_t SP = 13;
constexpr uint8_t LR = 14;
constexpr uint8_t PC = 15;
constexpr uint8_t TEMPORARY = 16;    // and the four places after it, within one instruction
constexpr uint32_t USER_MODE = 0x10; // in the status register
// Nothing waits for pc, so the three flags' numbers start at its own.
constexpr RegisterFile REGISTERS{15, (1U << PC) - 1, 1U << LR, 7U << PC};

enum class Kind : uint8_t {
    Undefined, // or unpredictable, or privileged
    Data,
    Multiply,
    Saturate,
    CountZeros,
    ReadStatus,
    WriteStatus,
    Transfer,
    Multiple,
    Swap,
    Preload,
    Branch,
    BranchToRegister,
    SystemCall,
    BeginRegion,
    EndRegion,
    Extension,
    Other, // its instruction set describes it, and its micro-operations
};

// In the order of their encodings.
enum class Condition : uint8_t { EQ, NE, CS, CC, MI, PL, VS, VC, HI, LS, GE, LT, GT, LE, AL };
enum class Opcode : uint8_t {
    AND,
    EOR,
    SUB,
    RSB,
    ADD,
    ADC,
    SBC,
    RSC,
    TST,
    TEQ,
    CMP,
    CMN,
    ORR,
    MOV,
    BIC,
    MVN,
    ORN // Thumb's alone
};

// The second operand of a data instruction, or the offset of a transfer.
enum class Operand : uint8_t {
    Immediate,
    RotatedImmediate, // differs in that it yields a carry
    Register,
    Lsl, // by `immediate`, 1 to 32
    Lsr,
    Asr,
    Ror,
    Rrx,
    LslRegister, // by `rs`
    LsrRegister,
    AsrRegister,
    RorRegister,
};

enum class Product : uint8_t {
    Word,         // MUL, MLA
    UnsignedLong, // UMULL, UMLAL
    SignedLong,   // SMULL, SMLAL
    Halves,       // SMULxy, SMLAxy
    WordByHalf,   // SMULWy, SMLAWy
    HalvesLong,   // SMLALxy
};

enum class Width : uint8_t { Word, Byte, Half, SignedByte, SignedHalf, Double };
enum class Indexing : uint8_t { Offset, Before, After }; // the last two write the base back

// A multiply keeps its accumulator in rn. A long one has the low word in rn and the high in rd.
struct Instruction {
    uint32_t address = 0;
    uint32_t word = 0;
    uint32_t pc = 0;        // what it reads there
    uint32_t link = 0;      // what a call leaves in lr
    uint32_t immediate = 0; // also a shift, a register list or a branch's target
    uint8_t size = 4;
    Kind kind = Kind::Undefined;
    Condition condition = Condition::AL;
    Opcode opcode = Opcode::AND;
    Operand operand = Operand::Immediate;
    Product product = Product::Word;
    Width width = Width::Word;
    Indexing indexing = Indexing::Offset;
    uint8_t rd = 0, rn = 0, rm = 0, rs = 0;
    uint8_t rd2 = 0;          // the second of a Double
    uint8_t first_listed = 0; // the place in Cpu::r that a register list's bit 0 stands for
    bool top_m = false, top_s = false;       // which halves are multiplied
    bool doubles = false, subtracts = false; // in saturating arithmetic
    bool steps_first = false;                // a Multiple moves its address on before each word
    uint8_t alignment = 0;                   // without which a Transfer faults
    bool straddles = false;                  // as in StaticInstruction
    bool sets_flags = false;
    bool accumulates = false;
    bool loads = false;
    bool ascends = false;
    bool links = false;
    const Extension *extension = nullptr;

    bool bit(unsigned position) const { return (word >> position & 1) != 0; }
    uint8_t register_at(unsigned shift) const { return word >> shift & 15; }
    bool conditional() const { return condition != Condition::AL; }

    unsigned words_moved() const;
    unsigned words_loaded() const;

    // Sets of places in Cpu::r, a bit each.
    uint64_t moved() const; // to memory or from it
    uint64_t operand_reads() const;
    uint64_t reads() const;
    uint64_t writes() const;
    bool reads_pc() const { return (reads() >> PC & 1) != 0; }
    bool writes_pc() const { return (writes() >> PC & 1) != 0; }
};

// Takes a constant shift from its two fields, where an amount of zero stands for something else.
void decode_shift(Instruction &instruction, unsigned type, unsigned amount);
// Makes it Undefined if its operands are forbidden. It keeps the extension, for the error to name.
void decode_extension(Instruction &instruction, const Extension &extension);
// These two are of an extension's instruction.
std::string why_forbidden(const StaticInstruction &instruction);
std::string disassemble(const StaticInstruction &instruction, Condition condition);

// All that execution needs to know of it but its ops.
Translation outline(const Instruction &instruction);

constexpr uint8_t bytes_of(Width width)
{
    constexpr std::array<uint8_t, 6> BYTES = {4, 1, 2, 1, 2, 4}; // a Double's are of each word
    return BYTES[static_cast<size_t>(width)];
}

constexpr bool only_compares(Opcode opcode)
{
    return opcode >= Opcode::TST && opcode <= Opcode::CMN;
}

constexpr bool only_moves(Opcode opcode)
{
    return opcode == Opcode::MOV || opcode == Opcode::MVN;
}

constexpr bool is_arithmetic(Opcode opcode)
{
    return (opcode >= Opcode::SUB && opcode <= Opcode::RSC) || opcode == Opcode::CMP ||
           opcode == Opcode::CMN;
}

constexpr bool adds_carry(Opcode opcode)
{
    return opcode >= Opcode::ADC && opcode <= Opcode::RSC;
}

constexpr bool is_long(Product product)
{
    return product == Product::UnsignedLong || product == Product::SignedLong ||
           product == Product::HalvesLong;
}

} // namespace opgain::aarch32
