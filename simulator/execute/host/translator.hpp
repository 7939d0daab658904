// Turns hot blocks into host code. That does the usual case of everything, exactly as the
// interpreter would, and hands the block back to it at anything else.
#pragma once

#include "execute/state.hpp"

#include <memory>

namespace opgain {

// A place at which host code returns.
struct HostExit {
    Block *block;
    const Op *op = nullptr; // the next to run, if the block is unfinished
    uint16_t accesses = 0;  // that the block has made, and HostFrame::accesses lacks
    uint8_t passed = 0;     // likewise for Cpu::passed
    bool taken = false;
    bool has_row = false; // or else the block has had no miss, and its row is the usual one
    uint32_t link =
        0; // where a jump to the next block ends, if that is always one, or to the interpreter
    // If a misaligned access cuts the block short: the access's own block, and what ran before it.
    Block *access = nullptr;
    uint8_t cut_length = 0;

    uint32_t end() const
    {
        return access != nullptr ? block->instructions[cut_length].address : block->end;
    }
    unsigned length() const { return access != nullptr ? cut_length : block->instructions.size(); }
    bool branches() const { return access == nullptr && block->ending != Ending::FallThrough; }
};

class Translator {
  public:
    // How far the last block got.
    enum class Progress : uint8_t {
        Unfinished,
        Resolved, // its branch has been guessed, with HostFrame::flow, but its path is new
        Recorded,
    };

    struct Return {
        const HostExit *exit;
        Progress progress;
    };

    // Null if this build has no translator for the host, or the host refuses executable memory.
    static std::unique_ptr<Translator> make(const InstructionSet &isa, const Program &program,
                                            ExecutionState &state);
    static bool is_built();
    virtual ~Translator() = default;

    // Sets Block::host_code, unless that would gain nothing or there is no room left.
    virtual void translate(Block &block) = 0;
    // Runs from the state's next block, which has host code, and leaves the last one in its place.
    virtual Return run(size_t most_steps) = 0;
    // From now on the exit leads straight to the successor's host code.
    virtual void link(const HostExit &exit, const Block &successor) = 0;
    // The last run left its block unfinished, and the interpreter has cut that short after `length`
    // instructions. If it did so at once, host code does the same from now on.
    virtual void learn_cut(unsigned length, Block &access) = 0;
};

} // namespace opgain
