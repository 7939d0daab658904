// The genus-2 coprocessor: polynomial-basis units around one register file.
#include "../common/field.hpp"
#include "../scheduled/processor.hpp"

#include <algorithm>

namespace {

using namespace coprocessor;
using namespace coprocessor::scheduled;

class Squarer : public Unit {
  public:
    explicit Squarer(const Polynomial &modulus) : field(modulus) {}

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::sqr; }

    bool step(unsigned /*cycle*/) override
    {
        output = field.square(operands[0]);
        return false;
    }

    Field field;
};

class Multiplier : public Unit {
  public:
    Multiplier(const Polynomial &modulus, unsigned digit_bits) : field(modulus), digit(digit_bits)
    {
    }

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::mul; }

    bool step(unsigned cycle) override
    {
        const unsigned index = field.digit_count(digit) - 1 - cycle;
        field.digit_step(output, operands[0], operands[1], index, digit);
        return index > 0;
    }

    Field field;
    unsigned digit;
};

// Euclid's algorithm with one shift a cycle, which takes 2m cycles whatever the operand.
// r and s are the two remainders, moved up so that only their bits m need testing, and `lead` is
// the difference of their true degrees. `output` and `partner` are their cofactors.
class Inverter : public Unit {
  public:
    explicit Inverter(const Polynomial &polynomial)
        : modulus(polynomial), m(polynomial.length() - 1), used(m / 64 + 1)
    {
    }

  private:
    bool computes(Opcode wanted) const override { return wanted == Opcode::inv; }
    bool exceptional() const override { return operands[0].length() == 0; }

    void prepare() override
    {
        r = operands[0];
        s = modulus;
        output = Polynomial(1);
        partner = Polynomial();
        lead = 0;
    }

    bool step(unsigned cycle) override
    {
        if (!r.bit(m)) {
            r.shift_up(used);
            multiply_output_by_x();
            lead++;
        } else {
            subtract_and_shift();
        }
        return cycle + 1 < 2 * m;
    }

    void subtract_and_shift()
    {
        if (s.bit(m)) {
            s.add(r, used);
            partner.add(output, used);
        }
        s.shift_up(used);
        if (lead == 0) {
            std::swap_ranges(r.limbs.begin(), r.limbs.begin() + used, s.limbs.begin());
            std::swap_ranges(output.limbs.begin(), output.limbs.begin() + used,
                             partner.limbs.begin());
            multiply_output_by_x();
            lead = 1;
        } else {
            if (output.bit(0))
                output.add(modulus, used);
            output.shift_down(used);
            lead--;
        }
    }

    void multiply_output_by_x()
    {
        output.shift_up(used);
        if (output.bit(m))
            output.add(modulus, used);
    }

    Polynomial modulus;
    unsigned m;
    unsigned used; // limbs
    Polynomial r, s, partner;
    unsigned lead = 0;
};

Hardware build(const opgain::Parameters &parameters)
{
    const Polynomial modulus = modulus_of(parameters);
    const unsigned access = bounded(parameters, "access_cycles", 0, 16);
    Hardware hardware;
    hardware.degree = Field(modulus).degree();
    hardware.issue_ports = bounded(parameters, "issue_ports", 0, 16);
    hardware.write_ports = bounded(parameters, "write_ports", 0, 16);
    hardware.add<Multiplier>("multiplier", bounded(parameters, "multipliers", 1, 16), access,
                             modulus, bounded(parameters, "digit", 1, max_degree));
    hardware.add<Adder>("adder", 1, access);
    hardware.add<Squarer>("squarer", 1, access, modulus);
    hardware.add<Inverter>("inverter", 1, access, modulus);
    return hardware;
}

class Hecc : public Processor {
  public:
    explicit Hecc(const opgain::Parameters &parameters)
        : Processor(parameters, build(parameters), [](const Polynomial &a) { return a; })
    {
    }
};

} // namespace

OPGAIN_DEVICE(Hecc, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
