// For back ends, in C++17: the displacement in a word of a plug-in's instruction.
#ifndef OPGAIN_HOST_DISPLACEMENT_H
#define OPGAIN_HOST_DISPLACEMENT_H

#include "opgain/displacement.h"
#include "opgain/host_plugin.h"

namespace opgain::host {

struct Displacement : opgain_displacement {
    bool has_index() const { return kind == OPGAIN_REGISTER_FIELD; }
    bool moves_address() const { return after == 0 && (kind != OPGAIN_NO_FIELD || constant != 0); }

    int32_t immediate(uint32_t word) const
    {
        const uint32_t sign = kind == OPGAIN_SIGNED_FIELD ? 1U << field.width >> 1 : 0;
        const uint32_t bits = word >> field.shift & ((1U << field.width) - 1);
        return static_cast<int32_t>((bits ^ sign) - sign);
    }

    // `index` is the value of its register, if it has one.
    uint32_t value(uint32_t word, uint32_t index) const
    {
        return scale * (has_index() ? index : static_cast<uint32_t>(immediate(word))) + constant;
    }

    // Whether the index would change while it is still in use. `set_at` is as in host_meaning.h.
    template <class SetAt> bool clashes(const opgain_instruction &it, SetAt set_at) const
    {
        uint64_t changing = it.memory.increments != 0 ? set_at(it.memory.base_shift) : 0;
        for (unsigned i = 0; i < it.result_count && it.memory.use == OPGAIN_WRITES; i++)
            changing |= set_at(it.result_shift[i]);
        return has_index() && (changing & set_at(field.shift)) != 0;
    }

    // Completes the operands in disassembly. `name` is as in host_meaning.h.
    template <class Name> std::string put_in(std::string text, uint32_t word, Name name) const
    {
        if (const size_t place = text.find("%d0"); place != std::string::npos)
            text.replace(place, 3,
                         has_index() ? name(field.shift) : std::to_string(immediate(word)));
        return text;
    }
};

// One for each instruction of the plug-in that was loaded from `path`.
inline std::vector<Displacement> displacements_of(const Plugin &plugin, const std::string &path)
{
    const std::unique_ptr<void, int (*)(void *)> library(
        dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose);
    const auto *given = static_cast<const opgain_displacement *>(
        library ? dlsym(library.get(), OPGAIN_DISPLACEMENTS_SYMBOL) : nullptr);
    std::vector<Displacement> all;
    for (const opgain_instruction &it : plugin.instructions) {
        const int32_t size = it.memory.increments != 0 ? it.memory.bytes : 0;
        const opgain_displacement one = given != nullptr
                                            ? given[all.size()]
                                            : opgain_displacement{OPGAIN_NO_FIELD, {}, 1, 1, size};
        if (one.kind > OPGAIN_SIGNED_FIELD || one.field.shift >= 32 || one.field.width >= 32)
            throw RunError(path + " describes an address outside displacement.h's limits.");
        all.push_back({one});
    }
    return all;
}

} // namespace opgain::host

#endif
