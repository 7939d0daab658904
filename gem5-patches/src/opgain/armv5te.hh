// Which words of the ARM state a user-mode ARMv5TE program may hold.
#ifndef OPGAIN_ARMV5TE_HH
#define OPGAIN_ARMV5TE_HH

#include <cstdint>

namespace gem5::opgain {

// Without SVC and BKPT, and without coprocessors.
bool is_armv5te(uint32_t word);

bool is_swap(uint32_t word);

// An MSR that names no field. Later architectures put their hints here, such as WFI.
bool is_empty_status_write(uint32_t word);

} // namespace gem5::opgain

#endif
