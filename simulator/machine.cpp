#include "machine.hpp"

#include "error.hpp"

#include <algorithm>
#include <bit>
#include <initializer_list>

namespace opgain {
namespace {

constexpr int64_t MAX_L2 = 1 << 26;
constexpr int64_t MAX_WAIT = 255;

// Users' values are checked before they get here. These checks keep the simulator sound when it
// is called directly.
class Reader {
  public:
    explicit Reader(const Settings &settings) : settings(settings) {}

    bool flag(const std::string &key) const { return value<bool>(key); }

    uint32_t number(const std::string &key, int64_t low = 1, int64_t high = 1 << 24) const
    {
        const auto found = value<int64_t>(key);
        if (found < low || found > high)
            refuse(key);
        return found;
    }

    uint32_t power_of_two(const std::string &key, int64_t low = 1, int64_t high = 1 << 24) const
    {
        const uint32_t found = number(key, low, high);
        if (!std::has_single_bit(found))
            refuse(key);
        return found;
    }

    unsigned choice(const std::string &key, std::initializer_list<const char *> choices) const
    {
        const auto *found = std::ranges::find(choices, value<std::string>(key));
        if (found == choices.end())
            refuse(key);
        return found - choices.begin();
    }

    CacheShape cache(const std::string &name) const
    {
        const uint32_t line = power_of_two(name + ".line", 16, 256);
        if (number(name + ".size", 0) == 0)
            return {0, 1, line};
        const uint32_t size = power_of_two(name + ".size", line);
        return {size, power_of_two(name + ".ways", 1, std::min(size / line, MAX_WAYS)), line};
    }

    Unit unit(const std::string &name) const
    {
        const std::string prefix = "units." + name;
        return {name, number(prefix + ".count", 0, 8), number(prefix + ".latency", 1, 256),
                number(prefix + ".interval", 1, 256)};
    }

    // A machine that was stored before these keys existed lacks them.
    bool has_number(const std::string &key) const
    {
        return settings.contains(key) && !std::holds_alternative<std::string>(settings.at(key));
    }
    bool says(const std::string &key, const std::string &word) const
    {
        return settings.contains(key) && value<std::string>(key) == word;
    }

    PredictorShape::Rules branch_rules() const
    {
        if (!says("branch.rules", "gem5"))
            return PredictorShape::SimpleScalar;
        return says("core.order", "in-order") ? PredictorShape::Minor : PredictorShape::O3;
    }

    CacheShape second_level() const
    {
        if (!has_number("l2.size") || number("l2.size", 0, MAX_L2) == 0)
            return {};
        const uint32_t line = cache("dcache").line;
        if (cache("icache").line != line)
            refuse("icache.line");
        const uint32_t size = power_of_two("l2.size", line, MAX_L2);
        return {size, power_of_two("l2.ways", 1, std::min(size / line, MAX_WAYS)), line};
    }

    MemoryShape memory() const
    {
        const bool limits_misses = has_number("dcache.mshrs");
        return {.latency = number("memory.latency", 1, 2000),
                .bus_bytes = power_of_two("memory.bus_bytes"),
                .l2_latency = second_level().size != 0 ? number("l2.latency", 1, 2000) : 0,
                .mshrs = limits_misses ? number("dcache.mshrs") : MemoryShape::UNLIMITED,
                .blocks_when_full = limits_misses && says("dcache.when_full", "all-wait"),
                .limits_bandwidth = says("memory.bandwidth", "bus")};
    }

    BusShape bus(const CacheShape &dcache, uint32_t data_wait) const
    {
        const auto or_zero = [&](const char *key) { return has_number(key) ? number(key, 0) : 0; };
        return {.latency = number("bus.latency"),
                .bytes = number("bus.bytes"),
                .core_mhz = number("core.mhz"),
                .bus_mhz = number("bus.mhz"),
                .device_mhz = number("coprocessor.mhz"),
                .burst = settings.contains("bus.burst") && flag("bus.burst"),
                .posted_writes = or_zero("bus.posted_writes"),
                .interrupt_latency = or_zero("bus.interrupt_latency"),
                .dma = {.line = dcache.line,
                        .beat_bytes = memory().bus_bytes,
                        .latency = dcache.size != 0 ? memory().latency : 1 + data_wait,
                        .snoop_cycles = or_zero("bus.snoop_latency")}};
    }

    TwoStageShape two_stage() const
    {
        number("core.width", 1, 1);
        number("icache.size", 0, 0);
        number("dcache.size", 0, 0);
        return {number("two_stage.prefetch_words", 2, 16), number("two_stage.high_product", 0, 256),
                number("two_stage.rotate", 0, 256), number("two_stage.zero_divisor", 1, 256)};
    }

  private:
    [[noreturn]] static void refuse(const std::string &key)
    {
        throw RunError("The machine has no valid value for " + key + ".");
    }

    template <class Type> const Type &value(const std::string &key) const
    {
        const auto found = settings.find(key);
        if (found == settings.end() || !std::holds_alternative<Type>(found->second))
            refuse(key);
        return std::get<Type>(found->second);
    }

    const Settings &settings;
};

} // namespace

unsigned Core::unit_named(const std::string &name) const
{
    return std::ranges::find(units, name, &Unit::name) - units.begin();
}

Machine read_machine(const Settings &settings, const std::vector<std::string> &extension_units)
{
    const Reader read(settings);
    const Isa isa =
        settings.contains("core.isa")
            ? static_cast<Isa>(read.choice("core.isa", {"armv5te", "rv32im", "rv32imc"}))
            : Isa::Armv5te;
    const Predictors predictors{
        .icache = read.cache("icache"),
        .dcache = read.cache("dcache"),
        .l2 = read.second_level(),
        .times_write_backs = read.memory().limits_bandwidth,
        .branch =
            {
                .direction = static_cast<PredictorShape::Direction>(
                    read.choice("branch.predictor", {"bimodal", "not-taken", "perfect", "none"})),
                .entries = read.power_of_two("branch.entries"),
                .btb_sets = read.power_of_two("branch.btb_sets", 1, 65536),
                .btb_ways = read.number("branch.btb_ways", 1, 16),
                .return_stack = read.number("branch.return_stack", 0, 256),
                .predicts_pc_writes = read.flag("branch.predict_pc_writes"),
                .rules = read.branch_rules(),
                .index_shift = isa == Isa::Rv32imc ? 1U : 2U,
            },
        .isa = isa};
    Core core{
        .in_order = read.choice("core.order", {"in-order", "out-of-order"}) == 0,
        .width = read.number("core.width", 1, 8),
        .window = read.number("core.window", 1, 512),
        .lsq = read.number("core.lsq", 1, 256),
        .fetch_queue = read.number("core.fetch_queue", 1, 64),
        .address_uops = read.flag("core.address_uops"),
        .word_pairs = read.flag("core.word_pairs"),
        .split_flags = read.choice("core.flags", {"single", "split"}) == 1,
        .merges_predicated = read.choice("core.predication", {"skip", "merge"}) == 1,
        .front_end = read.number("core.front_end", 1, 32),
        .branch_penalty = read.number("branch.penalty", 0, 256),
        .units = {read.unit("alu"), read.unit("mul"), read.unit("mem")},
    };
    if (core.in_order) {
        core.strict_issue = read.choice("in_order.issue", {"loose", "strict"}) == 1;
        core.taken_bubble = read.number("in_order.taken_bubble", 0, 32);
    } else {
        core.fetches_micro_ops =
            read.choice("out_of_order.fetch", {"instructions", "micro-ops"}) == 1;
        core.window_holds_all =
            read.choice("out_of_order.window_holds", {"computations", "all"}) == 1;
        if (read.choice("out_of_order.disambiguation", {"conservative", "perfect"}) == 1) {
            const std::string learns = "out_of_order.store_sets";
            core.disambiguation = settings.contains(learns) && read.flag(learns)
                                      ? Disambiguation::StoreSets
                                      : Disambiguation::Perfect;
        }
        core.skid_buffers = read.says("out_of_order.stalls", "skid");
        core.retire_delay = read.number("out_of_order.retire_delay", 0, 32);
    }
    if (predictors.icache.size == 0)
        core.code_wait = read.number("memory.code_wait", 0, MAX_WAIT);
    if (predictors.dcache.size == 0)
        core.data_wait = read.number("memory.data_wait", 0, MAX_WAIT);
    if (read.says("core.pipeline", "two-stage"))
        core.two_stage = read.two_stage();
    if (isa != Isa::Armv5te)
        core.units.insert(core.units.end(), {read.unit("poly_mul"), read.unit("div")});
    for (const std::string &name : extension_units)
        if (core.unit_named(name) == core.units.size())
            core.units.push_back(read.unit(name));
    if (core.units.size() > MAX_UNITS)
        throw RunError("A core has at most " + std::to_string(MAX_UNITS) +
                       " kinds of unit; load fewer extensions.");
    if (read.has_number("core.read_ports"))
        core.read_ports = read.number("core.read_ports");
    if (read.has_number("core.write_ports"))
        core.write_ports = read.number("core.write_ports");
    return {core, predictors, read.bus(predictors.dcache, core.data_wait), read.memory()};
}

} // namespace opgain
