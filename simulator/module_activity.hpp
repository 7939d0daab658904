// The part of the Python module that shows what a run's energy rests on.
#pragma once

#include <nanobind/nanobind.h>

namespace opgain {

void bind_activity(nanobind::module_ &module);

} // namespace opgain
