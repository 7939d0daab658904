// Compares two runs event by event. Where a jump parts them, it goes on where their ways meet
// again, so that what only one of them does is not reported as well.
#pragma once

#include "leaks/channel.hpp"
#include "leaks/survey.hpp"

#include <string>

namespace opgain::leaks {

struct Difference {
    SiteId site;
    std::string what;            // opgain/insight/leaks/findings.py lists the values
    std::vector<uint32_t> calls; // the addresses of those that led there, the last first
};

// Reads both channels to their ends. A site is listed once for each of some ways to it.
std::vector<Difference> compare(const Survey &survey, Channel &first, Channel &second);

} // namespace opgain::leaks
