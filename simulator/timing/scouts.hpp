// A step through a large memo waits for the host's memory, and the next step cannot begin before.
// So scouts first walk many parts of the trace side by side, and wait together. They only bring
// edges near, and change no result.
#pragma once

#include "timing/edge_table.hpp"
#include "timing/effects.hpp"

#include <array>
#include <vector>

namespace opgain {

// A scout starts from a guess, and guesses again where it meets an unknown edge. A pipeline soon
// forgets its past, so after a few steps the scout is mostly in the true state.
class Scouts {
  public:
    void suggest(PathId path, State after)
    {
        if (path >= guesses.size())
            guesses.resize(path + 1, NO_GUESS);
        if (guesses[path] == NO_GUESS)
            guesses[path] = after;
    }

    [[gnu::noinline]] void run_ahead(const Trace &trace, State start, EdgeTable &edges,
                                     const StateTable &states, const Effects &effects)
    {
        const size_t length = trace.steps.size() / COUNT;
        if (length < LEAST_STEPS)
            return;
        guesses.resize(trace.paths.size(), NO_GUESS);
        std::array<Scout, COUNT> scouts;
        for (size_t place = 0; place < COUNT; place++) {
            const Step *first = &trace.steps[place * length];
            scouts[place] = {first, first + length,
                             place == 0 ? start : guesses[(first - 1)->path]};
        }

        const EdgeTable::Recent recent = edges.recent();
        for (Scout *end = scouts.data() + COUNT; end != scouts.data();) {
            for (Scout *scout = scouts.data(); scout < end; scout++) {
                const PathId path = scout->step->path;
                State &guess = guesses[path];
                if (const Edge &edge = recent.home_of(scout->state, path);
                    edge.is(scout->state, path)) [[likely]] {
                    guess = edge.to;
                } else if (scout->awaited != scout->step) {
                    edges.prefetch(scout->state, path);
                    scout->awaited = scout->step;
                    continue;
                } else if (const Edge *found = edges.find(scout->state, path)) {
                    guess = found->to;
                    __builtin_prefetch(&effects.at(found->effect));
                } else if (scout->state != NO_GUESS) {
                    states.prefetch(scout->state); // to learn from
                }
                scout->state = guess;
                if (++scout->step == scout->end) [[unlikely]]
                    *scout = *--end;
            }
        }
    }

  private:
    struct Scout {
        const Step *step = nullptr;
        const Step *end = nullptr;
        State state = 0;
        const Step *awaited = nullptr; // the host has been asked for the edge of this one
    };

    static constexpr size_t COUNT = 16;
    static constexpr size_t LEAST_STEPS = 16; // for each
    // It is looked up like any state, so it must be aligned like one.
    static constexpr State NO_GUESS = UINT32_MAX / sizeof(Edge) * sizeof(Edge);

    std::vector<State> guesses; // by path: a state that it has lately led to
};

} // namespace opgain
