// Turns the marked regions of one run into events.
#pragma once

#include "execute/executor.hpp"
#include "execute/operand_notes.hpp"
#include "leaks/channel.hpp"
#include "leaks/survey.hpp"

namespace opgain::leaks {

struct Scope {
    std::optional<uint32_t> region; // or else every one that is marked
    bool whole_program = false;
};

class Witness {
  public:
    // The events go into the survey. With a channel they go there, and the survey is only read.
    // With `sampled_blocks` there are none: so many blocks give `sample`, and then the run fails.
    Witness(Survey &survey, Scope scope, Channel *channel, uint64_t sampled_blocks)
        : survey(survey), scope(scope), channel(channel), sampled_blocks(sampled_blocks)
    {
    }

    OperandNotes &start(const InstructionSet &set, const Machine &machine);
    // Of one trace. Host code takes no sample, and a long trace's notes outgrow the host's cache.
    size_t most_blocks() const { return !is_open() ? TRACE_STEPS : sampled_blocks != 0 ? 1 : 256; }
    void see(const Executor &executor, Executor::Stop stop);
    void forget_paths() { plans_of_paths.clear(); }
    // Of the instruction that ended the last trace. It arrived in `cycle`.
    void see_device(uint64_t cycle, uint64_t waited);
    void see_dma(uint32_t address, std::span<const uint8_t> bytes, bool writes);
    // How long the core must stand still before a mark. Every secret's region then begins at the
    // same phase of the devices' clock, however long the code before it took.
    uint64_t wait_before_region(uint64_t cycle) const;
    // The `waited` cycles before `cycle` are those in which posted writes ended.
    void see_mark(const Executor &executor, bool begins, uint64_t cycle, uint64_t waited);
    void finish(const Executor &executor);

    // A digest of the values that the regions work on.
    uint64_t sample() const { return notes ? mix(notes->sample, dma_sample) : 0; }
    bool is_cut_short() const { return sampled_blocks != 0 && blocks_seen >= sampled_blocks; }

    bool saw_region = false;
    // Digests of the addresses that DMA read and wrote. A burst's place among the events would
    // follow from timing, so they are kept apart: by the last store to a device, and in all.
    std::map<SiteId, std::array<uint64_t, 2>> transfers;
    std::array<uint64_t, 2> all_transfers{};

  private:
    // An event's value is its step's note under the mask, or the constant.
    struct Planned {
        const uint32_t *note;
        uint32_t mask;
        uint32_t constant;
        SiteId site;
    };
    struct Plan {
        std::vector<Planned> events;
        std::vector<SiteId> conditions;
    };

    bool is_open() const { return scope.whole_program || open_regions != 0; }
    SiteId number(const Site &site);
    const Plan &find_plan(const Executor &executor, size_t step);
    void plan_instruction(const Block &block, const Path &path, size_t place, bool executed,
                          Plan &plan);
    bool is_slower_if_executed(const StaticInstruction &it) const;
    uint32_t further_cycles(const StaticInstruction &it, const Path &path, bool executed) const;
    void emit(SiteId site, uint64_t value);
    void emit_wait(const Site &site, uint64_t cycle, uint64_t waited);
    void flush();

    Survey &survey;
    Scope scope;
    Channel *channel;
    uint64_t sampled_blocks;
    uint64_t blocks_seen = 0;
    uint64_t dma_sample = 0;
    const InstructionSet *isa = nullptr;
    Core core{};
    uint32_t clock_period = 1;
    std::unique_ptr<OperandNotes> notes;
    unsigned open_regions = 0;
    Batch batch;
    // The survey reads a small batch from the host's cache. A large one spares switches of threads.
    size_t batch_events = channel == nullptr ? 1 << 10 : 1 << 14;
    std::vector<Action> actions;
    // Paths that differ only in their misses and guesses share one.
    std::map<std::tuple<uint32_t, uint8_t, uint8_t, uint32_t>, Plan> plans;
    std::vector<const Plan *> plans_of_paths;
    SiteId last_access = EXIT; // of the last trace, if it ended on the bus
    SiteId last_device_store = EXIT;
    uint64_t last_answer = 0; // of a device, or else the region's first cycle
};

} // namespace opgain::leaks
