// The scheduled datapath on the bus, with the controller that walks the scalar's bits.
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_PROCESSOR_HPP
#define OPGAIN_COPROCESSORS_SCHEDULED_PROCESSOR_HPP

#include "../common/operation_log.hpp"
#include "tally.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace coprocessor::scheduled {

inline Polynomial modulus_of(const opgain::Parameters &parameters)
{
    if (!parameters.has("microcode"))
        refuse("it has no microcode, which is made for a curve; choose it with accel instead");
    return Polynomial::from_hex(parameters.text("modulus"));
}

class Processor : public Coprocessor {
  public:
    // Takes an element from the polynomial basis to the one that the units work in.
    using Representation = std::function<Polynomial(const Polynomial &)>;

    Processor(const opgain::Parameters &parameters, Hardware parts, const Representation &represent)
        : hardware(std::move(parts)), microcode(parameters.text("microcode"), hardware.names()),
          datapath(hardware, microcode.addresses), tally(hardware, microcode), log(parameters)
    {
        if (log.is_wanted())
            datapath.on_result = [this](const Hardware::Station &station) {
                const auto &[a, b, c] = station.unit->loaded();
                log.note(station.name, started_at, {station.unit->result(), a, b, c});
            };
        datapath.registers[1] = represent(Polynomial(1));
        for (const auto &[address, value] : microcode.constants) {
            require_in_field(value, "a constant");
            datapath.registers[address] = represent(value);
        }
    }

  protected:
    opgain::Reply load(const Access &access) override
    {
        if (access.offset == SCHEDULED_STATUS) {
            access.require_word();
            return {status(), idle_at()};
        }
        const Polynomial *output = operand(access, SCHEDULED_OUTPUTS, microcode.outputs);
        if (output == nullptr)
            no_register(access, "read");
        return {output->bytes(access.offset % SCHEDULED_STRIDE, access.size), idle_at()};
    }

    uint64_t store(const Access &access, uint32_t data) override
    {
        const uint64_t accepted = idle_at();
        if (access.offset == SCHEDULED_START) {
            access.require_word();
            started_at = access.cycle;
            work(access.cycle, run(data));
        } else if (access.within(SCHEDULED_SCALAR, SCHEDULED_MAX_SCALAR_BITS / 8)) {
            scalar.set_bytes(access.offset - SCHEDULED_SCALAR, access.size, data);
        } else if (Polynomial *input = operand(access, SCHEDULED_INPUTS, microcode.inputs)) {
            input->set_bytes(access.offset % SCHEDULED_STRIDE, access.size, data);
            require_in_field(*input, "an input");
        } else {
            no_register(access, "write");
        }
        return accepted;
    }

    opgain::Counters own_counters() const override { return tally.counters(datapath); }

  private:
    void require_in_field(const Polynomial &value, const char *what) const
    {
        if (value.length() > hardware.degree)
            refuse(what, " is wider than the field's ", hardware.degree, " bits");
    }

    Polynomial *operand(const Access &access, uint32_t base, const std::vector<unsigned> &addresses)
    {
        const auto length = static_cast<uint32_t>(addresses.size() * SCHEDULED_STRIDE);
        if (!access.within(base, length) ||
            access.offset % SCHEDULED_STRIDE >= 4 * divide_up(hardware.degree, 32))
            return nullptr;
        return &datapath.registers[addresses[(access.offset - base) / SCHEDULED_STRIDE]];
    }

    uint32_t status() const
    {
        uint32_t word = stopped_at;
        for (size_t i = 0; i < microcode.outputs.size(); i++)
            if (datapath.registers[microcode.outputs[i]].length() == 0)
                word |= uint32_t{SCHEDULED_OUTPUT_IS_ZERO} << i;
        return word;
    }

    // Returns the cycles that the run took.
    uint64_t run(uint32_t bits)
    {
        if (bits > SCHEDULED_MAX_SCALAR_BITS)
            refuse("a scalar has at most ", int{SCHEDULED_MAX_SCALAR_BITS}, " bits, not ", bits);
        uint64_t total = 0;
        stopped_at = 0;
        for (auto phase = microcode.phases.begin();
             phase != microcode.phases.end() && stopped_at == 0; ++phase) {
            datapath.reset();
            const uint64_t handed_over = phase->loops ? loop(*phase, bits) : once(*phase);
            const uint64_t cycles = std::max(handed_over, datapath.drain());
            tally.add_phase(*phase, cycles, datapath.spans);
            total += cycles;
            // Later passes may have tripped over what the first failure left behind.
            for (const Span &span : datapath.spans)
                if (span.exceptional)
                    stopped_at = std::max(stopped_at, span.bit + 1);
        }
        tally.add_run(stopped_at != 0);
        return total;
    }

    uint64_t once(const Phase &phase)
    {
        datapath.launch(phase.routines[0], 0, 0);
        return phase.routines[0].advance;
    }

    uint64_t loop(const Phase &phase, unsigned bits)
    {
        std::array<size_t, 2> choices = {0, 1};
        uint64_t origin = 0;
        for (unsigned bit = bits; bit-- > 0 && !datapath.met_exception();) {
            const Routine &routine = phase.routines[choices.at(scalar.bit(bit) ? 1 : 0)];
            datapath.launch(routine, origin, bit);
            origin += routine.advance;
            datapath.run_before(origin);
            choices = routine.successors;
        }
        return origin;
    }

    Hardware hardware;
    Microcode microcode;
    Datapath datapath;
    Tally tally;
    OperationLog log;
    uint64_t started_at = 0; // as for the counters, all of a run belongs to that cycle
    Polynomial scalar;
    uint32_t stopped_at = 0;
};

} // namespace coprocessor::scheduled

#endif
