// Multi-segment Karatsuba multiplication on the FFCP's two-stage datapath.
#ifndef OPGAIN_COPROCESSORS_FFCP_SEGMENTS_HPP
#define OPGAIN_COPROCESSORS_FFCP_SEGMENTS_HPP

#include "../common/field.hpp"

#include <vector>

namespace coprocessor {

class SegmentMultiplier {
  public:
    struct Product {
        Polynomial value;
        unsigned cycles;
    };

    explicit SegmentMultiplier(unsigned segments);

    // Runs the state machine. `width` is the bits of a segment.
    Product multiply(const Field &field, unsigned width, const Polynomial &a,
                     const Polynomial &b) const;

  private:
    // What the state machine does in one cycle.
    struct State {
        unsigned segment;
        bool load; // the accumulators take the segment, instead of adding it
        // What the second stage does, a cycle later, with the product of the accumulators.
        bool shift = false;   // first move the result up by a segment
        unsigned pattern = 0; // then add the product i segments up, for each set bit i
    };

    std::vector<State> states;
};

} // namespace coprocessor

#endif
