// Reads code without running it: what each instruction does, and what it costs on one machine.
#pragma once

#include "run/loaded_plugins.hpp"

#include <map>
#include <memory>

namespace opgain {

struct DecodedInstruction {
    StaticInstruction outline;
    std::vector<Action> actions;
    std::optional<Source> target;
    BranchSite site;
    double cycles = 0; // with no miss, and if it is a branch, not taken
    // The registers of an extension's instruction, which its actions do not tell.
    ResourceSet reads = 0;
    ResourceSet writes = 0;
};

using Span = std::pair<uint32_t, uint32_t>; // the first address, and the one after the last

class Decoder {
  public:
    Decoder(const Settings &settings, const std::vector<PluginFile> &files);

    // A span that starts where the one before it ends goes on in that one's context.
    std::vector<std::vector<DecodedInstruction>>
    decode(const std::string &content, uint32_t address, const std::vector<Span> &spans);
    // The cycles of one more pass through the instructions, with no miss and no branch taken.
    double time(const std::vector<StaticInstruction> &instructions) const;

    const Extension &extension(const std::string &mnemonic) const;
    const std::shared_ptr<const Plugins> plugins;
    const Machine machine;

  private:
    DecodedInstruction describe(const Translation &translation);
    double cycles_of(const StaticInstruction &instruction) const;

    const InstructionSet &isa;
    std::map<std::pair<uint32_t, Context>, double> known_cycles;
};

} // namespace opgain
