// The search for leaks, for Python.
#pragma once

#include <nanobind/nanobind.h>

namespace opgain {

void bind_leaks(nanobind::module_ &module);

} // namespace opgain
