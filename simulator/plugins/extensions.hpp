// The instructions that the loaded plug-ins add.
#pragma once

#include "plugins/clocked_modules.hpp"
#include "trace/instruction.hpp"

#include <opgain/host_plugin.h>

#include <span>
#include <string>
#include <vector>

namespace opgain {

// What a plug-in that opgain has built tells of its instructions, beyond plugin.h.
struct PluginTraits {
    // `plugin` was loaded from the file, and must stay so.
    PluginTraits(const host::Plugin &plugin, const std::string &path);

    const uint8_t *of_instructions = nullptr; // as opgain/plugins/glue.py writes them, if any
    ClockedPlugin clocked;
    std::vector<host::Displacement> displacements;
};

// Throws a RunError if two of them overlap, or if their hidden words are too many.
std::vector<Extension> list_extensions(std::span<const host::Plugin> plugins,
                                       std::span<const PluginTraits> traits);

// Registers are written as `register_prefix` and their number.
std::string operand_text(const StaticInstruction &instruction, char register_prefix,
                         uint8_t register_mask);

} // namespace opgain
