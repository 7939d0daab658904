// The plug-ins of a run, and the machine that has their units.
#pragma once

#include "isa/instruction_sets.hpp"
#include "plugins/extensions.hpp"
#include "run/simulation.hpp"

namespace opgain {

struct Plugins {
    std::vector<host::Plugin> libraries;
    std::vector<PluginTraits> traits;
    std::vector<Extension> extensions;
    std::vector<std::string> units;
    bool have_device = false;

    explicit Plugins(const std::vector<PluginFile> &files)
    {
        for (const PluginFile &file : files) {
            have_device |= libraries.emplace_back(file.path).device != nullptr;
            traits.emplace_back(libraries.back(), file.path)
                .clocked.parameters.assign(file.parameters.begin(), file.parameters.end());
        }
        extensions = list_extensions(libraries, traits);
        for (const Extension &extension : extensions)
            units.emplace_back(extension.definition->unit);
    }

    void require_encoded_for(const InstructionSet &isa) const
    {
        for (const host::Plugin &plugin : libraries) {
            if (!plugin.instructions.empty() &&
                plugin.instruction_set != std::string_view(isa.conventions.family))
                throw RunError("The plug-in " + plugin.name +
                               " is encoded for another instruction set than the core's.");
        }
    }
};

inline Machine machine_with(const Plugins &plugins, const Settings &settings)
{
    const Conventions &isa = instruction_set(isa_of(settings)).conventions;
    std::vector<std::string> units = isa.units;
    units.insert(units.end(), plugins.units.begin(), plugins.units.end());
    return read_machine(settings, units, isa.alignment);
}

} // namespace opgain
