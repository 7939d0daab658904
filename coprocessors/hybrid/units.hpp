// The units that work in a Gaussian normal basis.
#ifndef OPGAIN_COPROCESSORS_HYBRID_UNITS_HPP
#define OPGAIN_COPROCESSORS_HYBRID_UNITS_HPP

#include "../scheduled/unit.hpp"
#include "normal_basis.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace coprocessor::scheduled {

using SharedBasis = std::shared_ptr<const NormalBasis>;

class NormalUnit : public Unit {
  public:
    explicit NormalUnit(SharedBasis shared) : basis(std::move(shared)), m(basis->degree()) {}

  protected:
    SharedBasis basis;
    unsigned m;
};

// Parallel in, parallel out: adds `digit` rows of the product in each cycle.
class SingleMultiplier : public NormalUnit {
  public:
    SingleMultiplier(const SharedBasis &shared, unsigned digit_bits)
        : NormalUnit(shared), digit(digit_bits)
    {
    }

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::mul; }

    void prepare() override
    {
        a.assign(operands[0], m);
        b.assign(operands[1], m);
    }

    bool step(unsigned cycle) override
    {
        const unsigned end = std::min(m, (cycle + 1) * digit);
        for (unsigned row = cycle * digit; row < end; row++)
            for (unsigned first = 0; first < m; first += 64)
                output.limbs[first / 64] ^= a.window(row + first) & basis->row_sum(b, row, first);
        output = output.low(m);
        return end < m;
    }

    unsigned digit;
    Windows a, b;
};

// a b c. A serial-output multiplier gives one digit of a b in each cycle. In the next cycle a
// serial-input multiplier adds that digit's multiple of c, so both take one cycle more than one.
// For a single product, c is 1.
class HybridMultiplier : public NormalUnit {
  public:
    HybridMultiplier(const SharedBasis &shared, unsigned digit_bits)
        : NormalUnit(shared), digit(digit_bits), c_sums(size_t{m} * basis->limbs())
    {
    }

  private:
    bool computes(Opcode wanted) const override
    {
        return wanted == Opcode::mul || wanted == Opcode::mul3;
    }

    void prepare() override
    {
        a.assign(operands[0], m);
        b.assign(operands[1], m);
        c.assign(operands[2], m);
        for (unsigned limb = 0; limb < basis->limbs(); limb++)
            for (unsigned row = 0; row < m; row++)
                c_sums[limb * m + row] = basis->row_sum(c, row, 64 * limb);
        first_product = Polynomial();
        known_bits = 0;
    }

    bool step(unsigned cycle) override
    {
        if (cycle > 0)
            consume((cycle - 1) * digit);
        if (cycle * digit >= m)
            return false;
        produce(cycle * digit);
        return true;
    }

    // The model works 64 bits at a time, and so may know the next digits before they are due.
    void produce(unsigned position)
    {
        const unsigned end = std::min(m, position + digit);
        for (; known_bits < end; known_bits += 64)
            for (unsigned row = 0; row < m; row++)
                first_product.limbs[known_bits / 64] ^=
                    a.window(row + known_bits) & basis->row_sum(b, row, known_bits);
        middle = Ring(first_product.low(end) >> position << position, m);
    }

    // Only the rows that rotate the digit into a limb add anything to it.
    void consume(unsigned position)
    {
        const unsigned reach = std::min(m, digit + 63);
        for (unsigned limb = 0; limb < basis->limbs(); limb++) {
            unsigned row = (position + 64 * m - 64 * limb - 63) % m;
            for (unsigned i = 0; i < reach; i++, row = row + 1 < m ? row + 1 : 0)
                output.limbs[limb] ^= middle.window(row + 64 * limb) & c_sums[limb * m + row];
        }
        output = output.low(m);
    }

    unsigned digit;
    Windows a, b, c;
    std::vector<uint64_t> c_sums;
    Polynomial first_product;
    unsigned known_bits = 0;
    Ring middle; // the register between the two multipliers
};

// Any number of squarings is one rotation.
class Rotator : public NormalUnit {
  public:
    using NormalUnit::NormalUnit;

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::sqr; }

    bool step(unsigned /*cycle*/) override
    {
        const unsigned places = squarings % m;
        output = (operands[0] << places).low(m) ^ (operands[0] >> (m - places));
        return false;
    }
};

// A root z of z^2 + z = a, if a has trace 0: z[0] = 0 and z[i] = z[i - 1] + a[i], one sum a cycle.
class Solver : public NormalUnit {
  public:
    using NormalUnit::NormalUnit;

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::solve; }

    void prepare() override { output = Polynomial(operands[0].limbs[0] & 2); }

    bool step(unsigned cycle) override
    {
        const unsigned i = cycle + 2;
        if (output.bit(i - 1) != operands[0].bit(i))
            output.flip(i);
        return i + 1 < m;
    }
};

// The trace is the parity, and the field's 1 has every bit set.
class Tracer : public NormalUnit {
  public:
    using NormalUnit::NormalUnit;

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::trace; }

    bool step(unsigned /*cycle*/) override
    {
        bool parity = false;
        for (unsigned i = 0; i < m; i++)
            parity = parity != operands[0].bit(i);
        if (parity)
            output = basis->from_polynomial(Polynomial(1));
        return false;
    }
};

// Changes the basis by one row of a matrix in each cycle.
class Converter : public NormalUnit {
  public:
    using NormalUnit::NormalUnit;

  private:
    bool computes(Opcode wanted) const override
    {
        return wanted == Opcode::normal || wanted == Opcode::polynomial;
    }

    bool step(unsigned cycle) override
    {
        if (operands[0].bit(cycle))
            output ^= opcode == Opcode::normal ? basis->in_normal_basis(cycle)
                                               : basis->in_polynomial_basis(cycle);
        return cycle + 1 < m;
    }
};

} // namespace coprocessor::scheduled

#endif
