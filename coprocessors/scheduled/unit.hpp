// A field unit. It works one cycle at a time, so a result that is taken early is unfinished.
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_UNIT_HPP
#define OPGAIN_COPROCESSORS_SCHEDULED_UNIT_HPP

#include "microcode.hpp"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace coprocessor::scheduled {

using Operands = std::array<Polynomial, 3>;

class Unit {
  public:
    Unit() = default;
    Unit(const Unit &) = delete;
    Unit &operator=(const Unit &) = delete;
    virtual ~Unit() = default;

    virtual bool computes(Opcode opcode) const = 0;
    // Whether the operands just loaded are ones for which there is no result.
    virtual bool exceptional() const { return false; }

    void load(const Instruction &instruction, const Operands &values)
    {
        opcode = instruction.opcode;
        squarings = instruction.squarings;
        operands = values;
        output = Polynomial();
        prepare();
    }

    // Works for at most this many cycles, and returns how many it used.
    unsigned run(unsigned cycles)
    {
        unsigned used = 0;
        for (bool unfinished = true; unfinished && used < cycles; used++)
            unfinished = step(used);
        return used;
    }

    const Polynomial &result() const { return output; }
    const Operands &loaded() const { return operands; }

  protected:
    virtual void prepare() {}
    // One cycle of work, counted from 0. False after the last.
    virtual bool step(unsigned cycle) = 0;

    Opcode opcode = Opcode::add;
    unsigned squarings = 0;
    Operands operands;
    Polynomial output;
};

class Adder : public Unit {
    bool computes(Opcode wanted) const override { return wanted == Opcode::add; }

    bool step(unsigned /*cycle*/) override
    {
        output = operands[0] ^ operands[1];
        return false;
    }
};

// What tells one scheduled device from another.
struct Hardware {
    struct Station {
        std::string name;
        std::unique_ptr<Unit> unit;
        unsigned overhead; // cycles of each operation in which the unit does no arithmetic
    };

    unsigned degree = 0;
    unsigned issue_ports = 0; // operations that may start in one cycle; 0 for any number
    unsigned write_ports = 0;
    std::vector<Station> stations;

    // The units KIND1 to KINDcount.
    template <class Model, class... Arguments>
    void add(const std::string &kind, unsigned count, unsigned overhead,
             const Arguments &...arguments)
    {
        for (unsigned number = 1; number <= count; number++)
            stations.push_back(
                {kind + std::to_string(number), std::make_unique<Model>(arguments...), overhead});
    }

    std::vector<std::string> names() const
    {
        std::vector<std::string> all;
        all.reserve(stations.size());
        for (const Station &station : stations)
            all.push_back(station.name);
        return all;
    }
};

} // namespace coprocessor::scheduled

#endif
