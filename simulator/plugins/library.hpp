// A loaded shared object that follows plugin.h.
#pragma once

#include <opgain/plugin.h>

#include <memory>
#include <string>

namespace opgain {

class Library {
  public:
    // Throws a RunError if the file is no plug-in or breaks the interface's limits.
    explicit Library(const std::string &path);

    const opgain_plugin &plugin() const { return *description; }

  private:
    std::unique_ptr<void, int (*)(void *)> handle;
    const opgain_plugin *description = nullptr;
};

} // namespace opgain
