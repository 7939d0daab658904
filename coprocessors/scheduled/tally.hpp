// The counters of a scheduled device. All exist from the start, so that none is ever absent.
#ifndef OPGAIN_COPROCESSORS_SCHEDULED_TALLY_HPP
#define OPGAIN_COPROCESSORS_SCHEDULED_TALLY_HPP

#include "datapath.hpp"

#include <string>
#include <vector>

namespace coprocessor::scheduled {

class Tally {
  public:
    Tally(const Hardware &parts, const Microcode &microcode) : hardware(parts)
    {
        totals = {{"runs", 0}, {"exceptions", 0}};
        for (const Hardware::Station &station : hardware.stations)
            totals["unit." + station.name] = 0;
        for (const Phase &phase : microcode.phases) {
            totals["phase." + phase.name] = 0;
            if (phase.loops)
                declare_spans(phase);
        }
    }

    void add_run(bool stopped)
    {
        totals["runs"]++;
        totals["exceptions"] += stopped ? 1 : 0;
    }

    void add_phase(const Phase &phase, uint64_t cycles, const std::vector<Span> &spans)
    {
        totals["phase." + phase.name] += cycles;
        const Span *previous = nullptr;
        for (const Span &span : spans) {
            for (size_t unit = 0; unit < span.unit_cycles.size(); unit++)
                totals["unit." + hardware.stations[unit].name] += span.unit_cycles[unit];
            if (phase.loops)
                add_span(span, previous);
            previous = &span;
        }
    }

    opgain::Counters counters(const Datapath &datapath) const
    {
        opgain::Counters all = totals;
        for (size_t unit = 0; unit < hardware.stations.size(); unit++)
            all["started." + hardware.stations[unit].name] = datapath.started[unit];
        for (size_t opcode = 0; opcode < opcode_names.size(); opcode++)
            for (const Hardware::Station &station : hardware.stations)
                if (station.unit->computes(static_cast<Opcode>(opcode)))
                    all[std::string("ops.") + opcode_names.at(opcode)] =
                        datapath.executed.at(opcode);
        return all;
    }

  private:
    // A program's time depends on what it follows, so each pair is counted apart.
    static std::string prefix(const std::string &program, const std::string *previous)
    {
        return "span." + program + (previous != nullptr ? "_after_" + *previous : "_first") + ".";
    }

    void declare_spans(const Phase &phase)
    {
        for (size_t first = 0; first < 2; first++)
            declare(prefix(phase.routines[first].parts.front(), nullptr));
        for (const Routine &routine : phase.routines) {
            for (size_t part = 1; part < routine.parts.size(); part++)
                declare(prefix(routine.parts[part], &routine.parts[part - 1]));
            for (const size_t next : routine.successors)
                declare(prefix(phase.routines[next].parts.front(), &routine.parts.back()));
        }
    }

    void declare(const std::string &name)
    {
        for (const char *figure : {"count", "cycles", "overlap", "rounds"})
            totals[name + figure] = 0;
        for (const Hardware::Station &station : hardware.stations)
            if (station.unit->computes(Opcode::mul))
                totals[name + station.name] = 0;
    }

    void add_span(const Span &span, const Span *previous)
    {
        const std::string name =
            prefix(*span.program, previous != nullptr ? previous->program : nullptr);
        totals[name + "count"]++;
        totals[name + "cycles"] += span.last - std::min(span.first, span.last);
        totals[name + "rounds"] += span.rounds;
        if (previous != nullptr && previous->last > span.first)
            totals[name + "overlap"] += previous->last - span.first;
        for (size_t unit = 0; unit < span.unit_cycles.size(); unit++)
            if (hardware.stations[unit].unit->computes(Opcode::mul))
                totals[name + hardware.stations[unit].name] += span.unit_cycles[unit];
    }

    const Hardware &hardware;
    opgain::Counters totals;
};

} // namespace coprocessor::scheduled

#endif
