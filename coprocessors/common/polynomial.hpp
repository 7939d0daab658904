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

struct LimbProduct {
    uint64_t low = 0;
    uint64_t high = 0;
};

inline LimbProduct portable_product(uint64_t a, uint64_t b)
{
    LimbProduct product;
    for (; a != 0; a &= a - 1) {
        const auto shift = static_cast<unsigned>(__builtin_ctzll(a));
        product.low ^= b << shift;
        product.high ^= b >> 1 >> (63 - shift);
    }
    return product;
}

inline LimbProduct carry_less_product(uint64_t a, uint64_t b)
{
#ifdef __x86_64__
    // Asked on every call, for one load: the same file may run on another node of a cluster.
    if (__builtin_cpu_supports("pclmul") != 0) {
        using Pair [[gnu::vector_size(16)]] = uint64_t;
        Pair product{a, 0};
        __asm__ volatile("pclmulqdq $0, %1, %0" : "+x"(product) : "x"(Pair{b, 0}));
        return {product[0], product[1]};
    }
#endif
    return portable_product(a, b);
}

// Bit i is the coefficient of x^i. What a shift moves beyond `capacity` is lost. Where a
// function takes `used`, its operands must lie in so many limbs, and it spends no time on others.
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

    void add(const Polynomial &other, unsigned used)
    {
        for (unsigned i = 0; i < used; i++)
            limbs[i] ^= other.limbs[i];
    }

    Polynomial &operator^=(const Polynomial &other)
    {
        add(other, limb_count);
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

    // Adds limb * x^shift.
    void add_limb(uint64_t limb, unsigned shift)
    {
        const unsigned whole = shift / 64;
        if (whole < limb_count)
            limbs[whole] ^= limb << shift % 64;
        if (whole + 1 < limb_count)
            limbs[whole + 1] ^= limb >> 1 >> (63 - shift % 64);
    }

    // Adds other * x^shift.
    void add_shifted(const Polynomial &other, unsigned shift, unsigned used = limb_count)
    {
        for (unsigned i = 0; i < used; i++)
            if (other.limbs[i] != 0)
                add_limb(other.limbs[i], 64 * i + shift);
    }

    // Adds (other >> first).low(count).
    void add_part(const Polynomial &other, unsigned first, unsigned count)
    {
        for (unsigned i = 0, from = first / 64; 64 * i < count && from < limb_count; i++, from++) {
            const uint64_t above = from + 1 < limb_count ? other.limbs[from + 1] : 0;
            const uint64_t limb = other.limbs[from] >> first % 64 | above << 1 << (63 - first % 64);
            limbs[i] ^= limb & ones(count - 64 * i);
        }
    }

    // By one place. The result too must lie in `used` limbs.
    void shift_up(unsigned used)
    {
        for (unsigned i = used; --i > 0;)
            limbs[i] = limbs[i] << 1 | limbs[i - 1] >> 63;
        limbs[0] <<= 1;
    }

    void shift_down(unsigned used)
    {
        for (unsigned i = 0; i + 1 < used; i++)
            limbs[i] = limbs[i] >> 1 | limbs[i + 1] << 63;
        limbs[used - 1] >>= 1;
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
    Polynomial times(const Polynomial &other, unsigned used) const
    {
        Polynomial result;
        for (unsigned i = 0; i < used; i++)
            for (unsigned j = 0; j < used && i + j + 1 < limb_count; j++) {
                const LimbProduct product = carry_less_product(limbs[i], other.limbs[j]);
                result.limbs[i + j] ^= product.low;
                result.limbs[i + j + 1] ^= product.high;
            }
        return result;
    }

    Polynomial operator*(const Polynomial &other) const
    {
        const unsigned longer = length() > other.length() ? length() : other.length();
        return times(other, divide_up(longer, 64));
    }

  private:
    static uint64_t ones(unsigned count)
    {
        return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
    }
};

} // namespace coprocessor

#endif
