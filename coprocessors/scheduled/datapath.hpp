// Executes routines exactly as they are scheduled. There is no interlock: an operand that is read
// too soon has its old value. Only what hardware could not do at all is refused.
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_DATAPATH_HPP
#define OPGAIN_COPROCESSORS_SCHEDULED_DATAPATH_HPP

#include "unit.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

namespace coprocessor::scheduled {

// One execution of one formula program, from its first start to its last write.
struct Span {
    const std::string *program = nullptr;
    uint64_t first = std::numeric_limits<uint64_t>::max();
    uint64_t last = 0;
    unsigned rounds = 0; // the most multiplications that ran one after another
    uint64_t round_end = 0;
    bool exceptional = false;
    unsigned bit = 0;                  // of the scalar, in a loop
    std::vector<unsigned> unit_cycles; // by station
};

class Datapath {
  public:
    std::vector<Polynomial> registers;
    std::vector<Span> spans;
    std::array<uint64_t, opcode_names.size()> executed = {};
    std::vector<uint64_t> started;                            // by station
    std::function<void(const Hardware::Station &)> on_result; // if set

    Datapath(Hardware &parts, unsigned addresses)
        : registers(addresses), started(parts.stations.size()), hardware(parts),
          occupied(parts.stations.size())
    {
    }

    // Begins a phase, with the units empty, in cycle 0.
    void reset()
    {
        spans.clear();
        now = 0;
        issued = written = 0;
        exception = false;
    }

    void launch(const Routine &routine, uint64_t origin, unsigned bit)
    {
        for (const Instruction &instruction : routine.instructions) {
            const size_t span = spans.size() + instruction.part;
            events.push({origin + instruction.start, true, &instruction, span});
            events.push({origin + instruction.end, false, &instruction, span});
        }
        for (const std::string &program : routine.parts) {
            Span &span = spans.emplace_back();
            span.program = &program;
            span.bit = bit;
            span.unit_cycles.resize(occupied.size());
        }
    }

    void run_before(uint64_t cycle)
    {
        for (; !events.empty() && events.top().cycle < cycle; events.pop()) {
            const Event &event = events.top();
            if (event.cycle > now)
                issued = written = 0;
            now = event.cycle;
            if (event.starts)
                issue(*event.instruction, spans[event.span]);
            else
                write_back(*event.instruction, spans[event.span]);
        }
    }

    // Returns the cycle of the last write.
    uint64_t drain()
    {
        run_before(std::numeric_limits<uint64_t>::max());
        return now;
    }

    bool met_exception() const { return exception; }

  private:
    struct Event {
        uint64_t cycle;
        bool starts;
        const Instruction *instruction;
        size_t span;

        // The queue gives the greatest first. Within a cycle, writes come before reads.
        bool operator<(const Event &other) const
        {
            return std::tie(cycle, starts, span, instruction) >
                   std::tie(other.cycle, other.starts, other.span, other.instruction);
        }
    };

    void issue(const Instruction &instruction, Span &span)
    {
        const Hardware::Station &station = hardware.stations[instruction.unit];
        if (!station.unit->computes(instruction.opcode))
            refuse("the schedule gives ", station.name, " the operation ",
                   name_of(instruction.opcode));
        if (occupied[instruction.unit])
            refuse("the schedule starts ", station.name, " while it is busy, in cycle ", now);
        if (++issued > hardware.issue_ports && hardware.issue_ports != 0)
            refuse("the schedule starts more operations than there are ports in cycle ", now);
        occupied[instruction.unit] = true;
        const auto [a, b, c] = instruction.sources;
        station.unit->load(instruction, {registers[a], registers[b], registers[c]});
        if (station.unit->exceptional())
            exception = span.exceptional = true;

        executed.at(static_cast<size_t>(instruction.opcode))++;
        started[instruction.unit]++;
        span.first = std::min(span.first, now);
        if (station.unit->computes(Opcode::mul))
            count_round(span, now + instruction.end - instruction.start);
    }

    void count_round(Span &span, uint64_t end) const
    {
        const bool begins_round = now >= span.round_end;
        span.rounds += begins_round ? 1 : 0;
        span.round_end = begins_round ? end : std::min(span.round_end, end);
    }

    void write_back(const Instruction &instruction, Span &span)
    {
        const Hardware::Station &station = hardware.stations[instruction.unit];
        if (++written > hardware.write_ports && hardware.write_ports != 0)
            refuse("the schedule writes more results than there are ports in cycle ", now);
        const unsigned held = instruction.end - instruction.start;
        span.unit_cycles[instruction.unit] +=
            station.unit->run(held - std::min(held, station.overhead));
        span.last = now;
        registers[instruction.target] = station.unit->result();
        if (on_result)
            on_result(station);
        occupied[instruction.unit] = false;
    }

    Hardware &hardware;
    std::vector<bool> occupied;
    std::priority_queue<Event> events;
    uint64_t now = 0;
    unsigned issued = 0;
    unsigned written = 0;
    bool exception = false;
};

} // namespace coprocessor::scheduled

#endif
