// A resolved machine. opgain/model/core_keys.py gives each key's range, default and meaning, and
// the back end checks every value against that before it gets here.
#pragma once

#include <opgain/host_shapes.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace opgain {

using Settings = std::map<std::string, std::variant<bool, int64_t, double, std::string>>;

constexpr uint32_t UNLIMITED = UINT32_MAX;

struct CacheShape {
    uint32_t size; // 0 if there is no such cache
    uint32_t ways;
    uint32_t line;
    bool operator==(const CacheShape &) const = default;
};

struct PredictorShape {
    enum Direction : uint8_t { Bimodal, NotTaken, Perfect, None };
    enum Rules : uint8_t { SimpleScalar, O3, Minor };
    Direction direction;
    uint32_t entries;
    uint32_t btb_sets;
    uint32_t btb_ways;
    uint32_t return_stack;
    bool predicts_pc_writes;
    Rules rules;
    unsigned index_shift; // leaves out the bits that are zero in every instruction's address
    bool operator==(const PredictorShape &) const = default;
};

// How long lines take to reach the first-level caches.
struct MemoryShape {
    uint32_t latency;
    uint32_t bus_bytes;
    uint32_t l2_latency; // 0 if there is no second level
    uint32_t mshrs;
    bool blocks_when_full;
    bool limits_bandwidth;
    uint32_t write_buffer; // lines

    uint32_t beats(uint32_t bytes) const { return (bytes + bus_bytes - 1) / bus_bytes; }
    bool operator==(const MemoryShape &) const = default;
};

using host::BusShape;

// What is simulated in program order, without a clock. Machines that agree on it meet the same
// misses and mispredictions, so one execution serves them all.
struct Predictors {
    CacheShape icache;
    CacheShape dcache;
    CacheShape l2; // of size 0 if there is none
    bool times_write_backs;
    PredictorShape branch;
    uint32_t wrong_path; // the most instructions that one is followed for
    std::string isa;
    bool bitmanip;
    bool operator==(const Predictors &) const = default;
};

struct Unit {
    std::string name;
    uint32_t count;
    uint32_t latency;
    uint32_t interval;
    bool operator==(const Unit &) const = default;
};

// The first entries of Core::units.
enum BuiltInUnit : uint8_t { ALU, MUL, MEM };
constexpr unsigned MAX_UNITS = 15;

struct TwoStageShape {
    uint32_t prefetch_words;
    uint32_t high_product;
    uint32_t rotate;
    uint32_t zero_divisor;
    bool operator==(const TwoStageShape &) const = default;
};

struct ThreeStageShape {
    uint32_t prefetch_words;
    bool folds_if_then;
    bool operator==(const ThreeStageShape &) const = default;
};

enum class Disambiguation : uint8_t { Conservative, Perfect, StoreSets };

struct Core {
    bool in_order;
    uint32_t width;
    uint32_t window;
    uint32_t lsq;
    uint32_t fetch_queue;
    bool address_uops;
    bool word_pairs;
    bool split_flags;
    bool merges_predicated;
    uint32_t front_end;
    // Those of the other order keep these values.
    bool strict_issue = false;
    uint32_t taken_bubble = 0;
    bool fetches_micro_ops = false;
    bool window_holds_all = false;
    Disambiguation disambiguation = Disambiguation::Conservative;
    uint32_t store_set_period = 0; // 0 if they are never cleared
    bool skid_buffers = false;
    uint32_t retire_delay = 0;
    uint32_t branch_penalty;
    std::vector<Unit> units;
    // Both are 0 behind a cache.
    uint32_t code_wait = 0;
    uint32_t data_wait = 0;
    std::optional<TwoStageShape> two_stage;
    std::optional<ThreeStageShape> three_stage;
    bool queues_device_accesses = false;
    bool forwards_whole_loads = false; // only from a store that has all of their bytes
    // Of one issue slot.
    uint32_t read_ports;
    uint32_t write_ports;

    // Such a core holds each instruction until it is done.
    bool is_small() const { return two_stage || three_stage; }
    unsigned unit_named(const std::string &name) const;
    bool operator==(const Core &) const = default;
};

struct Machine {
    Core core;
    Predictors predictors;
    BusShape bus;
    MemoryShape memory;
};

const std::string &isa_of(const Settings &settings);

// `further_units` are the kinds that the instruction set and the loaded extensions name, and
// `code_alignment` is that of instructions, in bytes.
Machine read_machine(const Settings &settings, const std::vector<std::string> &further_units,
                     unsigned code_alignment);

} // namespace opgain
