// The excerpts of a run, for Python.
#pragma once

#include <nanobind/nanobind.h>

namespace opgain {

void bind_excerpts(nanobind::module_ &module);

} // namespace opgain
