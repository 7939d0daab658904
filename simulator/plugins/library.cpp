#include "plugins/library.hpp"

#include "error.hpp"

namespace opgain {

Library::Library(const std::string &path)
try : loaded(path) {
} catch (const host::Failure &failure) {
    throw RunError(failure.what());
}

} // namespace opgain
