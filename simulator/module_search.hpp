// The part of the Python module that reads code without running it, and matches instructions.
#pragma once

#include <nanobind/nanobind.h>

namespace opgain {

void bind_search(nanobind::module_ &module);

} // namespace opgain
