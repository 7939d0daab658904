// Whether the condition of a plain computation changes the time on this core. A failed one may
// wait for less, or hide behind an access, so it is timed among its neighbours, both ways.
#pragma once

#include "execute/instruction_set.hpp"
#include "leaks/event.hpp"
#include "trace/path.hpp"

#include <deque>
#include <map>
#include <optional>

namespace opgain::leaks {

class Conditions {
  public:
    // An instruction whose condition held in one of two runs.
    struct Difference {
        SiteId site;
        uint32_t address;
        bool held_in_first;
    };
    // How far apart the differences that are timed together may lie, in bytes.
    static constexpr uint32_t REACH = 256;

    void start(const InstructionSet &set, const Machine &shape);
    // Keeps the instructions around a step, for those of its sites that have none yet.
    void remember(const Trace &trace, size_t step, std::span<const SiteId> sites);
    // The differences lie in straight-line code, where one may make up for another. Returns the
    // site to blame, if the two runs' times differ.
    std::optional<SiteId> culprit(std::span<const Difference> differences) const;

  private:
    struct Instance {
        StaticInstruction instruction;
        Events events;
    };
    struct Window {
        std::vector<Instance> instances;
        size_t start = 0; // of the step that it was kept for
    };
    // The plug-ins are unloaded after each run.
    struct ExtensionCopy {
        Extension extension;
        opgain_instruction definition;
        std::string unit;
    };

    void append(const Path &path, Window &window);
    const Extension *copy_of(const Extension &extension);
    // The first `turned` differences go as in the second run, and the rest as in the first.
    uint64_t time(std::span<const Difference> differences, size_t turned) const;

    const InstructionSet *isa = nullptr;
    std::shared_ptr<const Machine> machine;
    std::deque<Window> windows;
    std::map<SiteId, const Window *> window_of;
    std::map<unsigned, ExtensionCopy> extensions;
};

} // namespace opgain::leaks
