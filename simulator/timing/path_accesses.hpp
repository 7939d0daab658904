// Hands a model the data accesses of one run along a path, and notes which distances it looks at.
#pragma once

#include "timing/core_model.hpp"

namespace opgain {

class PathAccesses {
  public:
    PathAccesses(const Path &path, Distances distances, std::vector<Sensitivity> *sensitivities)
        : misses(path.data_misses), distances(distances), sensitivities(sensitivities)
    {
    }

    bool has_misses() const { return !misses.empty(); }
    // Whether a short reach is worth working out.
    bool is_watched() const { return sensitivities != nullptr; }

    // A `word` counts those of the micro-operation at hand. Its misses must be taken in order.
    bool is_miss(unsigned word) const
    {
        return !misses.empty() && misses.front().place == access + word;
    }
    const Miss *take_miss(unsigned word)
    {
        if (!is_miss(word))
            return nullptr;
        const Miss *miss = misses.data();
        misses = misses.subspan(1);
        return miss;
    }

    // These give at most `reach`.
    uint32_t store_distance(unsigned word, uint32_t reach)
    {
        return look_at({reach, static_cast<uint16_t>(slot + word), false});
    }
    uint32_t fill_distance(unsigned word, uint32_t reach)
    {
        return look_at({reach, static_cast<uint16_t>(access + word), true});
    }

    void after(const MicroOp &op)
    {
        access += op.words;
        slot += op.role == MicroOp::Load ? op.words : 0;
    }
    // In place of `after`: the next micro-operation's first access, and its first loaded word.
    void move_to(unsigned next_access, unsigned next_slot)
    {
        access = next_access;
        slot = next_slot;
    }
    // An instruction has its slots even if its condition fails.
    void after(const StaticInstruction &it) { slot = first_slot += it.words_loaded; }

  private:
    uint32_t look_at(const Sensitivity &distance)
    {
        if (distance.reach == 0)
            return 0;
        if (sensitivities != nullptr)
            sensitivities->push_back(distance);
        return distance.read(distances);
    }

    std::span<const Miss> misses;
    Distances distances;
    std::vector<Sensitivity> *sensitivities;
    unsigned access = 0;
    unsigned slot = 0;
    unsigned first_slot = 0;
};

} // namespace opgain
