// Polynomials over GF(2), wide enough for the product of two field elements.
#ifndef OPGAIN_COPROCESSORS_POLYNOMIAL_HPP
#define OPGAIN_COPROCESSORS_POLYNOMIAL_HPP

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace coprocessor {

constexpr unsigned max_degree = 639; // of a field

constexpr unsigned divide_up(unsigned a, unsigned b)
{
    return (a + b - 1) / b;
}

// Bit i is the coefficient of x^i. What a shift moves beyond `capacity` is lost.
struct Polynomial {
    static constexpr unsigned limb_count = 2 * (max_degree + 1) / 64;
    static constexpr unsigned capacity = 64 * limb_count;
    std::array<uint64_t, limb_count> limbs{};

    Polynomial() = default;
    explicit Polynomial(uint64_t low) { limbs[0] = low; }

    static Polynomial from_hex(const std::string &text)
    {
        const std::string digits = text.rfind("0x", 0) == 0 ? text.substr(2) : text;
        if (digits.empty() || digits.size() > capacity / 4 ||
            digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
            throw std::invalid_argument("'" + text + "' is not a polynomial in hexadecimal");
        Polynomial result;
        for (const char digit : digits)
            result = (result << 4) ^ Polynomial(std::stoul(std::string(1, digit), nullptr, 16));
        return result;
    }

    bool bit(unsigned i) const { return (limbs[i / 64] >> (i % 64) & 1) != 0; }
    void flip(unsigned i) { limbs[i / 64] ^= uint64_t{1} << (i % 64); }

    // The degree plus one, and 0 for the zero polynomial.
    unsigned length() const
    {
        for (unsigned i = limb_count; i-- > 0;)
            if (limbs[i] != 0)
                return 64 * i + 64 - static_cast<unsigned>(__builtin_clzll(limbs[i]));
        return 0;
    }

    // The little-endian view that a bus has: 1, 2 or 4 bytes at an aligned offset.
    uint32_t bytes(unsigned offset, unsigned size) const
    {
        return static_cast<uint32_t>(limbs.at(offset / 8) >> (offset % 8 * 8) & ones(8 * size));
    }

    void set_bytes(unsigned offset, unsigned size, uint32_t data)
    {
        const uint64_t change = (bytes(offset, size) ^ data) & ones(8 * size);
        limbs.at(offset / 8) ^= change << (offset % 8 * 8);
    }

    // The remainder modulo x^count.
    Polynomial low(unsigned count) const
    {
        Polynomial result;
        for (unsigned i = 0; i < limb_count && 64 * i < count; i++)
            result.limbs[i] = limbs[i] & ones(count - 64 * i);
        return result;
    }

    Polynomial &operator^=(const Polynomial &other)
    {
        for (unsigned i = 0; i < limb_count; i++)
            limbs[i] ^= other.limbs[i];
        return *this;
    }

    Polynomial operator^(Polynomial other) const { return other ^= *this; }

    Polynomial operator&(Polynomial other) const
    {
        for (unsigned i = 0; i < limb_count; i++)
            other.limbs[i] &= limbs[i];
        return other;
    }

    bool operator==(const Polynomial &other) const { return limbs == other.limbs; }
    bool operator!=(const Polynomial &other) const { return limbs != other.limbs; }

    // Adds other * x^shift.
    void add_shifted(const Polynomial &other, unsigned shift)
    {
        const unsigned whole = shift / 64;
        const unsigned part = shift % 64;
        for (unsigned i = 0; i + whole < limb_count; i++) {
            if (other.limbs[i] == 0)
                continue;
            limbs[i + whole] ^= other.limbs[i] << part;
            if (part != 0 && i + whole + 1 < limb_count)
                limbs[i + whole + 1] ^= other.limbs[i] >> (64 - part);
        }
    }

    Polynomial operator<<(unsigned shift) const
    {
        Polynomial result;
        result.add_shifted(*this, shift);
        return result;
    }

    Polynomial operator>>(unsigned shift) const
    {
        const unsigned whole = shift / 64;
        const unsigned part = shift % 64;
        Polynomial result;
        for (unsigned i = 0; i + whole < limb_count; i++) {
            result.limbs[i] = limbs[i + whole] >> part;
            if (part != 0 && i + whole + 1 < limb_count)
                result.limbs[i] |= limbs[i + whole + 1] << (64 - part);
        }
        return result;
    }

    // The carry-less product.
    Polynomial operator*(const Polynomial &other) const
    {
        const unsigned own_limbs = divide_up(length(), 64);
        const unsigned other_limbs = divide_up(other.length(), 64);
        Polynomial result;
        for (unsigned i = 0; i < own_limbs; i++)
            for (unsigned j = 0; j < other_limbs && i + j + 1 < limb_count; j++)
                for (uint64_t rest = limbs[i]; rest != 0; rest &= rest - 1) {
                    const auto shift = static_cast<unsigned>(__builtin_ctzll(rest));
                    result.limbs[i + j] ^= other.limbs[j] << shift;
                    result.limbs[i + j + 1] ^= other.limbs[j] >> 1 >> (63 - shift);
                }
        return result;
    }

  private:
    static uint64_t ones(unsigned count)
    {
        return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
    }
};

} // namespace coprocessor

#endif
