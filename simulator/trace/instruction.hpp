// What is known of an instruction outside its instruction set.
#pragma once

#include <opgain/host_displacement.h>

#include <cstdint>

namespace opgain {

struct ClockedPlugin;
class OperandLog;

// An instruction of a loaded plug-in.
struct Extension {
    const opgain_instruction *definition;
    const char *plugin;
    unsigned index;       // among all that are loaded
    unsigned first_state; // where its plug-in's hidden words start
    unsigned state_words; // how many they are

    unsigned place = 0;                     // among its plug-in's instructions
    const ClockedPlugin *clocked = nullptr; // if a handshake gives its results and latency
    bool keeps_state = false;               // in its module, where nothing could take it back
    uint8_t signed_immediates = 0;          // a bit each
    host::Displacement displacement{};      // of its memory operand
    OperandLog *log = nullptr;              // if the interpreter is to note its operands
};

// What the instructions before one tell of how to decode it, such as the state of Thumb's IT block.
// It follows from the code alone. It is 0 at the target of a jump, and always in most sets.
using Context = uint8_t;

struct StaticInstruction {
    uint32_t address = 0;
    uint32_t word = 0;
    uint8_t size = 0; // in bytes
    uint8_t words_loaded = 0;
    bool conditional = false; // it has a bit in Events::passed
    bool calls = false;
    bool straddles = false; // this run of it accesses two words
    // The address modulo 4, if this run's access is misaligned and the instruction set tells.
    uint8_t misalignment = 0;
    Context context = 0;
    const Extension *extension = nullptr;

    uint32_t end() const { return address + size; }
};

} // namespace opgain
