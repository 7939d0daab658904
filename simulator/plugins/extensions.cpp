#include "plugins/extensions.hpp"

#include "error.hpp"

#include <string_view>

namespace opgain {

std::vector<Extension> list_extensions(std::span<const Library> libraries)
{
    std::vector<Extension> extensions;
    unsigned state_words = 0;
    for (const Library &library : libraries) {
        const opgain_plugin &plugin = library.plugin();
        for (const auto &added : std::span(plugin.instructions, plugin.instruction_count)) {
            for (const Extension &earlier : extensions) {
                const opgain_instruction &other = *earlier.definition;
                if (((added.match ^ other.match) & added.mask & other.mask) == 0)
                    throw RunError(std::string("The encodings of ") + added.mnemonic + " and " +
                                   other.mnemonic + " overlap; change one.");
            }
            extensions.push_back(
                {&added, plugin.name, static_cast<unsigned>(extensions.size()), state_words});
        }
        state_words += plugin.state_words;
    }
    if (state_words > OPGAIN_MAX_TOTAL_STATE)
        throw RunError("The loaded extensions have more than " +
                       std::to_string(OPGAIN_MAX_TOTAL_STATE) + " hidden words; load fewer.");
    return extensions;
}

uint32_t immediate_of(const StaticInstruction &instruction, unsigned index)
{
    const opgain_field field = instruction.extension->definition->immediate[index];
    return instruction.word >> field.shift & ((1U << field.width) - 1);
}

std::string operand_text(const StaticInstruction &instruction, char register_prefix,
                         uint8_t register_mask)
{
    const opgain_instruction &definition = *instruction.extension->definition;
    const auto name = [&](unsigned shift) {
        return register_prefix + std::to_string(instruction.word >> shift & register_mask);
    };
    std::string text;
    for (std::string_view rest = definition.syntax; !rest.empty();) {
        const unsigned index = rest.size() > 2 ? rest[2] - '0' : UINT8_MAX;
        size_t used = 3;
        if (rest.starts_with("%s") && index < definition.source_count) {
            text += name(definition.source_shift[index]);
        } else if (rest.starts_with("%r") && index < definition.result_count) {
            text += name(definition.result_shift[index]);
        } else if (rest.starts_with("%i") && index < definition.immediate_count) {
            text += std::to_string(immediate_of(instruction, index));
        } else {
            text += rest.front();
            used = 1;
        }
        rest.remove_prefix(used);
    }
    return text;
}

} // namespace opgain
