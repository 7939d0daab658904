// Splits an instruction into the micro-operations that take slots and units.
#pragma once

#include "isa/instruction.hpp"
#include "machine.hpp"

#include <vector>

namespace opgain {

// What a micro-operation can wait for: r0 to r14, then these.
enum Resource : uint8_t {
    SIGN_AND_ZERO = PC,
    CARRY,
    OVERFLOW,
    ADDRESS, // passes from an address calculation to its access
    BASE,    // a copy of the base of LDM or STM
    HIDDEN,
    RESOURCES = HIDDEN + OPGAIN_MAX_TOTAL_STATE,
};

using ResourceSet = uint64_t;

struct MicroOp {
    enum Role : uint8_t { Compute, Load, Store, SystemCall };

    ResourceSet sources = 0;
    ResourceSet results = 0;
    ResourceSet address = 0; // the sources of a store that give its address
    Role role = Compute;
    uint8_t unit = ALU;
    uint8_t words = 0; // that it loads or stores
    bool writes_pc = false;

    bool is_access() const { return role == Load || role == Store; }
};

// Throws a RunError if the core lacks the unit.
std::vector<MicroOp> split(const Instruction &instruction, bool executed, const Core &core);

} // namespace opgain
