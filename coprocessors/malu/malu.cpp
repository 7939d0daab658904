// The superscalar coprocessor of Sakiyama et al. (CHES 2006).
//
// The model is lazy: an access first runs the groups that have started by its cycle. No later
// command could have joined those, since a command needs a cycle to reach the window.
#include "../common/field_registers.hpp"
#include "../common/operation_log.hpp"
#include "sequencer.hpp"
#include "stream.hpp"

#include <limits>

namespace coprocessor {
namespace {

constexpr uint64_t never = std::numeric_limits<uint64_t>::max();

unsigned highest_degree(const opgain::Parameters &parameters)
{
    const unsigned slice_bits = bounded(parameters, "width", 1, max_degree) + 1;
    return std::min(bounded_or(parameters, "chain", 1, max_degree, max_degree) * slice_bits - 1,
                    max_degree);
}

unsigned microcode_words(const opgain::Parameters &parameters)
{
    return parameters.flag("microcode") ? bounded_or(parameters, "microcode_words", 1,
                                                     MALU_MAX_MICROCODE, MALU_MAX_MICROCODE)
                                        : 0;
}

class Malu : public Coprocessor {
  public:
    explicit Malu(const opgain::Parameters &parameters)
        : units(bounded(parameters, "units", 1, 4)),
          digit(bounded(parameters, "digit", 1, max_degree + 1)),
          window_size(bounded(parameters, "window", 1, 1024)),
          degree_limit(highest_degree(parameters)),
          has_bracket(parameters.text("operation") != "AB+C"),
          has_memory(parameters.flag("memory")),
          sequencer(bounded(parameters, "queue", 1, 1024), microcode_words(parameters)),
          memory(has_memory ? bounded(parameters, "words", 4, MALU_MAX_WORDS)
                            : unsigned{MALU_MAX_WORDS}),
          log(parameters), unit_cycles(units)
    {
    }

    void finish(uint64_t cycle) override { run(never, cycle); }

  private:
    opgain::Reply load(const Access &access) override
    {
        if (access.offset == MALU_STATUS)
            return {status(access.cycle), access.cycle};
        if (access.offset == MALU_DATA && !has_memory)
            return read_result(access);
        if (access.offset == DEVICE_WAIT)
            return {0, drain(access.cycle)};
        const Polynomial &element = element_at(access, "read");
        const uint64_t ready = drain(access.cycle);
        return {setup.read_element(element, access), ready};
    }

    uint64_t store(const Access &access, uint32_t data) override
    {
        if (access.offset == DEVICE_COMMAND)
            return write_command(access, data);
        if (access.offset == MALU_DATA && !has_memory)
            return write_operand(access, data);
        const uint64_t ready = drain(access.cycle);
        if (access.offset == DEVICE_DEGREE) {
            setup.write_degree(access, data, degree_limit);
            memory.assign(memory.size(), Polynomial());
            memory[1] = Polynomial(1);
        } else if (access.within(DEVICE_POLYNOMIAL, DEVICE_ELEMENT_STRIDE)) {
            setup.write_polynomial(access, data);
        } else if (access.within(MALU_MICROCODE, 4 * MALU_MAX_MICROCODE)) {
            access.require_word();
            sequencer.write_microcode((access.offset - MALU_MICROCODE) / 4, data);
            check(Instruction(data));
        } else {
            Polynomial &element = element_at(access, "write");
            require_variable((access.offset - DEVICE_MEMORY) / DEVICE_ELEMENT_STRIDE);
            setup.write_element(element, access, data);
        }
        return ready;
    }

    Polynomial &element_at(const Access &access, const char *verb)
    {
        if (!has_memory || !access.within(DEVICE_MEMORY, MALU_MAX_WORDS * DEVICE_ELEMENT_STRIDE))
            no_register(access, verb);
        const uint32_t address = (access.offset - DEVICE_MEMORY) / DEVICE_ELEMENT_STRIDE;
        require_address(address);
        return memory[address];
    }

    void require_address(uint32_t address) const
    {
        if (address >= memory.size())
            refuse("there is no address ", address, ": the data memory has ", memory.size());
    }

    static void require_variable(uint32_t address)
    {
        if (address < MALU_FIRST_VARIABLE)
            refuse("address ", address, " is a constant and cannot be written");
    }

    void check(const Instruction &instruction) const
    {
        require_address(
            std::max({instruction.r, instruction.a, instruction.b, instruction.c, instruction.d}));
        require_variable(instruction.r);
        if (!has_bracket && instruction.d != 0)
            refuse("an instruction has an operand D, but these units compute only AB+C");
    }

    uint64_t write_command(const Access &access, uint32_t command)
    {
        access.require_word();
        setup.field();
        if (malu_opcode(command) == MALU_INSTRUCTION)
            check(Instruction(command));
        else if (malu_opcode(command) != MALU_CALL)
            refuse("there is no opcode ", malu_opcode(command), ", in the command ", hex(command));

        run(access.cycle, never);
        while (sequencer.blocked()) {
            if (!has_memory)
                refuse("the queue is full and cannot move until the host has used DATA");
            issue(next_start(never));
        }
        const uint64_t accepted = std::max(access.cycle, sequencer.room_at());
        run(accepted, never);
        sequencer.push(command, accepted);
        if (has_memory)
            fill_window();
        else
            next_streamed(accepted);
        return accepted;
    }

    uint32_t status(uint64_t cycle)
    {
        run(cycle, cycle);
        const bool full = sequencer.blocked() || sequencer.room_at() > cycle;
        const bool busy = !window.empty() || stream.wants_operands() || idle_at() > cycle;
        return (full ? MALU_FULL : 0) | (busy ? MALU_BUSY : 0);
    }

    // Finishes every command, for a host that waits from `cycle` on.
    uint64_t drain(uint64_t cycle)
    {
        if (stream.wants_operands() || (!has_memory && !sequencer.empty()))
            refuse("this access would wait for ever: an instruction needs the host to use DATA");
        run(never, cycle);
        return idle_at();
    }

    // With a data memory

    // Runs the groups that start by cycle `until`. The host waits for results from `awaited_at` on.
    void run(uint64_t until, uint64_t awaited_at)
    {
        for (uint64_t start = next_start(awaited_at); start != never && start <= until;
             start = next_start(awaited_at))
            issue(start);
    }

    // The host's own instructions issue as they come. Microcode waits for a full window, or for
    // the host to want a result, so that its groups do not depend on the speed of the host.
    uint64_t next_start(uint64_t awaited_at) const
    {
        if (window.empty())
            return never;
        if (!window.back().from_microcode)
            return std::max(idle_at(), window.front().visible_at);
        const uint64_t complete = window.size() == window_size ? 0 : awaited_at;
        return std::max({idle_at(), window.back().visible_at, complete});
    }

    void fill_window()
    {
        while (window.size() < window_size && !sequencer.empty())
            window.push_back(sequencer.fetch(last_start));
    }

    // The units read their own copies of the memory side by side, and write one after another.
    // The next group is fetched and decoded meanwhile.
    void issue(uint64_t start)
    {
        const std::vector<Instruction> group = take_group(window, units, start);
        std::vector<Operands> operands;
        operands.reserve(group.size());
        for (const Instruction &next : group)
            operands.push_back({memory[next.a], memory[next.b], memory[next.c], memory[next.d]});
        const std::vector<Polynomial> results = execute(operands, start, has_bracket ? 4 : 3);
        for (size_t unit = 0; unit < group.size(); unit++)
            memory[group[unit].r] = results[unit];
        last_start = start;
        fill_window();
    }

    std::vector<Polynomial> execute(const std::vector<Operands> &operands, uint64_t start,
                                    unsigned reads)
    {
        const Field &field = setup.field();
        const uint64_t steps = field.digit_count(digit);
        std::vector<Polynomial> sums(operands.size());
        for (size_t unit = 0; unit < operands.size(); unit++) {
            const Operands &in = operands[unit];
            sums[unit] = field.multiply(in.a, in.b ^ in.d) ^ in.c;
            unit_cycles[unit] += steps;
            if (log.is_wanted())
                log.note("malu" + std::to_string(unit), start,
                         {sums[unit], in.a, in.b, in.c, in.d, field.polynomial()});
        }

        work(start, reads + steps + operands.size());
        groups++;
        read_cycles += reads;
        execute_cycles += steps;
        instructions += operands.size();
        return sums;
    }

    // Without a data memory, one instruction runs at a time.

    void next_streamed(uint64_t cycle)
    {
        if (stream.wants_operands() || stream.has_result() || sequencer.empty())
            return;
        const WindowEntry entry = sequencer.fetch(cycle);
        stream.expect(entry.instruction, setup.element_words());
        last_start = entry.visible_at;
        start_streamed(cycle);
    }

    void start_streamed(uint64_t cycle)
    {
        if (!stream.wants_operands())
            stream.offer(execute({stream.operands()}, std::max(cycle, last_start), 0).front());
    }

    uint64_t write_operand(const Access &access, uint32_t word)
    {
        access.require_word();
        if (!stream.wants_operands())
            refuse("DATA was written, but no instruction waits for an operand");
        setup.require_reduced(stream.shift_in(word));
        start_streamed(access.cycle);
        return access.cycle;
    }

    opgain::Reply read_result(const Access &access)
    {
        access.require_word();
        if (!stream.has_result())
            refuse("DATA was read, but no instruction has all its operands");
        const opgain::Reply reply{stream.shift_out(), std::max(access.cycle, idle_at())};
        next_streamed(reply.ready);
        return reply;
    }

    opgain::Counters own_counters() const override
    {
        opgain::Counters counters{{"ops.instruction", instructions},
                                  {"groups", groups},
                                  {"cycles.read", read_cycles},
                                  {"cycles.execute", execute_cycles},
                                  {"cycles.write", instructions}};
        for (size_t unit = 0; unit < units; unit++)
            counters["unit.malu" + std::to_string(unit)] = unit_cycles[unit];
        return counters;
    }

    unsigned units;
    unsigned digit;
    unsigned window_size;
    unsigned degree_limit;
    bool has_bracket;
    bool has_memory;

    FieldRegisters setup;
    Sequencer sequencer;
    Window window;
    uint64_t last_start = 0; // of the latest group, which is when its window entries became free
    std::vector<Polynomial> memory;
    Stream stream;
    OperationLog log;

    std::vector<uint64_t> unit_cycles;
    uint64_t instructions = 0;
    uint64_t groups = 0;
    uint64_t read_cycles = 0;
    uint64_t execute_cycles = 0;
};

} // namespace
} // namespace coprocessor

OPGAIN_DEVICE(coprocessor::Malu, OPGAIN_DEVICE_NAME, OPGAIN_DEVICE_BASE)
