// A static schedule, read from the text that opgain/schedule/microcode.py writes.
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_MICROCODE_HPP
#define OPGAIN_COPROCESSORS_SCHEDULED_MICROCODE_HPP

#include "../common/coprocessor.hpp"
#include "../common/polynomial.hpp"
#include "registers.h"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace coprocessor::scheduled {

// Addresses 0 and 1 read as the field's zero and one, and cannot be written.
constexpr unsigned first_register = 2;

enum class Opcode { add, sqr, mul, mul3, inv, solve, trace, normal, polynomial };

constexpr std::array<const char *, 9> opcode_names = {
    "add", "sqr", "mul", "mul3", "inv", "solve", "trace", "normal", "polynomial"};

inline const char *name_of(Opcode opcode)
{
    return opcode_names.at(static_cast<size_t>(opcode));
}

// Cycles count from the routine's beginning.
struct Instruction {
    unsigned start = 0; // the operands are read
    unsigned end = 0;   // whatever the unit then holds is written
    size_t unit = 0;
    Opcode opcode = Opcode::add;
    unsigned squarings = 0;
    unsigned target = 0;
    std::array<unsigned, 3> sources = {0, 0, 1};
    size_t part = 0;
};

struct Routine {
    unsigned advance = 0;                  // the cycle in which the next routine begins
    std::array<size_t, 2> successors = {}; // by the next bit of the scalar
    std::vector<std::string> parts;        // the names of its formula programs
    std::vector<Instruction> instructions;
};

// A loop begins with routine 0 or 1, as the first bit says. Any other phase has one routine.
struct Phase {
    std::string name;
    bool loops = false;
    std::vector<Routine> routines;
};

class Microcode {
  public:
    unsigned addresses = first_register;
    std::map<unsigned, Polynomial> constants; // in the polynomial basis
    std::vector<unsigned> inputs;
    std::vector<unsigned> outputs;
    std::vector<Phase> phases;

    Microcode(const std::string &text, const std::vector<std::string> &units)
    {
        std::istringstream lines(text);
        std::string line;
        if (!std::getline(lines, line) || line != "microcode 1")
            refuse("the microcode does not begin with `microcode 1`");
        for (unsigned number = 2; std::getline(lines, line); number++) {
            std::istringstream words(line);
            try {
                read_line(words, units);
            } catch (const std::invalid_argument &problem) {
                refuse("microcode line ", number, ": ", problem.what());
            }
        }
        for (const Phase &phase : phases)
            check(phase);
    }

  private:
    static constexpr unsigned max_registers = 1U << 16;
    static constexpr unsigned max_cycle = 1U << 30;

    static std::string word(std::istream &words)
    {
        std::string text;
        if (!(words >> text))
            refuse("it ends too soon");
        return text;
    }

    static unsigned number(std::istream &words, unsigned low, unsigned limit)
    {
        int64_t value = 0;
        if (!(words >> value) || value < low || value >= limit)
            refuse("expected a number from ", low, " to ", limit - 1);
        return static_cast<unsigned>(value);
    }

    template <class Names> static size_t one_of(std::istream &words, const Names &names)
    {
        const std::string name = word(words);
        const auto found = std::find(names.begin(), names.end(), name);
        if (found == names.end())
            refuse("the device has no ", name);
        return static_cast<size_t>(found - names.begin());
    }

    template <class Item> static Item &current(std::vector<Item> &items, const char *heading)
    {
        if (items.empty())
            refuse("it belongs after a line `", heading, "`");
        return items.back();
    }

    void read_line(std::istream &words, const std::vector<std::string> &units)
    {
        const std::string keyword = word(words);
        if (keyword == "registers") {
            addresses = std::max(addresses, first_register + number(words, 1, max_registers));
        } else if (keyword == "constant") {
            const unsigned address = number(words, first_register, addresses);
            constants[address] = Polynomial::from_hex(word(words));
        } else if (keyword == "input" || keyword == "output") {
            std::vector<unsigned> &operands = keyword == "input" ? inputs : outputs;
            if (operands.size() == SCHEDULED_MAX_OPERANDS)
                refuse("there are too many ", keyword, "s");
            operands.push_back(number(words, first_register, addresses));
        } else if (keyword == "once" || keyword == "loop") {
            phases.push_back({word(words), keyword == "loop", {}});
        } else if (keyword == "routine") {
            read_routine(words, current(phases, "loop"));
        } else if (keyword == "part") {
            current(current(phases, "loop").routines, "routine").parts.push_back(word(words));
        } else if (keyword == "op") {
            read_instruction(words, units, current(current(phases, "loop").routines, "routine"));
        } else {
            refuse("there is no keyword ", keyword);
        }
    }

    static void read_routine(std::istream &words, Phase &phase)
    {
        Routine &routine = phase.routines.emplace_back();
        routine.advance = number(words, 0, max_cycle);
        if (phase.loops)
            for (size_t &successor : routine.successors)
                successor = number(words, 0, max_cycle);
    }

    void read_instruction(std::istream &words, const std::vector<std::string> &units,
                          Routine &routine) const
    {
        current(routine.parts, "part");
        Instruction &added = routine.instructions.emplace_back();
        added.part = routine.parts.size() - 1;
        added.start = number(words, 0, max_cycle);
        added.end = number(words, added.start + 1, max_cycle + 1);
        added.unit = one_of(words, units);
        added.opcode = static_cast<Opcode>(one_of(words, opcode_names));
        added.squarings = number(words, 0, max_cycle);
        added.target = number(words, first_register, addresses);
        for (unsigned &source : added.sources)
            if (!(words >> std::ws).eof())
                source = number(words, 0, addresses);
    }

    static void check(const Phase &phase)
    {
        if (phase.routines.size() < (phase.loops ? 2U : 1U))
            refuse("the microcode's phase ", phase.name, " lacks a routine");
        for (const Routine &routine : phase.routines) {
            const size_t last = std::max(routine.successors[0], routine.successors[1]);
            if (routine.instructions.empty() || last >= phase.routines.size())
                refuse("a routine of the microcode's phase ", phase.name,
                       " is empty or names a successor that does not exist");
        }
    }
};

} // namespace coprocessor::scheduled

#endif
