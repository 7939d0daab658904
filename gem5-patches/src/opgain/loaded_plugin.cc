#include "opgain/loaded_plugin.hh"

#include <dlfcn.h>

#include <algorithm>

#include "base/logging.hh"
#include "opgain/extension_inst.hh"
#include "sim/full_system.hh"

namespace gem5::opgain {
namespace {

// The library stays loaded until gem5 ends, as decoded instructions point into it.
const opgain_plugin *load(const std::string &path)
{
    void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    fatal_if(library == nullptr, "A plug-in cannot be loaded: %s.", dlerror());
    void *entry = dlsym(library, OPGAIN_PLUGIN_SYMBOL);
    fatal_if(entry == nullptr, "%s is not a plug-in: it lacks " OPGAIN_PLUGIN_SYMBOL ".", path);
    const opgain_plugin *plugin = reinterpret_cast<decltype(&opgain_plugin_entry)>(entry)();
    fatal_if(plugin == nullptr || plugin->version != OPGAIN_PLUGIN_VERSION,
             "%s does not follow version %d of plugin.h, which this gem5 was built with.", path,
             OPGAIN_PLUGIN_VERSION);
    return plugin;
}

bool is_within_limits(const opgain_instruction &instruction, size_t state_words)
{
    return instruction.source_count <= OPGAIN_MAX_SOURCES &&
           instruction.result_count <= OPGAIN_MAX_RESULTS &&
           instruction.immediate_count <= OPGAIN_MAX_IMMEDIATES &&
           (instruction.state_reads | instruction.state_writes) >> state_words == 0;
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
    fatal_if(plugin->state_words > OPGAIN_MAX_STATE ||
                 state_in_use + plugin->state_words > OPGAIN_MAX_TOTAL_STATE,
             "There is no room for the hidden state of %s: a plug-in may have %d words, and all "
             "of them together %d.",
             plugin->name, OPGAIN_MAX_STATE, OPGAIN_MAX_TOTAL_STATE);
    fatal_if(FullSystem && plugin->state_words != 0,
             "%s has hidden state, which works in syscall-emulation mode only.", plugin->name);

    const auto &units = params().units;
    for (size_t i = 0; i < plugin->instruction_count; i++) {
        const opgain_instruction &instruction = plugin->instructions[i];
        fatal_if(!is_within_limits(instruction, plugin->state_words),
                 "%s of %s has more operands than plugin.h allows.", instruction.mnemonic,
                 plugin->name);
        const auto unit = std::find(units.begin(), units.end(), instruction.unit);
        fatal_if(unit == units.end(), "%s needs the unit %s, which the machine lacks.",
                 instruction.mnemonic, instruction.unit);
        plugin_extensions().push_back(
            {&instruction, plugin->name, params().op_classes[unit - units.begin()], state_in_use});
    }
    state_in_use += plugin->state_words;
}

void *LoadedPlugin::create_device() const
{
    std::vector<std::string> texts = params().parameters;
    std::vector<opgain_parameter> parameters;
    for (std::string &text : texts) {
        const size_t equals = text.find('=');
        fatal_if(equals == std::string::npos, "The parameter '%s' is not NAME=VALUE.", text);
        text[equals] = '\0';
        parameters.push_back({text.data(), text.data() + equals + 1});
    }
    void *instance = device()->create(parameters.data(), parameters.size());
    fatal_if(instance == nullptr, "There is no memory for the device %s.", device()->name);
    return instance;
}

} // namespace gem5::opgain
