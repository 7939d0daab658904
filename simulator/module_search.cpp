#include "module_search.hpp"

#include "search/matcher.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstring>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

void make_decoder(Decoder *self, const Settings &machine,
                  const std::vector<std::pair<nb::bytes, DeviceParameters>> &plugins)
{
    std::vector<PluginFile> files;
    files.reserve(plugins.size());
    for (const auto &[path, parameters] : plugins)
        files.push_back({{path.c_str(), path.size()}, parameters});
    new (self) Decoder(machine, files);
}

// The same for two instructions exactly if their actions are.
nb::bytes key_of(const DecodedInstruction &it)
{
    std::vector<uint32_t> words{it.outline.word, it.outline.context};
    for (const Action &action : it.actions)
        words.insert(words.end(), {action.a.value, action.b.value});
    return nb::bytes(words.data(), 4 * words.size());
}

nb::bytes call(const Decoder &decoder, const std::string &mnemonic, const nb::bytes &rows)
{
    const Extension &extension = decoder.extension(mnemonic);
    std::array<uint32_t, OPGAIN_MAX_SOURCES + OPGAIN_MAX_IMMEDIATES + 2> row{};
    std::vector<uint32_t> results;
    MeaningCaller caller;
    caller.guarded([&] {
        for (size_t at = 0; at + sizeof row <= rows.size(); at += sizeof row) {
            std::memcpy(row.data(), rows.c_str() + at, sizeof row);
            std::array<uint32_t, OPGAIN_MAX_STATE> state{};
            opgain_operands operands{.source = {row[0], row[1], row[2], row[3]},
                                     .immediate = {row[4], row[5], row[6], row[7]},
                                     .state = state.data(),
                                     .memory = uint64_t{row[9]} << 32 | row[8]};
            const bool worked = caller.call(extension, operands);
            results.insert(results.end(),
                           {operands.result[0], operands.result[1],
                            static_cast<uint32_t>(operands.memory),
                            static_cast<uint32_t>(operands.memory >> 32), worked ? 0U : 1U});
        }
    });
    return nb::bytes(results.data(), 4 * results.size());
}

void make_question(Question *self, std::vector<std::array<uint32_t, 4>> nodes,
                   std::vector<std::vector<uint32_t>> tables,
                   const std::vector<std::array<uint32_t, 3>> &inputs, uint32_t demanded,
                   std::vector<uint32_t> at_hand, bool is_stored)
{
    if (inputs.size() > LOADED || at_hand.size() > 32)
        throw RunError("A formula has too many operands.");
    Question &question = *new (self) Question{
        {std::move(nodes), std::move(tables)}, {}, demanded, std::move(at_hand), is_stored};
    for (const auto &[zeros, ones, signs] : inputs)
        question.inputs.push_back({zeros, ones, signs});
}

void bind_decoder(nb::module_ &module)
{
    using Decoded = DecodedInstruction;
    nb::class_<Decoded>(module, "Decoded")
        .def_prop_ro("outline",
                     [](const Decoded &it) {
                         const StaticInstruction &at = it.outline;
                         const char *name = at.extension ? at.extension->definition->mnemonic : "";
                         return std::tuple(at.address, at.word, at.size, name, at.context,
                                           it.cycles, it.site.calls, it.site.returns, it.reads,
                                           it.writes);
                     })
        .def_prop_ro("key", key_of)
        .def_ro("actions", &Decoded::actions)
        .def_ro("target", &Decoded::target);
    nb::class_<Decoder>(module, "Decoder")
        .def("__init__", make_decoder, "machine"_a, "plugins"_a)
        .def(
            "decode",
            [](Decoder &self, const nb::bytes &content, uint32_t address,
               const std::vector<Span> &spans) {
                return self.decode({content.c_str(), content.size()}, address, spans);
            },
            "content"_a, "address"_a, "spans"_a)
        .def("time",
             [](const Decoder &self, const std::vector<Decoded> &code) {
                 std::vector<StaticInstruction> outlines(code.size());
                 std::ranges::transform(code, outlines.begin(), &Decoded::outline);
                 return self.time(outlines);
             })
        .def("call", call, "mnemonic"_a, "rows"_a)
        .def("keeps_state",
             [](const Decoder &self, const std::string &mnemonic) {
                 return self.extension(mnemonic).keeps_state;
             })
        .def("is_clocked",
             [](const Decoder &self, const std::string &mnemonic) {
                 return self.extension(mnemonic).clocked != nullptr;
             })
        .def_prop_ro("overlaps", [](const Decoder &self) { return !self.machine.core.is_small(); });
}

} // namespace

void bind_search(nb::module_ &module)
{
    bind_decoder(module);
    nb::class_<Question>(module, "Question")
        .def("__init__", make_question, "nodes"_a, "tables"_a, "inputs"_a, "demanded"_a,
             "at_hand"_a, "is_stored"_a);
    nb::class_<Output>(module, "Output")
        .def_prop_ro("mnemonic",
                     [](const Output &it) { return it.extension->definition->mnemonic; })
        .def_ro("which", &Output::which)
        .def_ro("sources", &Output::sources)
        .def_ro("immediates", &Output::immediates)
        .def_ro("uses_loaded", &Output::uses_loaded)
        .def_ro("most_extra_latency", &Output::most_extra_latency);
    nb::class_<Hit>(module, "Hit")
        .def_ro("output", &Hit::output)
        .def_ro("sources", &Hit::sources)
        .def_ro("immediates", &Hit::immediates)
        .def_ro("is_exact", &Hit::is_exact);
    nb::class_<Matcher>(module, "Matcher")
        .def(nb::init<const Decoder &, const std::vector<std::string> &>())
        .def_ro("outputs", &Matcher::outputs)
        .def("find", &Matcher::find)
        .def("nearest", [](Matcher &self, const Question &question) {
            const auto [output, words, bits] = self.nearest(question);
            return std::tuple(output, words, bits);
        });
    module.attr("OPERATORS") = operator_names();
}

} // namespace opgain
