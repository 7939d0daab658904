// Follows a run's calls and returns, and charges one machine's cycles to the stack that is open.
#pragma once

#include "execute/executor.hpp"
#include "run/call_tree.hpp"
#include "timing/timer.hpp"

#include <map>
#include <unordered_map>
#include <vector>

namespace opgain {

// A jump has gone back to a function that is on the stack more than once. Only the stack pointer
// tells to which call of it, so the run starts again, and stops after each block to note that.
struct NeedsStackPointer : std::exception {};

class CallProfiler {
  public:
    CallProfiler(const InstructionSet &isa, const Program &program, const Executor &executor,
                 Timer &timer, bool goes_by_blocks);

    // Has the timer take the trace, a piece for each stack.
    void advance(const Trace &trace, bool plainly);
    // A mark is in no trace, but a call or a return may lead to it.
    void pass_mark(uint32_t address);
    // Adds all since the last call to what the timer has just closed.
    void close(Tally &tally);
    void forget_paths() { exits.clear(); }

    const std::vector<StackNode> &stacks() const { return tree.all(); }
    // For the mix of instructions, by address.
    const std::map<uint32_t, std::string> &kinds() const { return known_kinds; }

  private:
    // How a path ends.
    struct Exit {
        enum Way : uint8_t { Unseen, Direct, Indirect, Return, Call };
        Way way = Unseen;
        uint32_t address = StackNode::NONE; // of its last instruction
        uint32_t end = 0;
    };

    struct Frame {
        uint32_t function;
        uint32_t node;
        uint32_t caller_node;
        uint32_t return_address;
        uint32_t stack_pointer; // at the call
        bool by_jump;           // so it returns for the frame below it too
    };

    // A function's outermost frame, which alone counts cycles.
    struct Opening {
        uint64_t call;
        Cycle since;
    };

    const Exit &exit_of(const Trace &trace, const Step &step);
    void reach(uint32_t address, uint32_t function);
    void enter(uint32_t address, uint32_t function, bool by_jump);
    void unwind_to(uint32_t function);
    size_t jumped_from(uint32_t function) const;
    void keep_frames(size_t count);
    void charge(Cycle until);

    const InstructionSet &isa;
    const Program &program;
    const Executor &executor;
    Timer &timer;
    bool goes_by_blocks;

    std::vector<Exit> exits; // by path
    std::map<uint32_t, std::string> known_kinds;
    CallTree tree;

    Exit last;
    uint32_t stack_pointer = 0; // after the last path, if it goes by blocks
    uint32_t running = StackNode::NONE;
    uint32_t node = StackNode::NONE;
    std::vector<Frame> frames;
    std::vector<uint32_t> depths; // how many frames each function has
    std::vector<Opening> openings;

    Cycle charged = 0;
    std::unordered_map<uint32_t, Cycle> stack_cycles;
    std::unordered_map<uint64_t, Cost> calls;
};

} // namespace opgain
