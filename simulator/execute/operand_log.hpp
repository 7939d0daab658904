// Writes down the operands and results of one unit's instructions, for its energy.
#pragma once

#include "execute/instruction_set.hpp"

#include <array>
#include <string>
#include <vector>

namespace opgain {

// Its events are the instructions of region 0 that the unit sees, counted from 0.
struct Tap {
    std::vector<std::string> mnemonics;                 // the unit's own, all of one plug-in
    bool sees_others = false;                           // if its operands are not isolated
    bool keeps_state = false;                           // then none of its own is left out
    std::vector<std::pair<uint64_t, uint64_t>> windows; // in order, each with its first and its end
};

class OperandLog {
  public:
    static constexpr uint32_t OTHER = UINT32_MAX;
    static constexpr uint64_t OUTSIDE = UINT64_MAX;

    // opgain/backends/activity.py has the same layout.
    struct Row {
        uint64_t event = OUTSIDE;
        uint64_t loaded = 0;
        uint64_t stored = 0;
        uint32_t instruction = OTHER; // its place among the tap's mnemonics
        uint32_t cycles = 1;          // of its handshake, or one more than its extra latency
        std::array<uint32_t, OPGAIN_MAX_SOURCES> source{};
        std::array<uint32_t, OPGAIN_MAX_IMMEDIATES> immediate{};
        std::array<uint32_t, OPGAIN_MAX_RESULTS> result{};
        uint32_t carry_in = 0;
        uint32_t carry_out = 0;
    };

    explicit OperandLog(Tap tap) : tap(std::move(tap)) {}

    // Makes the extensions report here. They must outlive the run.
    void attach(std::span<Extension> extensions);
    // The one that they report to, if it wants the operands of all other instructions too.
    static OperandLog *seeing_all(std::span<const Extension> extensions)
    {
        OperandLog *log = extensions.empty() ? nullptr : extensions.front().log;
        return log != nullptr && log->tap.sees_others ? log : nullptr;
    }
    // To run ahead of an instruction that is no extension's.
    static Op watching_op(const InstructionSet &isa, const StaticInstruction &instruction);

    void set_open(bool open) { is_open = open; }
    // What has run so far turns out to lie outside region 0.
    void restart();
    // `hidden` are the plug-in's words before the instruction.
    void note(const StaticInstruction &instruction, const opgain_operands &before,
              const opgain_operands &after, const uint32_t *hidden);

    uint64_t events = 0;
    std::vector<Row> rows;
    std::vector<uint32_t> states; // for each row, the plug-in's hidden words before and after

  private:
    static void watch(const Op *op, Cpu &cpu);
    bool take_event();
    void note_other(uint32_t word);

    Tap tap;
    std::vector<uint32_t> places; // by an extension's index, as in Row::instruction
    std::array<opgain_field, OPGAIN_MAX_IMMEDIATES> fields{}; // that the unit is wired to
    std::array<uint32_t, OPGAIN_MAX_SOURCES> buses{};
    unsigned state_words = 0;
    size_t window = 0;
    bool is_open = true;
};

} // namespace opgain
