// Notes the address of each access and the operands of each division, for the search for leaks.
#pragma once

#include "execute/state.hpp"

#include <deque>

namespace opgain {

class OperandNotes {
  public:
    // As large as a Step, so that host code finds it at a fixed distance from the running one.
    struct Note {
        uint32_t address, dividend, divisor;
    };
    static_assert(sizeof(Note) == sizeof(Step));
    // A row for each place in a block, and a spare. The padding spreads them over the host's cache.
    static constexpr size_t ROWS = MAX_BLOCK_INSTRUCTIONS + 1;
    static constexpr size_t ROW = TRACE_STEPS + 16;

    // If it `samples`, the interpreter also sums up the values that instructions work on.
    OperandNotes(const InstructionSet &isa, bool samples);

    void attach(const ExecutionState &state) { step = &state.step_count; }
    // Of the instruction at that place, by the steps of the trace. An instruction that runs again
    // after a miss or a hand-back only writes the same note again.
    Note *row(size_t place) const { return notes->data() + place * ROW; }
    // To run ahead of the instruction.
    std::vector<Op> ops_for(const StaticInstruction &instruction, unsigned place);

    void begin_sample();
    void end_sample(const Cpu &cpu);
    uint64_t sample = 0;

  private:
    struct Probe {
        OperandNotes *owner;
        Note *row;
        Source a{}, b{};
        std::vector<Action> before{}; // those that make a or b
        const StaticInstruction instruction;
        // These are sets of registers.
        uint64_t used = 0;
        uint64_t saved = 0; // on the stack
        uint64_t made = 0;
        uint64_t restored = 0; // from the stack
    };

    static Op op_of(Handler handler, const Probe &probe);
    static const Probe &probe_of(const Op *op);
    static void note_address(const Op *op, Cpu &cpu);
    static void note_computed_address(const Op *op, Cpu &cpu);
    static void note_memory_operand(const Op *op, Cpu &cpu);
    static void note_division(const Op *op, Cpu &cpu);
    static void note_values(const Op *op, Cpu &cpu);
    Handler prepare_note(Probe &probe) const;
    void prepare_sample(Probe &probe) const;
    void add_to_sample(const Cpu &cpu, uint64_t registers);

    const InstructionSet &isa;
    uint8_t field_mask;
    bool samples;
    std::unique_ptr<std::array<Note, ROWS * ROW>> notes;
    const size_t *step = nullptr;
    std::deque<Probe> probes;
    std::vector<Action> actions; // of the instruction at hand
    bool is_sampling = false;
    bool ran_extension = false;
    uint64_t fresh = 0; // registers whose values were made while sampling
};

inline bool has_address(const Action &action)
{
    return action.is_access() || action.verb == Verb::Preload;
}

inline bool is_division(const Action &action)
{
    return action.verb == Verb::Divide || action.verb == Verb::Remainder;
}

} // namespace opgain
