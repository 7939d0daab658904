// The part of the Python module that simulates gates.
#pragma once

#include <nanobind/nanobind.h>

namespace opgain {

void bind_gates(nanobind::module_ &module);

} // namespace opgain
