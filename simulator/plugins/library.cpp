#include "plugins/library.hpp"

#include "error.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <span>

namespace opgain {
namespace {

bool is_sound(const opgain_instruction &it, size_t state_words)
{
    if (it.mnemonic == nullptr || it.syntax == nullptr || it.unit == nullptr ||
        it.execute == nullptr || it.source_count > OPGAIN_MAX_SOURCES ||
        it.result_count > OPGAIN_MAX_RESULTS || it.immediate_count > OPGAIN_MAX_IMMEDIATES)
        return false;
    const auto register_fits = [](uint8_t shift) { return shift + 4 <= 28; };
    const auto field_fits = [](opgain_field field) { return field.shift + field.width <= 28; };
    return std::ranges::all_of(std::span(it.source_shift, it.source_count), register_fits) &&
           std::ranges::all_of(std::span(it.result_shift, it.result_count), register_fits) &&
           std::ranges::all_of(std::span(it.immediate, it.immediate_count), field_fits) &&
           (it.state_reads | it.state_writes) >> state_words == 0;
}

bool is_sound(const opgain_device &it)
{
    return it.name != nullptr && it.create != nullptr && it.read != nullptr &&
           it.write != nullptr && it.finish != nullptr && it.counters != nullptr &&
           it.error != nullptr && it.destroy != nullptr &&
           it.base - OPGAIN_BUS_BASE < OPGAIN_BUS_SIZE && it.base % OPGAIN_DEVICE_WINDOW == 0;
}

bool is_sound(const opgain_plugin &it)
{
    return it.name != nullptr && it.state_words <= OPGAIN_MAX_STATE &&
           (it.device == nullptr || is_sound(*it.device)) &&
           std::ranges::all_of(std::span(it.instructions, it.instruction_count),
                               [&](const auto &each) { return is_sound(each, it.state_words); });
}

} // namespace

Library::Library(const std::string &path)
    : handle(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose)
{
    if (!handle)
        throw RunError(std::string("A plug-in could not be loaded: ") + dlerror() + ".");
    const auto entry =
        reinterpret_cast<const opgain_plugin *(*)()>(dlsym(handle.get(), OPGAIN_PLUGIN_SYMBOL));
    description = entry != nullptr ? entry() : nullptr;
    if (description == nullptr)
        throw RunError(path + " is no plug-in: it lacks " OPGAIN_PLUGIN_SYMBOL ".");
    if (description->version != OPGAIN_PLUGIN_VERSION)
        throw RunError(path + " is built for version " + std::to_string(description->version) +
                       " of plugin.h; build it again.");
    if (!is_sound(*description))
        throw RunError(path + " describes an instruction or device outside plugin.h's limits.");
}

} // namespace opgain
