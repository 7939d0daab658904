// The hybrid-double processor: normal-basis units, each with its own path to the registers.
#include "../scheduled/processor.hpp"
#include "units.hpp"

#include <memory>

namespace {

using namespace coprocessor;
using namespace coprocessor::scheduled;

SharedBasis basis_of(const opgain::Parameters &parameters)
{
    const Field field(modulus_of(parameters));
    return std::make_shared<const NormalBasis>(field, bounded(parameters, "type", 2, 64),
                                               Polynomial::from_hex(parameters.text("beta")));
}

Hardware build(const opgain::Parameters &parameters, const SharedBasis &basis)
{
    const unsigned digit = bounded(parameters, "digit", 1, Ring::max_degree);
    const unsigned pipeline = bounded(parameters, "pipeline_cycles", 0, 16);
    Hardware hardware;
    hardware.degree = basis->degree();
    hardware.add<SingleMultiplier>("multiplier", bounded(parameters, "multipliers", 0, 16),
                                   pipeline, basis, digit);
    hardware.add<HybridMultiplier>("hybrid", bounded(parameters, "hybrids", 0, 16), pipeline, basis,
                                   digit);
    hardware.add<Adder>("adder", 1, 0);
    hardware.add<Rotator>("rotator", 1, 0, basis);
    hardware.add<Solver>("solver", 1, 0, basis);
    hardware.add<Tracer>("tracer", 1, 0, basis);
    hardware.add<Converter>("converter", 1, 0, basis);
    return hardware;
}

class Hybrid : public Processor {
  public:
    explicit Hybrid(const opgain::Parameters &parameters) : Hybrid(parameters, basis_of(parameters))
    {
    }

  private:
    Hybrid(const opgain::Parameters &parameters, const SharedBasis &basis)
        : Processor(parameters, build(parameters, basis),
                    [&](const Polynomial &a) { return basis->from_polynomial(a); })
    {
    }
};

} // namespace

OPGAIN_DEVICE(Hybrid, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
