// A loaded shared object that follows plugin.h.
#pragma once

#include <opgain/host_plugin.h>

#include <string>

namespace opgain {

class Library {
  public:
    // Throws a RunError if the file is no plug-in or breaks the interface's limits.
    explicit Library(const std::string &path);

    const host::Plugin &plugin() const { return loaded; }

  private:
    host::Plugin loaded;
};

} // namespace opgain
