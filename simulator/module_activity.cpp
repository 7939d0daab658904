#include "module_activity.hpp"

#include "run/activity.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace opgain {
namespace {

template <class Item> nb::bytes to_bytes(const std::vector<Item> &items)
{
    return nb::bytes(items.data(), items.size() * sizeof(Item));
}

void tap(Activity &activity, std::vector<std::string> mnemonics, bool sees_others, bool keeps_state,
         std::vector<std::pair<uint64_t, uint64_t>> windows)
{
    activity.operands.emplace(
        Tap{std::move(mnemonics), sees_others, keeps_state, std::move(windows)});
}

std::tuple<uint64_t, nb::bytes, nb::bytes> operands(const Activity &activity)
{
    if (!activity.operands)
        throw nb::value_error("no unit was tapped");
    const OperandLog &log = *activity.operands;
    return {log.events, to_bytes(log.rows), to_bytes(log.states)};
}

} // namespace

void bind_activity(nb::module_ &module)
{
    nb::class_<Activity>(module, "Activity")
        .def(nb::init<>())
        .def("tap", tap, "mnemonics"_a, "sees_others"_a, "keeps_state"_a, "windows"_a)
        .def("operands", operands)
        .def_prop_ro("words",
                     [](const Activity &it) {
                         return std::tuple(it.words.fetched, it.words.loaded, it.words.stored);
                     })
        .def_ro("cycles_asleep", &Activity::cycles_asleep)
        .def_ro("stretches", &Activity::stretches);
}

} // namespace opgain
