#include "opgain/loaded_plugin.hh"

#include <algorithm>

#include "base/logging.hh"
#include "opgain/extension_inst.hh"
#include "sim/full_system.hh"

namespace gem5::opgain {
namespace {

// The library stays loaded until gem5 ends, as decoded instructions point into it.
const host::Plugin *load(const std::string &path)
{
    try {
        return new host::Plugin(path);
    } catch (const ::opgain::RunError &failure) {
        fatal("%s", failure.what());
    }
}

} // namespace

LoadedPlugin::LoadedPlugin(const Params &params) : SimObject(params), plugin(load(params.library))
{
    fatal_if(params.units.size() != params.op_classes.size(),
             "%s needs one of op_classes for each of units.", name());
    add_instructions();
}

void LoadedPlugin::add_instructions() const
{
    static unsigned state_in_use = 0;
    fatal_if(
        state_in_use + plugin->state_words > OPGAIN_MAX_TOTAL_STATE,
        "There is no room for the hidden state of %s: all plug-ins together may have %d words.",
        plugin->name, OPGAIN_MAX_TOTAL_STATE);
    fatal_if(!plugin->instructions.empty() && plugin->instruction_set != "arm",
             "The instructions of %s are encoded for %s, and not for ARM.", plugin->name,
             plugin->instruction_set);
    fatal_if(FullSystem && plugin->state_words != 0,
             "%s has hidden state, which works in syscall-emulation mode only.", plugin->name);

    const auto &units = params().units;
    const auto displacements = host::displacements_of(*plugin, params().library);
    auto displacement = displacements.begin();
    for (const opgain_instruction &instruction : plugin->instructions) {
        const auto unit = std::find(units.begin(), units.end(), instruction.unit);
        fatal_if(unit == units.end(), "%s needs the unit %s, which the machine lacks.",
                 instruction.mnemonic, instruction.unit);
        plugin_extensions().push_back({&instruction, plugin->name,
                                       params().op_classes[unit - units.begin()], state_in_use,
                                       *displacement++});
    }
    state_in_use += plugin->state_words;
}

void LoadedPlugin::attach_to(host::Bus &bus) const
{
    if (plugin->device == nullptr)
        return;
    std::vector<std::string> texts = params().parameters;
    std::vector<opgain_parameter> parameters;
    for (std::string &text : texts) {
        const size_t equals = text.find('=');
        fatal_if(equals == std::string::npos, "The parameter '%s' is not NAME=VALUE.", text);
        text[equals] = '\0';
        parameters.push_back({text.data(), text.data() + equals + 1});
    }
    bus.attach(*plugin->device, parameters);
}

} // namespace gem5::opgain
