#include "module_excerpts.hpp"

#include "run/excerpts.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

void make_request(ExcerptRequest *self, const std::vector<std::tuple<Cycle, Cycle, Cycle>> &wanted,
                  Cycle longest_block, Cycle warm_up, bool follows_modules)
{
    ExcerptRequest &request =
        *new (self) ExcerptRequest{.longest_block = std::max<Cycle>(longest_block, 1),
                                   .warm_up = warm_up,
                                   .follows_modules = follows_modules};
    for (const auto &[watch_from, start, end] : wanted)
        request.wanted.push_back({watch_from, {start, end}});
}

template <std::vector<CycleSpan> Excerpts::*Member> nb::bytes spans(const Excerpts &excerpts)
{
    return nb::bytes((excerpts.*Member).data(), (excerpts.*Member).size() * sizeof(CycleSpan));
}

} // namespace

void bind_excerpts(nb::module_ &module)
{
    using Access = Excerpts::Access;
    using Passage = Excerpts::Passage;
    using Step = Excerpts::Step;
    nb::class_<ExcerptRequest>(module, "ExcerptRequest")
        .def("__init__", make_request, "wanted"_a, "longest_block"_a, "warm_up"_a,
             "follows_modules"_a);
    nb::class_<Access>(module, "Access")
        .def_ro("address", &Access::address)
        .def_ro("lanes", &Access::lanes)
        .def_ro("writes", &Access::writes)
        .def_ro("word", &Access::word);
    nb::class_<Step>(module, "Step")
        .def_ro("address", &Step::address)
        .def_ro("word", &Step::word)
        .def_ro("size", &Step::size)
        .def_ro("next", &Step::next)
        .def_ro("first", &Step::first)
        .def_ro("last", &Step::last)
        .def_ro("waited", &Step::waited)
        .def_ro("is_extension", &Step::is_extension)
        .def_ro("calls_system", &Step::calls_system)
        .def_ro("accesses", &Step::accesses)
        .def_ro("changes", &Step::changes);
    nb::class_<Passage>(module, "Passage")
        .def_ro("start", &Passage::start)
        .def_ro("state", &Passage::state)
        .def_ro("code", &Passage::code)
        .def_ro("steps", &Passage::steps);
    nb::class_<Excerpts>(module, "Excerpts")
        .def_prop_ro("awake", spans<&Excerpts::awake>)
        .def_prop_ro("idle", spans<&Excerpts::idle>)
        .def_prop_ro("idle_anywhere", spans<&Excerpts::idle_anywhere>)
        .def_ro("modules_keep_state", &Excerpts::modules_keep_state)
        .def_ro("passages", &Excerpts::passages)
        .def_ro("hidden_words", &Excerpts::hidden_words)
        .def_ro("missed", &Excerpts::missed);
}

} // namespace opgain
