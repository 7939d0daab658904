// The Python module opgain._simulator. opgain/_simulator.pyi gives its types.
#include "execute/host/translator.hpp"
#include "isa/instruction_sets.hpp"
#include "leaks/witness.hpp"
#include "module_actions.hpp"
#include "module_activity.hpp"
#include "module_excerpts.hpp"
#include "module_gates.hpp"
#include "module_leaks.hpp"
#include "module_search.hpp"
#include "run/kept_work.hpp"
#include "run/simulation.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <chrono>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

std::atomic<uint64_t> &heartbeat()
{
    static std::atomic<uint64_t> beats;
    return beats;
}

std::string from_bytes(const nb::bytes &bytes)
{
    return {bytes.c_str(), bytes.size()};
}
nb::bytes to_bytes(const std::string &text)
{
    return nb::bytes(text.data(), text.size());
}

using SegmentFields = std::tuple<uint32_t, uint32_t, nb::bytes, bool, bool, uint32_t>;
using NamedFiles = std::vector<std::pair<nb::bytes, nb::bytes>>;
using FunctionFields = std::tuple<std::string, uint32_t, uint32_t>;

void make_program(Program *self, uint32_t entry, const std::vector<SegmentFields> &segments,
                  const std::vector<FunctionFields> &functions, uint32_t stack_bytes,
                  uint32_t heap_bytes)
{
    Program &program =
        *new (self) Program{.entry = entry, .stack_bytes = stack_bytes, .heap_bytes = heap_bytes};
    for (const auto &[address, size, content, writable, executable, load_address] : segments)
        program.segments.push_back(
            {address, size, from_bytes(content), writable, executable, load_address});
    for (const auto &[name, start, end] : functions)
        program.functions.push_back({name, start, end});
}

// A machine's keys, converted once for many runs.
struct ConvertedSettings {
    explicit ConvertedSettings(Settings settings)
        : keys(std::make_shared<const Settings>(std::move(settings)))
    {
    }
    std::shared_ptr<const Settings> keys;
};

std::vector<Result> run(const Program &program, const std::vector<ConvertedSettings> &machines,
                        const std::vector<nb::bytes> &arguments, const nb::bytes &input,
                        const std::vector<std::pair<nb::bytes, DeviceParameters>> &plugins,
                        uint64_t instruction_limit, bool profile, size_t memo_bytes,
                        const std::optional<Inspection> &inspection, const NamedFiles &files,
                        const nb::bytes &core_library, std::optional<uint32_t> translate_after,
                        bool lists_blocks, const std::optional<ExcerptRequest> &excerpts,
                        Activity *activity, leaks::Witness *witness, KeptWork *kept)
{
    Request request{{}, from_bytes(input), {}, instruction_limit, profile, memo_bytes, inspection};
    request.core_library = from_bytes(core_library);
    request.translate_after = translate_after;
    request.lists_blocks = lists_blocks;
    request.excerpts = excerpts;
    request.activity = activity;
    request.witness = witness;
    request.kept = kept;
    std::vector<const Settings *> settings;
    settings.reserve(machines.size());
    for (const ConvertedSettings &machine : machines)
        settings.push_back(machine.keys.get());
    for (const nb::bytes &argument : arguments)
        request.arguments.push_back(from_bytes(argument));
    for (const auto &[path, parameters] : plugins)
        request.plugins.push_back({from_bytes(path), parameters});
    for (const auto &[name, content] : files)
        request.files[from_bytes(name)] = from_bytes(content);

    using Clock = std::chrono::steady_clock;
    Clock::time_point checked = Clock::now();
    const nb::gil_scoped_release released;
    return simulate(program, request, settings, [&] {
        heartbeat().fetch_add(1, std::memory_order_relaxed);
        if (Clock::now() - checked < std::chrono::milliseconds(100))
            return;
        const nb::gil_scoped_acquire acquired;
        if (PyErr_CheckSignals() != 0) // Ctrl-C
            throw nb::python_error();
        checked = Clock::now();
    });
}

std::vector<std::tuple<std::string, uint32_t, uint32_t>> encodings(const std::string &isa,
                                                                   bool bitmanip)
{
    std::vector<std::tuple<std::string, uint32_t, uint32_t>> rows;
    for (const auto &[name, mask, match] : instruction_set(isa, bitmanip).encodings())
        rows.emplace_back(name, mask, match);
    return rows;
}

void bind_results(nb::module_ &module)
{
    nb::class_<FunctionResult>(module, "Function")
        .def_ro("name", &FunctionResult::name)
        .def_ro("cycles", &FunctionResult::cycles)
        .def_ro("instructions", &FunctionResult::instructions)
        .def_ro("calls", &FunctionResult::calls);
    nb::class_<Profile>(module, "Profile")
        .def_ro("instructions", &Profile::instructions)
        .def_ro("calls", &Profile::calls)
        .def_ro("stacks", &Profile::stacks);
    nb::class_<RegionResult>(module, "Region")
        .def_ro("cycles", &RegionResult::cycles)
        .def_ro("instructions", &RegionResult::instructions)
        .def_ro("entries", &RegionResult::entries)
        .def_ro("counters", &RegionResult::counters)
        .def_ro("functions", &RegionResult::functions)
        .def_ro("profile", &RegionResult::profile)
        .def_ro("blocks", &RegionResult::blocks);
    nb::class_<AddressCost>(module, "AddressCost")
        .def_ro("word", &AddressCost::word)
        .def_ro("extension_text", &AddressCost::extension_text)
        .def_ro("runs", &AddressCost::runs)
        .def_prop_ro("slots", [](const AddressCost &cost) {
            return std::vector(cost.slots.begin(), cost.slots.begin() + CAUSES);
        });
    nb::class_<StagedMicroOp>(module, "MicroOp")
        .def_ro("instruction", &StagedMicroOp::instruction)
        .def_ro("address", &StagedMicroOp::address)
        .def_ro("unit", &StagedMicroOp::unit)
        .def_prop_ro("stages", [](const StagedMicroOp &op) {
            const Timeline &time = op.time;
            return std::tuple(time.fetched, time.dispatched, time.issued, time.completed,
                              time.retired);
        });
    nb::class_<Result>(module, "Result")
        .def_prop_ro("error",
                     [](const Result &result) -> std::optional<nb::bytes> {
                         // A device's own text need not be UTF-8.
                         return result.error ? std::optional(to_bytes(result.error->what()))
                                             : std::nullopt;
                     })
        .def_prop_ro("error_kind",
                     [](const Result &result) {
                         const ErrorKind kind = result.error ? result.error->kind : ErrorKind{};
                         return std::pair(std::string(kind.name), kind.word);
                     })
        .def_ro("exit_code", &Result::exit_code)
        .def_prop_ro("stdout", [](const Result &result) { return to_bytes(result.output); })
        .def_prop_ro("stderr", [](const Result &result) { return to_bytes(result.errors); })
        .def_ro("instructions", &Result::instructions)
        .def_ro("regions", &Result::regions)
        .def_prop_ro("written",
                     [](const Result &result) {
                         NamedFiles files;
                         for (const auto &[name, content] : result.written)
                             files.emplace_back(to_bytes(name), to_bytes(content));
                         return files;
                     })
        .def_prop_ro("missing_files",
                     [](const Result &result) {
                         std::vector<nb::bytes> names(result.missing_files.size());
                         std::ranges::transform(result.missing_files, names.begin(), to_bytes);
                         return names;
                     })
        .def_ro("read_clock", &Result::read_clock)
        .def_ro("heap_ran_out", &Result::heap_ran_out)
        .def_ro("translated_instructions", &Result::translated_instructions)
        .def_ro("units", &Result::units)
        .def_prop_ro("retirements",
                     [](const Result &result) {
                         return nb::bytes(result.retirements.data(),
                                          result.retirements.size() * sizeof(Retirement));
                     })
        .def_ro("excerpts", &Result::excerpts)
        .def_ro("costs", &Result::costs)
        .def_ro("window", &Result::window);
}

} // namespace
} // namespace opgain

NB_MODULE(_simulator, module) // NOLINT(performance-unnecessary-value-param)
{
    using namespace opgain;
    // A command ends without collecting cycles, and the graphs of a rewritten program are full of
    // them.
    nb::set_leak_warnings(false);
    nb::class_<Program>(module, "Program")
        .def("__init__", make_program, "entry"_a, "segments"_a, "functions"_a,
             "stack_bytes"_a = Program().stack_bytes, "heap_bytes"_a = Program().heap_bytes);
    nb::class_<Inspection>(module, "Inspection")
        .def(nb::init<uint32_t, bool, uint64_t, uint64_t, bool>(), "region"_a, "whole_program"_a,
             "skip"_a, "count"_a, "logs_retirements"_a = false);
    nb::class_<ConvertedSettings>(module, "Settings").def(nb::init<Settings>(), "keys"_a);
    nb::class_<KeptWork>(module, "KeptWork")
        .def(nb::init<size_t>(), "most_bytes"_a)
        .def_prop_ro("size", &KeptWork::bytes)
        .def_prop_ro("reused_timers", &KeptWork::reused_timers);
    bind_actions(module);
    bind_activity(module);
    bind_gates(module);
    bind_leaks(module);
    bind_excerpts(module);
    bind_results(module);
    bind_search(module);
    module.def("run", run, "program"_a, "machines"_a, "arguments"_a, "stdin"_a, "plugins"_a,
               "instruction_limit"_a, "profile"_a, "memo_bytes"_a, "inspection"_a.none(),
               "files"_a = nb::list(), "core_library"_a = nb::bytes(""),
               "translate_after"_a = nb::none(), "lists_blocks"_a = false,
               "excerpts"_a = nb::none(), "activity"_a.none() = nb::none(),
               "witness"_a.none() = nb::none(), "kept"_a.none() = nb::none());
    module.def("encodings", encodings, "isa"_a, "bitmanip"_a = true);
    module.def("heartbeat", [] { return heartbeat().load(std::memory_order_relaxed); });
    module.attr("CAUSES") = std::vector<std::string>(CAUSE_NAMES.begin(), CAUSE_NAMES.end());
    module.attr("HAS_TRANSLATOR") = Translator::is_built();
    module.attr("SOURCE_HASH") = source_hash();
}
