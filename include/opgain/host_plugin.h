// For back ends, in C++17: a plug-in of any version, checked and in today's structures.
#ifndef OPGAIN_HOST_PLUGIN_H
#define OPGAIN_HOST_PLUGIN_H

#include "opgain/plugin.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace opgain::host {

// Its text is a sentence, or the part of one that the function which throws it names.
class Failure : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

namespace version1 {

constexpr unsigned MAX_STATE = 4;

struct Operands {
    uint32_t source[OPGAIN_MAX_SOURCES];
    uint32_t immediate[OPGAIN_MAX_IMMEDIATES];
    uint32_t state[MAX_STATE];
    uint32_t result[OPGAIN_MAX_RESULTS];
};

// It began as today's does, up to the hidden words.
struct Instruction {
    const char *mnemonic, *syntax, *unit;
    uint32_t mask, match;
    uint8_t source_count, result_count, immediate_count;
    uint8_t source_shift[OPGAIN_MAX_SOURCES];
    uint8_t result_shift[OPGAIN_MAX_RESULTS];
    opgain_field immediate[OPGAIN_MAX_IMMEDIATES];
    uint8_t state_reads, state_writes;
    void (*execute)(Operands *);
};

} // namespace version1

struct Instruction : opgain_instruction {
    // In place of `execute`, in a plug-in of version 1.
    void (*execute_version1)(version1::Operands *) = nullptr;
};

class Plugin {
  public:
    // Throws a Failure, a whole sentence, if the file is no plug-in or breaks plugin.h's limits.
    explicit Plugin(const std::string &file)
        : path(file), library(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose)
    {
        if (!library)
            throw Failure(std::string("A plug-in could not be loaded: ") + dlerror() + ".");
        void *entry = dlsym(library.get(), OPGAIN_PLUGIN_SYMBOL);
        const opgain_plugin *given =
            entry != nullptr ? reinterpret_cast<const opgain_plugin *(*)()>(entry)() : nullptr;
        if (given == nullptr)
            throw Failure(path + " is no plug-in: it lacks " OPGAIN_PLUGIN_SYMBOL ".");
        if (given->version != 1 && given->version != OPGAIN_PLUGIN_VERSION)
            throw Failure(path + " is built for version " + std::to_string(given->version) +
                          " of plugin.h; build it again.");
        read(*given);
    }

    std::string name;
    std::string instruction_set;
    std::vector<Instruction> instructions;
    unsigned state_words = 0;
    const opgain_device *device = nullptr;

  private:
    static opgain_sizes sizes_of(const opgain_plugin &given)
    {
        if (given.version == 1)
            return {offsetof(opgain_plugin, sizes), sizeof(version1::Instruction),
                    offsetof(opgain_device, connect), 0};
        if (given.sizes.plugin != 0)
            return given.sizes;
        return {offsetof(opgain_plugin, instruction_set) + sizeof(void *),
                offsetof(opgain_instruction, unused) + sizeof(opgain_instruction::unused),
                offsetof(opgain_device, transferred) + sizeof(void *), 0};
    }

    // What the plug-in's structure lacks is zero, and what it has beyond ours must be.
    template <class Structure> Structure widened(const void *given, size_t size) const
    {
        Structure known{};
        std::memcpy(&known, given, std::min(size, sizeof known));
        if (size > sizeof known)
            require_zeros(static_cast<const uint8_t *>(given) + sizeof known, size - sizeof known);
        return known;
    }

    void require_zeros(const uint8_t *bytes, size_t count) const
    {
        if (std::any_of(bytes, bytes + count, [](uint8_t byte) { return byte != 0; }))
            throw Failure(path + " uses a part of plugin.h that is newer than this back end.");
    }

    static Instruction from_version1(const version1::Instruction &old)
    {
        opgain_instruction today{};
        std::memcpy(&today, &old, offsetof(version1::Instruction, state_reads));
        today.state_reads = old.state_reads;
        today.state_writes = old.state_writes;
        return {today, old.execute};
    }

    void read(const opgain_plugin &given)
    {
        const opgain_sizes sizes = sizes_of(given);
        const auto plugin = widened<opgain_plugin>(&given, sizes.plugin);
        const bool is_old = plugin.version == 1;
        require(plugin.name != nullptr &&
                plugin.state_words <= (is_old ? version1::MAX_STATE : OPGAIN_MAX_STATE) &&
                (plugin.instructions != nullptr || plugin.instruction_count == 0));
        name = plugin.name;
        instruction_set = plugin.instruction_set != nullptr ? plugin.instruction_set : "arm";
        state_words = plugin.state_words;
        const auto *next = reinterpret_cast<const uint8_t *>(plugin.instructions);
        for (size_t i = 0; i < plugin.instruction_count; i++, next += sizes.instruction) {
            const Instruction it =
                is_old ? from_version1(widened<version1::Instruction>(next, sizes.instruction))
                       : Instruction{widened<opgain_instruction>(next, sizes.instruction)};
            require_zeros(it.unused, sizeof it.unused);
            require(is_sound(it));
            instructions.push_back(it);
        }
        if (plugin.device != nullptr) {
            owned_device = std::make_unique<opgain_device>(
                widened<opgain_device>(plugin.device, sizes.device));
            device = owned_device.get();
            require(is_sound(*device));
        }
    }

    void require(bool is_within_limits) const
    {
        if (!is_within_limits)
            throw Failure(path + " describes an instruction or device outside plugin.h's limits.");
    }

    bool is_sound(const Instruction &it) const
    {
        constexpr unsigned both = OPGAIN_READS | OPGAIN_WRITES;
        if (it.mnemonic == nullptr || it.syntax == nullptr || it.unit == nullptr ||
            (it.execute == nullptr && it.execute_version1 == nullptr) ||
            it.source_count > OPGAIN_MAX_SOURCES || it.result_count > OPGAIN_MAX_RESULTS ||
            it.immediate_count > OPGAIN_MAX_IMMEDIATES || it.carry > both)
            return false;
        const auto in_word = [](uint8_t shift) { return shift < 32; };
        const auto field_fits = [](opgain_field field) {
            return field.width < 32 && field.shift < 32 && field.shift + field.width <= 32;
        };
        const auto bank_fits = [&](opgain_indexed word) {
            const unsigned operands = word.by_register != 0 ? it.source_count : it.immediate_count;
            return word.use == 0 ||
                   (word.use <= both && word.words != 0 &&
                    word.first + word.words <= int(state_words) && word.operand < operands);
        };
        const unsigned bytes = it.memory.bytes;
        const bool access_fits = it.memory.use < both && in_word(it.memory.base_shift) &&
                                 (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
        return std::all_of(it.source_shift, it.source_shift + it.source_count, in_word) &&
               std::all_of(it.result_shift, it.result_shift + it.result_count, in_word) &&
               std::all_of(it.immediate, it.immediate + it.immediate_count, field_fits) &&
               std::all_of(std::begin(it.indexed), std::end(it.indexed), bank_fits) &&
               (it.memory.use == 0 || access_fits) &&
               (state_words == 64 || (it.state_reads | it.state_writes) >> state_words == 0);
    }

    static bool is_sound(const opgain_device &it)
    {
        return it.name != nullptr && it.create != nullptr && it.read != nullptr &&
               it.write != nullptr && it.finish != nullptr && it.counters != nullptr &&
               it.error != nullptr && it.destroy != nullptr &&
               (it.connect == nullptr) == (it.transferred == nullptr) &&
               it.base - OPGAIN_BUS_BASE < OPGAIN_BUS_SIZE && it.base % OPGAIN_DEVICE_WINDOW == 0;
    }

    std::string path;
    std::unique_ptr<void, int (*)(void *)> library;
    std::unique_ptr<opgain_device> owned_device;
};

} // namespace opgain::host

#endif
