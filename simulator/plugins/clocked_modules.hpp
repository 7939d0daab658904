// Instructions that are clocked Verilog. Unlike a meaning, such a module may remember what it has
// run, so each run has its own copies and calls them once for each execution, in program order.
#pragma once

#include <opgain/plugin.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace opgain {

// What opgain/plugins/verilog/clocked_instruction.hpp exports beside plugin.h's entry.
struct ClockedPlugin {
    void *(*create)(const opgain_parameter *parameters, size_t count) = nullptr;
    // Sets `failure`, or else the results and, in `extra_latency`, all of the handshake's cycles.
    void (*execute)(void *modules, unsigned instruction, opgain_operands *operands) = nullptr;
    void (*destroy)(void *modules) = nullptr;
    std::vector<std::pair<std::string, std::string>> parameters;
};

// Those of one run. Each plug-in's are made when they are first needed.
class ClockedModules {
  public:
    void *of(const ClockedPlugin &plugin);
    bool have_run() const { return !made.empty(); }

  private:
    std::vector<std::pair<const ClockedPlugin *, std::unique_ptr<void, void (*)(void *)>>> made;
};

} // namespace opgain
