// How a stall at dispatch travels up the front end of gem5's O3CPU, and the bubbles that it leaves.
//
// A stage that cannot pass on all that it holds tells the one before it to stop, and keeps what is
// already on the way in a skid buffer. Only when that is empty does it ask for more. A signal and
// its effect take a cycle each. There are two such links: dispatch to decode, and decode to the
// fetch queue. Every time here is the cycle of dispatch that would follow with no further stall.
#pragma once

#include "timing/snapshot.hpp"
#include "timing/stage.hpp"

namespace opgain {

class SkidBuffers {
  public:
    explicit SkidBuffers(uint32_t width) : width(width) {}

    // Returns when the micro-operation can be dispatched. The window has an entry at `room`.
    Cycle approach(Cycle unhindered, Cycle room)
    {
        const Cycle entry = shifted(room);
        const bool window_is_full = entry > std::max(dispatched + 1, shifted(unhindered));
        const auto let_decode_go = [&] {
            // A full window keeps dispatch stalled even when its buffer is empty.
            const bool is_idle = dispatch_stall > dispatched && window_is_full;
            decoded.wait_for_room((is_idle ? entry : dispatched) + ROUND_TRIP, width);
            dispatch_stall = NONE;
        };
        if (dispatch_stall == NONE && window_is_full)
            stall_dispatch(dispatched + 1);

        sent.wait_for_room(shifted(unhindered), width);
        if (decode_stall != NONE && sent.cycle >= decode_stall + ROUND_TRIP) {
            if (dispatch_stall != NONE &&
                dispatch_stall + ROUND_TRIP <= std::max(decoded.cycle, decode_stall))
                let_decode_go();
            sent.wait_for_room(decoded.cycle + ROUND_TRIP, width);
            decode_stall = dispatch_stall == NONE ? NONE : dispatch_stall + ROUND_TRIP;
        }
        sent.used++;

        // What arrives at a stalled stage spends at least a cycle in its buffer.
        const bool skids = decode_stall != NONE && sent.cycle >= decode_stall;
        decoded.wait_for_room(sent.cycle + (skids ? 1 : 0), width);
        if (dispatch_stall != NONE && decoded.cycle >= dispatch_stall + ROUND_TRIP) {
            let_decode_go();
            if (window_is_full && decoded.cycle == dispatched + ROUND_TRIP)
                stall_dispatch(dispatched + 1);
        }
        decoded.used++;
        return decoded.cycle - SHIFT +
               (dispatch_stall != NONE && decoded.cycle > dispatch_stall ? 1 : 0);
    }

    void passed(Cycle cycle)
    {
        dispatched = shifted(cycle);
        if (dispatch_stall == NONE && dispatched > decoded.cycle)
            stall_dispatch(decoded.cycle);
    }

    // When the last micro-operation left the fetch queue.
    Cycle left_queue() const { return sent.cycle - SHIFT; }
    void flush() { dispatch_stall = decode_stall = NONE; }

    // `front` is the first cycle in which fetch can deliver. Whatever is much older is of no
    // effect.
    void forget_before(Cycle front)
    {
        const Cycle oldest = shifted(front) - LOOK_BACK;
        for (Stage *stage : {&sent, &decoded})
            if (stage->cycle < shifted(front))
                *stage = {std::max(stage->cycle, oldest), 0};
        dispatched = std::max(dispatched, oldest);
        for (Cycle *stall : {&dispatch_stall, &decode_stall})
            if (*stall != NONE)
                *stall = std::max(*stall, oldest);
    }

    // Only after forget_before(front).
    void save(SnapshotWriter &writer, Cycle front) const
    {
        for (const Cycle time :
             {sent.cycle, decoded.cycle, dispatched, dispatch_stall, decode_stall})
            writer.put_after(shifted(front) - LOOK_BACK - 1, time);
        writer.put(sent.used << 4 | decoded.used);
    }

    void restore(SnapshotReader &reader, Cycle front)
    {
        for (Cycle *time :
             {&sent.cycle, &decoded.cycle, &dispatched, &dispatch_stall, &decode_stall}) {
            const uint64_t age = reader.get();
            *time = age == 0 ? NONE : shifted(front) - LOOK_BACK - 1 + age;
        }
        const uint64_t used = reader.get();
        sent.used = used >> 4;
        decoded.used = used & 15;
    }

  private:
    static constexpr Cycle ROUND_TRIP = 2;
    static constexpr Cycle LOOK_BACK = 3 * ROUND_TRIP; // a stall's effect over both links, and back
    static constexpr Cycle NONE = 0;
    static constexpr Cycle SHIFT = LOOK_BACK + 1; // keeps what is remembered above NONE
    static Cycle shifted(Cycle cycle) { return cycle + SHIFT; }

    void stall_dispatch(Cycle cycle)
    {
        dispatch_stall = cycle;
        if (decode_stall == NONE)
            decode_stall = cycle + ROUND_TRIP;
    }

    uint32_t width;
    Stage sent;
    Stage decoded;
    Cycle dispatched = SHIFT;
    // Since when each has been stalled, until the stage before it has been let go again.
    Cycle dispatch_stall = NONE;
    Cycle decode_stall = NONE;
};

} // namespace opgain
