// What execution hands to timing: which instructions ran, and what happened to them.
#pragma once

#include "trace/instruction.hpp"
#include "trace/wrong_path.hpp"

#include <cstdint>
#include <span>

namespace opgain {

constexpr unsigned MAX_BLOCK_INSTRUCTIONS = 128;
constexpr unsigned MAX_BLOCK_LOADS = 64;
constexpr unsigned MAX_BLOCK_ACCESSES = 16 * MAX_BLOCK_INSTRUCTIONS; // words loaded or stored
constexpr unsigned MAX_BLOCK_CONDITIONALS = 4; // each doubles the paths through the block

// How fetch got past a path's last instruction.
enum class Flow : uint8_t {
    Straight,     // no branch, or one rightly guessed not taken
    Taken,        // rightly guessed
    Misfetched,   // put right when it is decoded
    Mispredicted, // put right when it has executed
};

// Straight-line code within one function.
struct Code {
    std::span<const StaticInstruction> instructions;
    uint32_t serial; // of the first instruction, among all that have been decoded
    uint32_t function;
    bool starts_function;
};

struct Events {
    uint8_t length = 0; // instructions that ran; a device access cuts the code short
    uint8_t passed = 0; // a bit for each conditional instruction
    Flow flow = Flow::Straight;
    bool ends_on_bus = false;
    // What the last instruction computed, or all its cycles if it is clocked. It ends its code.
    uint32_t extra_latency = 0;
    bool bus_is_private = false; // the core's own, and not the devices'

    bool operator==(const Events &) const = default;
};

// A line that a first-level cache lacked.
struct Miss {
    uint16_t place;          // counts the path's lines of code, or the words that it accessed
    bool from_memory;        // or else from the second level
    uint8_t write_backs : 2; // lines sent to memory to make room, where its bandwidth is limited
    uint8_t foreseen : 6;    // its place among the lines that wrong paths last wanted, or 0

    bool operator==(const Miss &) const = default;
};

using PathId = uint32_t; // a path's place among all

struct Path {
    const Code *code;
    Events events;
    std::span<const Miss> fetch_misses;
    std::span<const Miss> data_misses;
    const WrongPath *wrong_path; // null unless one wanted a line

    bool last_executed() const
    {
        bool last = false;
        for_each([&](const StaticInstruction &, uint32_t, bool executed) { last = executed; });
        return last;
    }

    // Calls visit(instruction, its serial number, whether its condition held).
    template <class Visit> void for_each(Visit visit) const
    {
        unsigned conditions = events.passed;
        uint32_t serial = code->serial;
        for (const StaticInstruction &instruction : code->instructions.first(events.length)) {
            const bool executed = !instruction.conditional || (conditions & 1) != 0;
            conditions >>= instruction.conditional ? 1 : 0;
            visit(instruction, serial++, executed);
        }
    }
};

// How many stores lie between a load and the last store to the same word.
using StoreDistance = uint8_t;
constexpr StoreDistance NO_RECENT_STORE = 255;

// How many lines the data cache has filled since the one that an access hits.
using FillDistance = uint32_t;
constexpr FillDistance NO_RECENT_FILL = UINT32_MAX;

// Timing may read this many distances beyond a step's own, though it makes no use of them.
constexpr unsigned SPARE_DISTANCES = 8;

// These stay out of the path because table look-ups vary them without end, and they seldom matter.
struct Distances {
    const StoreDistance *stores; // for each word that the code can load
    const FillDistance *fills;   // for each word that it did load or store
};

// One run along a path, and where its distances start in the trace's.
struct Step {
    PathId path;
    uint32_t stores;
    uint32_t fills;
};

struct Trace {
    std::span<const Path> paths;
    std::span<const Step> steps;
    Distances distances;

    const Path &path_of(const Step &step) const { return paths[step.path]; }
    Distances distances_of(const Step &step) const
    {
        return {distances.stores + step.stores, distances.fills + step.fills};
    }
};

} // namespace opgain
