// Ops that every instruction set needs.
#include "execute/cpu.hpp"

namespace opgain {
namespace {

void set_constant(const Op *op, Cpu &cpu)
{
    cpu.r[op->rd] = op->immediate;
    run_next(op, cpu);
}

void end(const Op * /*op*/, Cpu & /*cpu*/) {}

} // namespace

Op constant_op(uint8_t reg, uint32_t value)
{
    return {set_constant, value, reg};
}
Op idle_op()
{
    return {run_next};
}
Op end_op()
{
    return {end};
}

} // namespace opgain
