#include "plugins/extensions.hpp"

#include "error.hpp"

#include <opgain/host_meaning.h>

namespace opgain {
namespace {

constexpr uint8_t SIGNED_IMMEDIATES = 0x0f;
constexpr uint8_t IS_CLOCKED = 0x10;
constexpr uint8_t KEEPS_STATE = 0x20;

void add_traits(Extension &extension, const PluginTraits &traits)
{
    extension.displacement = traits.displacements[extension.place];
    if (traits.of_instructions == nullptr)
        return;
    const uint8_t bits = traits.of_instructions[extension.place];
    extension.signed_immediates = bits & SIGNED_IMMEDIATES;
    extension.keeps_state = (bits & KEEPS_STATE) != 0;
    if ((bits & IS_CLOCKED) != 0 && traits.clocked.execute != nullptr)
        extension.clocked = &traits.clocked;
}

} // namespace

PluginTraits::PluginTraits(const host::Plugin &plugin, const std::string &path)
    : displacements(host::displacements_of(plugin, path))
{
    const std::unique_ptr<void, int (*)(void *)> library(
        dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose);
    const auto find = [&]<class Pointer>(Pointer &pointer, const char *symbol) {
        pointer = library ? reinterpret_cast<Pointer>(dlsym(library.get(), symbol)) : nullptr;
    };
    find(of_instructions, "opgain_traits");
    find(clocked.create, "opgain_clocked_create");
    find(clocked.execute, "opgain_clocked_execute");
    find(clocked.destroy, "opgain_clocked_destroy");
}

std::vector<Extension> list_extensions(std::span<const host::Plugin> plugins,
                                       std::span<const PluginTraits> traits)
{
    std::vector<Extension> extensions;
    unsigned state_words = 0;
    for (const host::Plugin &plugin : plugins) {
        for (const opgain_instruction &added : plugin.instructions) {
            for (const Extension &earlier : extensions) {
                const opgain_instruction &other = *earlier.definition;
                if (((added.match ^ other.match) & added.mask & other.mask) == 0)
                    throw RunError(std::string("The encodings of ") + added.mnemonic + " and " +
                                   other.mnemonic + " overlap; change one.");
            }
            extensions.push_back(
                {&added, plugin.name.c_str(), static_cast<unsigned>(extensions.size()), state_words,
                 plugin.state_words, static_cast<unsigned>(&added - plugin.instructions.data())});
            add_traits(extensions.back(), traits[&plugin - plugins.data()]);
        }
        state_words += plugin.state_words;
    }
    if (state_words > OPGAIN_MAX_TOTAL_STATE)
        throw RunError("The loaded extensions have more than " +
                       std::to_string(OPGAIN_MAX_TOTAL_STATE) + " hidden words; load fewer.");
    return extensions;
}

std::string operand_text(const StaticInstruction &instruction, char register_prefix,
                         uint8_t register_mask)
{
    opgain_instruction it = *instruction.extension->definition;
    std::string syntax = it.syntax;
    for (unsigned i = 0; i < it.immediate_count; i++) {
        const size_t place = syntax.find("%i" + std::to_string(i));
        if ((instruction.extension->signed_immediates >> i & 1) == 0 || place == std::string::npos)
            continue;
        const int64_t sign = int64_t{1} << it.immediate[i].width >> 1;
        syntax.replace(place, 3,
                       std::to_string((host::immediate_of(it, instruction.word, i) ^ sign) - sign));
    }
    it.syntax = syntax.c_str();
    const uint32_t word = instruction.word;
    const auto name_at = [&](unsigned shift) {
        return register_prefix + std::to_string(word >> shift & register_mask);
    };
    return instruction.extension->displacement.put_in(host::operand_text(it, word, name_at), word,
                                                      name_at);
}

} // namespace opgain
