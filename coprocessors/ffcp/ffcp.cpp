// The finite-field coprocessor of Ernst et al. (CHES 2002), in its basic and its extended form.
#include "../common/field_registers.hpp"
#include "registers.h"
#include "segments.hpp"

#include <array>

namespace coprocessor {
namespace {

constexpr unsigned max_registers = 256;
// The extended form reads its register file in one cycle and writes it in another.
constexpr unsigned register_file_cycles = 2;

struct Command {
    uint32_t opcode;
    uint32_t destination;
    uint32_t first;
    uint32_t second;
};

struct Tally {
    const char *operation;
    const char *unit;
    uint64_t count = 0;
    uint64_t unit_cycles = 0;
    uint64_t cycles = 0;
};

class Ffcp : public Coprocessor {
  public:
    explicit Ffcp(const opgain::Parameters &parameters)
        : segments(bounded(parameters, "segments", 2, 64)),
          fixed_width(bounded_or(parameters, "width", 1, divide_up(max_degree, 2), 0)),
          extended(parameters.flag("extended")), multiplier(segments),
          registers(extended ? bounded_or(parameters, "registers", 4, max_registers, 16) : 2)
    {
    }

  private:
    opgain::Reply load(const Access &access) override
    {
        if (access.offset == DEVICE_WAIT)
            return {0, idle_at()};
        return {setup.read_element(element_at(access, "read"), access), idle_at()};
    }

    // Every write waits for the running command, so the host is at most one command ahead.
    uint64_t store(const Access &access, uint32_t data) override
    {
        const uint64_t accepted = idle_at();
        if (access.offset == DEVICE_COMMAND) {
            execute(decode(access, data), access.cycle);
        } else if (access.offset == DEVICE_DEGREE) {
            const unsigned limit = fixed_width != 0 ? segments * fixed_width : max_degree;
            setup.write_degree(access, data, limit);
            registers.assign(registers.size(), Polynomial());
        } else if (access.within(DEVICE_POLYNOMIAL, DEVICE_ELEMENT_STRIDE)) {
            setup.write_polynomial(access, data);
        } else {
            setup.write_element(element_at(access, "write"), access, data);
        }
        return accepted;
    }

    Polynomial &element_at(const Access &access, const char *verb)
    {
        const uint32_t start = extended ? uint32_t{DEVICE_MEMORY} : uint32_t{FFCP_A};
        if (!access.within(start, (extended ? max_registers : 2) * DEVICE_ELEMENT_STRIDE))
            no_register(access, verb);
        return numbered((access.offset - start) / DEVICE_ELEMENT_STRIDE);
    }

    Polynomial &numbered(uint32_t number)
    {
        if (number >= registers.size())
            refuse("there is no register ", number, ": the register file has ", registers.size());
        return registers[number];
    }

    Command decode(const Access &access, uint32_t data) const
    {
        if (!extended)
            return {data, 0, 0, 1};
        if (access.size == 1)
            refuse("a command of the extended form has two bytes or four");
        const unsigned bits = 2 * access.size;
        const uint32_t mask = (1U << bits) - 1;
        return {data >> (3 * bits), data >> (2 * bits) & mask, data >> bits & mask, data & mask};
    }

    void execute(const Command &command, uint64_t cycle)
    {
        if (command.opcode < FFCP_MULTIPLY || command.opcode > FFCP_COPY)
            refuse("there is no opcode ", command.opcode);
        const SegmentMultiplier::Product result =
            compute(command.opcode, numbered(command.first), numbered(command.second));
        numbered(command.destination) = result.value;

        const unsigned cycles = result.cycles + (extended ? register_file_cycles : 0);
        work(cycle, cycles);
        Tally &tally = tallies.at(command.opcode - FFCP_MULTIPLY);
        tally.count++;
        tally.unit_cycles += result.cycles;
        tally.cycles += cycles;
    }

    SegmentMultiplier::Product compute(uint32_t opcode, const Polynomial &a,
                                       const Polynomial &b) const
    {
        const Field &field = setup.field();
        switch (opcode) {
        case FFCP_MULTIPLY:
            return multiplier.multiply(
                field, fixed_width != 0 ? fixed_width : divide_up(field.degree(), segments), a, b);
        case FFCP_ADD:
            return {a ^ b, 1};
        case FFCP_SQUARE:
            return {field.square(a), 1};
        default:
            return {a, 1};
        }
    }

    opgain::Counters own_counters() const override
    {
        opgain::Counters counters;
        for (const Tally &tally : tallies) {
            counters[std::string("ops.") + tally.operation] = tally.count;
            counters[std::string("cycles.") + tally.operation] = tally.cycles;
            counters[std::string("unit.") + tally.unit] += tally.unit_cycles;
        }
        return counters;
    }

    unsigned segments;
    unsigned fixed_width; // 0 where it follows from the field
    bool extended;
    SegmentMultiplier multiplier;
    FieldRegisters setup;
    std::vector<Polynomial> registers; // A and B, or the register file
    // By opcode. A copy passes through the adder.
    std::array<Tally, 4> tallies{
        {{"mul", "multiplier"}, {"add", "adder"}, {"sqr", "squarer"}, {"copy", "adder"}}};
};

} // namespace
} // namespace coprocessor

OPGAIN_DEVICE(coprocessor::Ffcp, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
