#include "module_gates.hpp"

#include "gates/gate_simulator.hpp"

#include <nanobind/stl/vector.h>

#include <cstring>
#include <stdexcept>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

template <typename Item> std::vector<Item> items_of(const nb::bytes &bytes)
{
    if (bytes.size() % sizeof(Item) != 0)
        throw std::invalid_argument("An array ends within an item.");
    std::vector<Item> items(bytes.size() / sizeof(Item));
    if (!items.empty())
        std::memcpy(items.data(), bytes.data(), bytes.size());
    return items;
}

template <typename Items> nb::bytes bytes_of(const Items &items)
{
    return nb::bytes(items.data(), items.size() * sizeof *items.data());
}

void make_simulator(GateSimulator *self, const nb::dict &tables, uint32_t groups, bool gates_clock)
{
    gates::Circuit circuit{.groups = groups};
    const auto read = [&]<typename Item>(const char *name, std::vector<Item> &items) {
        items = items_of<Item>(nb::cast<nb::bytes>(tables[name]));
    };
    read("nets", circuit.nets);
    read("loads", circuit.loads);
    read("arc_choices", circuit.arc_choices);
    read("arcs", circuit.arcs);
    read("pin_choices", circuit.pin_choices);
    read("pin_energies", circuit.pin_energies);
    read("leakages", circuit.leakages);
    read("inputs", circuit.inputs);
    read("outputs", circuit.outputs);
    read("flip_flops", circuit.flip_flops);
    read("edges", circuit.edges);
    read("banks", circuit.banks);
    read("watched", circuit.watched);
    read("multiplexers", circuit.multiplexers);
    new (self) GateSimulator(std::move(circuit), gates_clock);
}

// `values` has a row for each of `repeats`, with an item for each of `input_words`.
nb::bytes run_rows(GateSimulator &simulator, const nb::bytes &input_words, const nb::bytes &values,
                   const nb::bytes &repeats, size_t output_words, bool timed)
{
    const auto words = items_of<uint64_t>(input_words);
    const auto inputs = items_of<uint64_t>(values);
    const auto rows = items_of<uint64_t>(repeats);
    std::vector<uint64_t> outputs;
    {
        const nb::gil_scoped_release released;
        size_t next = 0;
        for (const uint64_t cycles : rows) {
            for (const uint64_t word : words)
                simulator.set_input(word, inputs.at(next++));
            timed ? simulator.step(cycles) : simulator.skip(cycles);
            for (size_t word = 0; word < output_words; ++word)
                outputs.push_back(simulator.output(word));
        }
    }
    return bytes_of(outputs);
}

nb::tuple take(GateSimulator &simulator)
{
    const GateSimulator::Prices prices = simulator.take();
    return nb::make_tuple(bytes_of(prices.picojoules), bytes_of(prices.clock_picojoules),
                          bytes_of(prices.leakage_femtowatts), bytes_of(prices.toggles));
}

} // namespace

void bind_gates(nb::module_ &module)
{
    nb::class_<GateSimulator>(module, "GateSimulator")
        .def("__init__", make_simulator, "tables"_a, "groups"_a, "gates_clock"_a)
        .def("run", run_rows, "input_words"_a, "values"_a, "repeats"_a, "output_words"_a, "timed"_a)
        .def("set_input", &GateSimulator::set_input, "word"_a, "value"_a)
        .def("output", &GateSimulator::output, "word"_a)
        .def("step", &GateSimulator::step, "cycles"_a = 1)
        .def("skip", &GateSimulator::skip, "cycles"_a = 1)
        .def("take", take)
        .def("flip_flops",
             [](const GateSimulator &simulator) { return bytes_of(simulator.flip_flops()); })
        .def("invert_flip_flops",
             [](GateSimulator &simulator, const std::vector<uint32_t> &numbers) {
                 simulator.invert_flip_flops(numbers);
             })
        .def("save", [](const GateSimulator &simulator) { return bytes_of(simulator.save()); })
        .def("restore", [](GateSimulator &simulator, const nb::bytes &saved) {
            simulator.restore({saved.c_str(), saved.size()});
        });
}

} // namespace opgain
