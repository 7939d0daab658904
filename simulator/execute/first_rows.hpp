// Lets a decoder start its search of a table near the right row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace opgain {

// For each value of `telling_bits(word)`, the first row whose mask and match allow it.
template <auto telling_bits, class Rows> constexpr auto first_rows(const Rows &rows)
{
    std::array<uint8_t, telling_bits(UINT32_MAX) + 1> first{};
    first.fill(rows.size());
    for (size_t row = rows.size(); row-- > 0;) {
        const unsigned mask = telling_bits(rows[row].mask);
        const unsigned match = telling_bits(rows[row].match);
        for (unsigned value = 0; value < first.size(); value++)
            if ((value & mask) == match)
                first[value] = row;
    }
    return first;
}

} // namespace opgain
