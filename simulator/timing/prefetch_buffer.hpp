// The fetch stage of a small core: it reads ahead, a word at a time, from a memory that serves one
// request at a time. The rules are those of Ibex's prefetch buffer.
#pragma once

#include "timing/snapshot.hpp"
#include "trace/instruction.hpp"

namespace opgain {

// Its state is that of the start of the current cycle.
class PrefetchBuffer {
  public:
    PrefetchBuffer(uint32_t depth, uint32_t wait_states) : depth(depth), wait_states(wait_states)
    {
        restart();
    }

    // The current cycle asks an idle memory for the first word.
    void restart() { state = {.answer_in = 2 + wait_states}; }
    // The current cycle drops what was read ahead, and asks for a branch's target.
    void redirect() { state.redirecting = true; }
    bool redirecting() const { return state.redirecting; }
    bool is_at_rest() const { return state.words == depth && !state.redirecting; }

    // Cycles in which the core takes no instruction.
    void pass(Cycle cycles)
    {
        for (; cycles != 0 && !is_at_rest(); cycles--)
            tick(false);
    }

    // Hands over the next instruction as soon as all of it has arrived. Returns the cycles that
    // passed before the one in which it did.
    Cycle take(const StaticInstruction &instruction)
    {
        const unsigned end = instruction.address % 4 + instruction.size;
        const unsigned words = end > 4 ? 2 : 1;
        Cycle waited = 0;
        for (; state.redirecting || words_at_hand() < words; waited++)
            tick(false);
        tick(end >= 4);
        return waited;
    }

    void save(SnapshotWriter &writer) const
    {
        for (const uint32_t count : {state.words, state.answer_in})
            writer.put(count);
        for (const bool flag :
             {state.answer_is_stale, state.asking, state.request_is_stale, state.redirecting})
            writer.put(flag ? 1 : 0);
    }

    void restore(SnapshotReader &reader)
    {
        for (uint32_t *count : {&state.words, &state.answer_in})
            *count = reader.get();
        for (bool *flag :
             {&state.answer_is_stale, &state.asking, &state.request_is_stale, &state.redirecting})
            *flag = reader.get() != 0;
    }

  private:
    // A stale word is from before a redirect. The memory delivers it all the same.
    struct State {
        uint32_t words = 0;
        uint32_t answer_in = 0; // 1 is this cycle, and 0 an idle memory
        bool answer_is_stale = false;
        bool asking = false; // a request that the busy memory has not taken cannot be withdrawn
        bool request_is_stale = false;
        bool redirecting = false;
    };

    // A word can be used in the cycle in which it arrives.
    uint32_t words_at_hand() const
    {
        return state.words + (state.answer_in == 1 && !state.answer_is_stale ? 1 : 0);
    }

    void tick(bool uses_up_a_word)
    {
        const bool has_room = state.words + (state.answer_in != 0 ? 1 : 0) < depth;
        const bool asks = state.asking || state.redirecting || has_room;
        const bool request_is_stale = state.asking && (state.redirecting || state.request_is_stale);
        State next{.words = state.redirecting ? 0 : words_at_hand() - (uses_up_a_word ? 1 : 0)};
        if (state.answer_in > 1) {
            next.answer_in = state.answer_in - 1;
            next.answer_is_stale = state.answer_is_stale || state.redirecting;
            next.asking = asks;
            next.request_is_stale = request_is_stale;
        } else if (asks) {
            next.answer_in = 1 + wait_states;
            next.answer_is_stale = request_is_stale;
        }
        state = next;
    }

    uint32_t depth;
    uint32_t wait_states;
    State state;
};

} // namespace opgain
