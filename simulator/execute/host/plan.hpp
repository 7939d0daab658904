// A block's actions, ready to be written as code for any host.
#pragma once

#include "execute/block.hpp"

namespace opgain {

struct PlannedInstruction {
    const StaticInstruction *instruction;
    std::span<const Op> ops;
    std::span<Action> actions;
    unsigned first_slot; // for a load
    uint8_t bit;         // in Cpu::passed, if it is conditional
    // The flags that may be read before they are set again.
    uint8_t live_before = ALL_FLAGS;
    uint8_t live_after = ALL_FLAGS;

    bool is_guarded() const { return !actions.empty() && actions.front().is_guard(); }
};

unsigned flags_read_by(const Action &action);

class Plan {
  public:
    // If something else than the program `watches_flags`, all are live at the end of a block.
    Plan(const InstructionSet &isa, bool watches_flags) : isa(isa), watches_flags(watches_flags) {}

    // Flags that nothing can read are left unset. The result holds until the next call.
    std::span<const PlannedInstruction> of(const Block &block);
    // Whether it ends with an instruction that is left to the interpreter, and so has no actions.
    bool is_partial() const { return partial; }
    uint8_t live_at_exit(bool taken) const { return exits[taken ? 1 : 0]; }

  private:
    uint8_t live_beyond(const Block &block, bool taken, unsigned unset, int patience);
    void drop_dead_flags();

    const InstructionSet &isa;
    bool watches_flags;
    std::array<uint8_t, 2> exits{};
    std::vector<Action> ahead;
    bool partial = false;
    std::vector<Action> actions;
    std::vector<size_t> ends;
    std::vector<PlannedInstruction> instructions;
};

} // namespace opgain
