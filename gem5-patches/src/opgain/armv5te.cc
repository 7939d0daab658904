#include "opgain/armv5te.hh"

#include "base/bitfield.hh"

namespace gem5::opgain {
namespace {

bool is_unconditional(uint32_t word)
{
    return bits(word, 31, 28) == 0xf;
}

// A comparison that sets no flags means nothing, so other instructions use these encodings.
bool is_flagless_comparison(uint32_t word)
{
    return bits(word, 24, 23) == 2 && !bits(word, 20);
}

bool is_miscellaneous(uint32_t word)
{
    const uint32_t operation = bits(word, 22, 21);
    switch (bits(word, 7, 4)) {
    case 0: // MRS and MSR; user mode has no SPSR
        return !bits(word, 22) && !bits(word, 9);
    case 1: // BX and CLZ
        return operation == 1 || operation == 3;
    case 3: // BLX
        return operation == 1;
    case 5: // saturating additions
        return true;
    default: // halfword multiplies
        return bits(word, 7);
    }
}

bool is_multiply_or_extra_access(uint32_t word)
{
    if (bits(word, 6, 5) != 0)
        return bits(word, 24) || !bits(word, 21);
    return bits(word, 24) ? is_swap(word) : bits(word, 23, 22) != 1;
}

} // namespace

bool is_armv5te(uint32_t word)
{
    if (is_unconditional(word)) // PLD, and BLX to a label
        return (word & 0x0d70f000) == 0x0550f000 || bits(word, 27, 25) == 5;
    switch (bits(word, 27, 25)) {
    case 0:
        if (bits(word, 7) && bits(word, 4))
            return is_multiply_or_extra_access(word);
        return !is_flagless_comparison(word) || is_miscellaneous(word);
    case 1:
        return !is_flagless_comparison(word) || bits(word, 22, 21) == 1;
    case 2:
    case 5:
        return true;
    case 3:
        return !bits(word, 4);
    case 4: // the forms with ^ are not for user mode
        return !bits(word, 22);
    default:
        return false;
    }
}

bool is_swap(uint32_t word)
{
    const bool uses_pc =
        bits(word, 19, 16) == 15 || bits(word, 15, 12) == 15 || bits(word, 3, 0) == 15;
    return !is_unconditional(word) && (word & 0x0fb00ff0) == 0x01000090 && !uses_pc;
}

bool is_empty_status_write(uint32_t word)
{
    return !is_unconditional(word) && (word & 0x0fff0000) == 0x03200000;
}

} // namespace gem5::opgain
