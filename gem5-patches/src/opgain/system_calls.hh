// The Linux calls of a Guest. They reach the process's three standard streams, and files that are
// held in memory.
#ifndef OPGAIN_SYSTEM_CALLS_HH
#define OPGAIN_SYSTEM_CALLS_HH

#include <deque>
#include <optional>
#include <ostream>

#include "opgain/address_space.hh"
#include "opgain/guest_files.h"
#include "params/OpgainGuest.hh"

namespace gem5::opgain {

class SystemCalls {
  public:
    // Its text completes "The instruction ...".
    using Refusal = ::opgain::GuestFiles::OverLimit;

    SystemCalls(const OpgainGuestParams &params, AddressSpace &memory);

    uint32_t call(uint32_t number, ::opgain::CallArguments arguments);
    // Saves the program's files, and writes fields of the report, each followed by a comma.
    void report(std::ostream &out) const;

    std::optional<int> exit_code;

  private:
    int host_descriptor(uint32_t stream) const;
    uint32_t core_mhz() const;

    const OpgainGuestParams &params;
    AddressSpace &memory;
    std::deque<std::string> contents;
    ::opgain::GuestFiles files;
    uint64_t output_size = 0;
    bool has_read_clock = false;
    bool heap_ran_out = false;
};

} // namespace gem5::opgain

#endif
