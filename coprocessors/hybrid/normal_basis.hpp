// A Gaussian normal basis of even type. Bit i of an element is the coefficient of beta^(2^i).
//
// With rot(a, s) the word whose bit i is bit i + s of a, counted round the ends,
//     a b = the sum over the rows i of  rot(a, i) AND (the sum of rot(b, s) for s in row i).
#ifndef OPGAIN_COPROCESSORS_HYBRID_NORMAL_BASIS_HPP
#define OPGAIN_COPROCESSORS_HYBRID_NORMAL_BASIS_HPP

#include "../common/coprocessor.hpp"
#include "../common/field.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace coprocessor {

// An element written out twice, so that any 64 bits of any rotation are one funnel shift away.
class Ring {
  public:
    static constexpr unsigned max_degree = 571;

    Ring() = default;
    Ring(const Polynomial &a, unsigned m) : twice(a ^ (a << m)) {}

    // Bits `first` and up. Those from 2m on are zero.
    uint64_t window(unsigned first) const
    {
        const unsigned limb = first / 64;
        const unsigned shift = first % 64;
        return twice.limbs[limb] >> shift | twice.limbs[limb + 1] << 1 << (63 - shift);
    }

  private:
    Polynomial twice;
};

// A ring with every window worked out, for an operand whose windows are each needed many times.
class Windows {
  public:
    void assign(const Polynomial &a, unsigned m)
    {
        const Ring ring(a, m);
        windows.resize(m + (m - 1) / 64 * 64);
        for (unsigned first = 0; first < windows.size(); first++)
            windows[first] = ring.window(first);
    }

    uint64_t window(unsigned first) const { return windows[first]; }

  private:
    std::vector<uint64_t> windows;
};

class NormalBasis {
  public:
    // `beta` is the Gauss period of this type, in the polynomial basis of `field`.
    NormalBasis(const Field &field, unsigned type, const Polynomial &beta) : m(field.degree())
    {
        if (m > Ring::max_degree || m % 2 == 0 || type % 2 != 0 || !field.holds(beta))
            refuse("a normal basis needs an even type and an odd degree up to ", Ring::max_degree);
        build_rows(type);
        for (Polynomial power = beta; conjugates.size() < m; power = field.square(power))
            conjugates.push_back(power);
        invert_conjugates();
        // beta times each of its conjugates must come out the same in both bases.
        for (unsigned i = 0; i < m; i++) {
            Polynomial expected;
            for (const unsigned shift : rows[i])
                expected ^= conjugates[shift];
            if (field.multiply(beta, conjugates[i]) != expected)
                refuse("beta is not a Gauss period of type ", type);
        }
    }

    unsigned degree() const { return m; }
    unsigned limbs() const { return divide_up(m, 64); }

    // 64 bits, from bit `first`, of the sum of b's rotations in one row.
    uint64_t row_sum(const Windows &b, unsigned row, unsigned first) const
    {
        uint64_t sum = 0;
        for (const unsigned shift : rows[row])
            sum ^= b.window(shift + first);
        return sum;
    }

    // One row of either conversion matrix: what bit i stands for in the other basis.
    const Polynomial &in_polynomial_basis(unsigned i) const { return conjugates[i]; }
    const Polynomial &in_normal_basis(unsigned i) const { return powers_of_x[i]; }

    Polynomial from_polynomial(const Polynomial &a) const
    {
        Polynomial sum;
        for (unsigned i = 0; i < m; i++)
            if (a.bit(i))
                sum ^= powers_of_x[i];
        return sum;
    }

  private:
    // Modulo p = type m + 1, coset[k] = i for every k whose type-th power is that of 2^i.
    void build_rows(unsigned type)
    {
        const unsigned p = type * m + 1;
        const auto raised = [&](unsigned k) {
            unsigned power = 1;
            for (unsigned i = 0; i < type; i++)
                power = power * k % p;
            return power;
        };
        std::vector<unsigned> coset(p, m);
        for (unsigned i = 0, power = 1; i < m; i++, power = 2 * power % p)
            coset[raised(power)] = i;
        rows.resize(m);
        for (unsigned k = 1; k + 1 < p; k++) {
            const unsigned row = coset[raised(k + 1)];
            const unsigned shift = coset[raised(p - k)];
            if (row == m || shift == m)
                refuse("GF(2^", m, ") has no Gaussian normal basis of type ", type);
            const auto twin = std::find(rows[row].begin(), rows[row].end(), shift);
            if (twin == rows[row].end())
                rows[row].push_back(shift);
            else
                rows[row].erase(twin);
        }
    }

    // By Gauss-Jordan elimination.
    void invert_conjugates()
    {
        std::vector<Polynomial> left = conjugates;
        for (unsigned i = 0; i < m; i++)
            powers_of_x.push_back(Polynomial(1) << i);
        for (unsigned column = 0; column < m; column++) {
            unsigned pivot = column;
            while (pivot < m && !left[pivot].bit(column))
                pivot++;
            if (pivot == m)
                refuse("the conjugates of beta are not a basis");
            std::swap(left[pivot], left[column]);
            std::swap(powers_of_x[pivot], powers_of_x[column]);
            for (unsigned i = 0; i < m; i++)
                if (i != column && left[i].bit(column)) {
                    left[i] ^= left[column];
                    powers_of_x[i] ^= powers_of_x[column];
                }
        }
    }

    unsigned m;
    std::vector<std::vector<unsigned>> rows;
    std::vector<Polynomial> conjugates;
    std::vector<Polynomial> powers_of_x;
};

} // namespace coprocessor

#endif
