// Alone in its file, since the hash changes with every edit.
#include "run/simulation.hpp"

const char *opgain::source_hash()
{
    return OPGAIN_SOURCE_HASH;
}
