// Writes the lean form of a path as host code. Each path's code jumps to that of the next step.
#pragma once

#include "timing/host/frame.hpp"

#include <memory>

namespace opgain {

class PathWriter {
  public:
    static constexpr size_t MOST_OPS = 256; // in a path

    struct Lengths {
        uint32_t fetch_queue;
        uint32_t recent_stores;
    };

    static bool is_built();
    // The core's width must be a power of two. Null if the host refuses executable memory.
    static std::unique_ptr<PathWriter> make(const Core &core, Lengths lengths,
                                            const TimingFrame::Routines &routines);
    virtual ~PathWriter() = default;

    // The fetch queue is so long that a stage behind it never waits for what it has held up.
    static bool hides_refills(const Core &core) { return core.fetch_queue >= 2 * core.width; }

    // Null if the buffer is full.
    virtual const void *write(const LeanPlan &plan, const Path &path) = 0;
    virtual void clear() = 0;
    virtual size_t bytes() const = 0;
    // The code for a path that has none.
    virtual const void *way_out() const = 0;
    // Takes steps until the end, a path with no code, or the end of the room.
    virtual void run(TimingFrame &frame) const = 0;
};

} // namespace opgain
