// GF(2^m) in a polynomial basis. Operands must be reduced; results are.
#ifndef OPGAIN_COPROCESSORS_FIELD_HPP
#define OPGAIN_COPROCESSORS_FIELD_HPP

#include "polynomial.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace coprocessor {

class Field {
  public:
    explicit Field(const Polynomial &polynomial) : modulus(polynomial)
    {
        if (modulus.length() < 3 || !modulus.bit(0))
            throw std::invalid_argument(
                "a field polynomial needs a degree of at least 2 and a constant term");
        m = modulus.length() - 1;
        if (m > max_degree)
            throw std::invalid_argument("the field is too wide: its degree is " +
                                        std::to_string(m) + " and the limit " +
                                        std::to_string(max_degree));
        for (unsigned i = 0; i < m; i++)
            if (modulus.bit(i))
                low_terms.push_back(i);
    }

    unsigned degree() const { return m; }
    const Polynomial &polynomial() const { return modulus; }
    bool holds(const Polynomial &a) const { return a.length() <= m; }

    // Folds the high part down with x^m = the lower terms, until none is left.
    Polynomial reduce(Polynomial a) const
    {
        for (unsigned i = divide_up(a.length(), 64); i-- > m / 64;) {
            const unsigned first = std::max(m, 64 * i);
            while (const uint64_t high = a.limbs[i] >> first % 64) {
                a.limbs[i] ^= high << first % 64;
                for (const unsigned term : low_terms)
                    a.add_limb(high, first - m + term);
            }
        }
        return a;
    }

    Polynomial multiply(const Polynomial &a, const Polynomial &b) const
    {
        return reduce(a.times(b, divide_up(m, 64)));
    }
    Polynomial square(const Polynomial &a) const { return multiply(a, a); }

    // By the extended Euclidean algorithm. Zero, like anything else without an inverse, gives zero.
    Polynomial invert(const Polynomial &a) const
    {
        Polynomial u = a;
        Polynomial v = modulus;
        Polynomial g(1); // g a = u and h a = v throughout
        Polynomial h;
        while (u.length() > 1) {
            if (u.length() < v.length()) {
                std::swap(u, v);
                std::swap(g, h);
            }
            const unsigned shift = u.length() - v.length();
            u.add_shifted(v, shift);
            g.add_shifted(h, shift);
        }
        return u.length() == 1 ? reduce(g) : Polynomial();
    }

    // Cycles that a digit-serial multiplier needs.
    unsigned digit_count(unsigned digit_bits) const { return divide_up(m, digit_bits); }

    // One cycle of a most-significant-digit-first multiplier: sum = sum x^digit_bits + a[index] b,
    // one row of cells per bit. Digits digit_count - 1 down to 0 turn a zero sum into a b.
    void digit_step(Polynomial &sum, const Polynomial &a, const Polynomial &b, unsigned index,
                    unsigned digit_bits) const
    {
        const unsigned used = m / 64 + 1;
        for (unsigned i = std::min(m, (index + 1) * digit_bits); i-- > index * digit_bits;) {
            const uint64_t add_b = a.bit(i) ? ~uint64_t{0} : 0;
            const uint64_t add_modulus = sum.bit(m - 1) ? ~uint64_t{0} : 0;
            uint64_t carry = 0;
            for (unsigned j = 0; j < used; j++) {
                const uint64_t shifted = sum.limbs[j] << 1 | carry;
                carry = sum.limbs[j] >> 63;
                sum.limbs[j] = shifted ^ (b.limbs[j] & add_b) ^ (modulus.limbs[j] & add_modulus);
            }
        }
    }

  private:
    Polynomial modulus;
    unsigned m = 0;
    std::vector<unsigned> low_terms;
};

} // namespace coprocessor

#endif
