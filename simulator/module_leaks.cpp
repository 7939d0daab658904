#include "module_leaks.hpp"

#include "leaks/comparison.hpp"
#include "leaks/witness.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

using namespace leaks;

std::vector<std::pair<uint32_t, std::string>> sites(const Survey &survey)
{
    std::vector<std::pair<uint32_t, std::string>> listed;
    listed.reserve(survey.sites.size());
    for (const Site &site : survey.sites)
        listed.emplace_back(site.address, KIND_NAMES[static_cast<size_t>(site.kind)]);
    return listed;
}

nb::bytes take_digests(Survey &survey)
{
    const std::vector<uint64_t> digests = survey.take_digests();
    return nb::bytes(digests.data(), digests.size() * sizeof(uint64_t));
}

void make_witness(Witness *self, Survey &survey, std::optional<uint32_t> region, bool whole_program,
                  Channel *channel, uint64_t sampled_blocks)
{
    new (self) Witness(survey, {region, whole_program}, channel, sampled_blocks);
}

} // namespace

void bind_leaks(nb::module_ &module)
{
    nb::class_<Channel>(module, "Channel").def(nb::init<>()).def("close", &Channel::close);
    nb::class_<Difference>(module, "Difference")
        .def_ro("site", &Difference::site)
        .def_ro("what", &Difference::what)
        .def_ro("calls", &Difference::calls);
    nb::class_<Survey>(module, "Survey")
        .def(nb::init<>())
        .def("sites", sites)
        .def("take_digests", take_digests)
        .def("compare", compare, nb::call_guard<nb::gil_scoped_release>());
    nb::class_<Witness>(module, "Witness")
        .def("__init__", make_witness, "survey"_a, "region"_a.none(), "whole_program"_a,
             "channel"_a.none() = nb::none(), "sampled_blocks"_a = 0, nb::keep_alive<1, 2>(),
             nb::keep_alive<1, 5>())
        .def_prop_ro("sample", &Witness::sample)
        .def_prop_ro("is_cut_short", &Witness::is_cut_short)
        .def_ro("saw_region", &Witness::saw_region)
        .def_ro("transfers", &Witness::transfers)
        .def_ro("all_transfers", &Witness::all_transfers);
}

} // namespace opgain
