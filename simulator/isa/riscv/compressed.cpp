#include "isa/riscv/compressed.hpp"

#include "isa/riscv/instruction.hpp"

#include <initializer_list>

namespace opgain::riscv {
namespace {

// The fixed bits of the instructions that compressed ones stand for.
enum Fixed : uint32_t {
    RESERVED = 0,
    LW = 0x2003,
    ADDI = 0x13,
    SLLI = 0x1013,
    SRLI = 0x5013,
    SRAI = 0x40005013,
    ANDI = 0x7013,
    SW = 0x2023,
    ADD = 0x33,
    SUB = 0x40000033,
    XOR = 0x4033,
    OR = 0x6033,
    AND = 0x7033,
    LUI = 0x37,
    BEQ = 0x63,
    BNE = 0x1063,
    JALR = 0x67,
    JAL = 0x6f,
    EBREAK = 0x100073,
};

// `places` says, from the halfword's bit `top` down, which bit of the immediate each one is.
uint32_t gather(uint32_t half, unsigned top, std::initializer_list<unsigned> places)
{
    uint32_t value = 0;
    for (const unsigned place : places)
        value |= (half >> top-- & 1) << place;
    return value;
}

// `last` is an immediate or rs2.
uint32_t with_result(Fixed fixed, uint32_t rd, uint32_t rs1, uint32_t last)
{
    return fixed | rd << 7 | rs1 << 15 | last << 20;
}

uint32_t store(uint32_t rs2, uint32_t rs1, uint32_t offset)
{
    return with_result(SW, offset % 32, rs1, (offset & ~31U) | rs2);
}

uint32_t jump(uint32_t rd, uint32_t half)
{
    const uint32_t offset =
        sign_extended(gather(half, 12, {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5}), 12);
    return JAL | rd << 7 | bits(offset, 20, 20) << 31 | bits(offset, 10, 1) << 21 |
           bits(offset, 11, 11) << 20 | bits(offset, 19, 12) << 12;
}

uint32_t branch_on_zero(Fixed fixed, uint32_t rs1, uint32_t half)
{
    const uint32_t offset =
        sign_extended(gather(half, 12, {8, 4, 3}) | gather(half, 6, {7, 6, 2, 1, 5}), 9);
    return fixed | rs1 << 15 | bits(offset, 12, 12) << 31 | bits(offset, 10, 5) << 25 |
           bits(offset, 4, 1) << 8 | bits(offset, 11, 11) << 7;
}

uint32_t six_bits(uint32_t half)
{
    return sign_extended(bits(half, 12, 12) << 5 | bits(half, 6, 2), 6);
}

uint32_t shift(Fixed fixed, uint32_t rd, uint32_t half)
{
    return six_bits(half) < 32 ? with_result(fixed, rd, rd, six_bits(half)) : RESERVED;
}

uint32_t arithmetic(uint32_t half, uint32_t rd, uint32_t rs2)
{
    constexpr std::array OPERATIONS = {SUB, XOR, OR, AND};
    switch (bits(half, 11, 10)) {
    case 0:
        return shift(SRLI, rd, half);
    case 1:
        return shift(SRAI, rd, half);
    case 2:
        return with_result(ANDI, rd, rd, six_bits(half));
    default:
        return bits(half, 12, 12) == 0 ? with_result(OPERATIONS[bits(half, 6, 5)], rd, rd, rs2)
                                       : RESERVED;
    }
}

uint32_t upper_or_stack_step(uint32_t half, uint32_t rd)
{
    if (six_bits(half) == 0)
        return RESERVED;
    if (rd != SP)
        return LUI | rd << 7 | six_bits(half) << 12;
    const uint32_t step = gather(half, 12, {9}) | gather(half, 6, {4, 6, 8, 7, 5});
    return with_result(ADDI, SP, SP, sign_extended(step, 10));
}

uint32_t jump_move_or_add(uint32_t half, uint32_t rd, uint32_t rs2)
{
    const bool second = bits(half, 12, 12) != 0; // of C.MV and C.ADD, or of C.JR and C.JALR
    if (rs2 != ZERO)
        return with_result(ADD, rd, second ? rd : 0, rs2);
    if (rd != ZERO)
        return with_result(JALR, second ? RA : ZERO, rd, 0);
    return second ? EBREAK : RESERVED;
}

} // namespace

uint32_t expand(uint32_t half)
{
    const uint32_t rd = bits(half, 11, 7);
    const uint32_t rs2 = bits(half, 6, 2);
    // The fields of three bits name x8 to x15.
    const uint32_t upper = 8 + bits(half, 9, 7);
    const uint32_t lower = 8 + bits(half, 4, 2);
    const uint32_t word_offset = gather(half, 12, {5, 4, 3}) | gather(half, 6, {2, 6});
    switch (bits(half, 1, 0) << 3 | bits(half, 15, 13)) {
    case 0b00'000: {
        const uint32_t offset = gather(half, 12, {5, 4, 9, 8, 7, 6, 2, 3});
        return offset != 0 ? with_result(ADDI, lower, SP, offset) : RESERVED;
    }
    case 0b00'010:
        return with_result(LW, lower, upper, word_offset);
    case 0b00'110:
        return store(lower, upper, word_offset);
    case 0b01'000:
        return with_result(ADDI, rd, rd, six_bits(half));
    case 0b01'001:
        return jump(RA, half);
    case 0b01'010:
        return with_result(ADDI, rd, ZERO, six_bits(half));
    case 0b01'011:
        return upper_or_stack_step(half, rd);
    case 0b01'100:
        return arithmetic(half, upper, lower);
    case 0b01'101:
        return jump(ZERO, half);
    case 0b01'110:
        return branch_on_zero(BEQ, upper, half);
    case 0b01'111:
        return branch_on_zero(BNE, upper, half);
    case 0b10'000:
        return shift(SLLI, rd, half);
    case 0b10'010: {
        const uint32_t offset = gather(half, 12, {5}) | gather(half, 6, {4, 3, 2, 7, 6});
        return rd != ZERO ? with_result(LW, rd, SP, offset) : RESERVED;
    }
    case 0b10'100:
        return jump_move_or_add(half, rd, rs2);
    case 0b10'110:
        return store(rs2, SP, gather(half, 12, {5, 4, 3, 2, 7, 6}));
    default:
        return RESERVED;
    }
}

} // namespace opgain::riscv
