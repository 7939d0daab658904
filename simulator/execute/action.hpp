// What an instruction does, in a form that all instruction sets share. Host code is made from it.
#pragma once

#include <cstdint>

namespace opgain {

constexpr uint8_t NO_REGISTER = UINT8_MAX;

// A constant, or a place in Cpu::r whose value may be shifted on its way.
struct Source {
    enum Shift : uint8_t {
        None,
        Left, // these four by `amount`, 1 to 31
        Right,
        RightSigned,
        Rotate,
        ThroughCarry, // right by one
        LowHalf,      // sign-extended
    };

    uint8_t reg = NO_REGISTER;
    Shift shift = None;
    uint8_t amount = 0;
    uint32_t value = 0;

    static constexpr Source constant(uint32_t value) { return {.value = value}; }
    bool is_constant() const { return reg == NO_REGISTER; }
};

// Of the flags, or of a - b. Each odd one is the opposite of the one before it.
enum class Test : uint8_t {
    Equal,
    Unequal,
    NotBelow, // the carry is set
    Below,
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
    Above,
    NotAbove,
    NotLess,
    Less,
    Greater,
    NotGreater,
};

enum class Verb : uint8_t {
    // rd = f(a, b). Up to AndNot, the carry is what b's shift drops last, or a constant's top bit.
    Move, // b
    And,
    Or,
    Xor,
    AndNot,
    Add,
    AddWithCarry,
    Subtract, // the carry is set if nothing is borrowed
    SubtractWithCarry,
    Multiply,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Rotate,
    CountZeros, // that lead b
    Compare,    // 1 if `test` holds of a and b

    MultiplyWide, // the high word in rd, and the low in rd2
    Load,         // `registers`, from a + b upwards
    Store,
    // As an instruction's first action: the others happen, and its bit of Cpu::passed is set, if
    // `test` holds.
    IfFlags,
    IfCompared,
    CallMeaning, // of an extension whose operands' places follow from its word alone
    CallHandler, // of the instruction's last op, which must neither fault nor touch memory
    Interpret,   // the interpreter takes the rest of the block, from this instruction on
};

enum Flag : uint8_t {
    SIGN_AND_ZERO = 1,
    CARRY = 2,
    OVERFLOW = 4,
    SATURATED = 8, // by an overflow, and never cleared
    ALL_FLAGS = 15,
};

// The interpreter starts an instruction afresh if its access is anything but a plain hit. So until
// then, the actions may write only to places in Cpu::r that the instruction does not read.
struct Action {
    Verb verb = Verb::CallHandler;
    uint8_t rd = NO_REGISTER;
    Source a{};
    Source b{};
    uint8_t sets = 0; // flags
    Test test = Test::Equal;
    uint8_t rd2 = NO_REGISTER;
    bool is_signed = false;
    bool accumulates = false;    // a wide product is added to rd and rd2
    bool shifts_by_byte = false; // b's lowest, or else by b modulo 32
    uint8_t bytes = 4;           // for each register; only whole words come several at a time
    uint8_t alignment = 4;
    uint8_t field_mask = 0;  // of a register's number in an extension's word
    bool gets_state = false; // a pointer to hidden words, or else null
    uint64_t registers = 0;  // a bit each

    bool computes_word() const { return verb <= Verb::Compare; }
    bool is_guard() const { return verb == Verb::IfFlags || verb == Verb::IfCompared; }
};

} // namespace opgain
