// Parts of a run on a two-stage core, each with all that it takes to replay it on the real one.
#pragma once

#include "execute/executor.hpp"
#include "timing/core_model.hpp"

#include <map>
#include <string>
#include <vector>

namespace opgain {

// Cycles from `start` to before `end`. A program's first is 1.
struct CycleSpan {
    Cycle start;
    Cycle end;
};

struct ExcerptRequest {
    struct Wanted {
        Cycle watch_from; // early enough to find where a replay can begin
        CycleSpan span;
    };
    std::vector<Wanted> wanted; // in order. Without any, the run only tells where its cycles lie
    Cycle longest_block = 1;    // a guess: if it is too low, `missed` may say so
    Cycle warm_up = 0;
    bool follows_modules = false; // that keep state, which takes watching every instruction
};

struct Excerpts {
    struct Access {
        uint32_t address; // of a word
        uint8_t lanes;
        bool writes;
        uint32_t word;
    };

    struct Step {
        uint32_t address;
        uint32_t word;
        uint8_t size;
        uint32_t next; // the address of the instruction after it
        Cycle first;
        Cycle last;
        bool waited; // for its fetch, which thus ended in the cycle before its first
        bool is_extension;
        bool calls_system;
        std::vector<Access> accesses;
        std::vector<std::pair<unsigned, uint32_t>> changes; // by place in `state`
    };

    // A core that jumps to the first instruction takes them all in the run's own cycles.
    struct Passage {
        Cycle start; // with the first instruction's wait
        // The registers, the hidden words, and a bit each for stopped cycles and instructions.
        std::vector<uint32_t> state;
        std::map<uint32_t, uint32_t> code; // all that the core could read ahead, too
        std::vector<Step> steps;
    };

    // Region 0 is made of these two. In an idle cycle the core waits for the bus, and fetch rests.
    std::vector<CycleSpan> awake;
    std::vector<CycleSpan> idle;
    std::vector<CycleSpan> idle_anywhere;
    bool modules_keep_state = false; // and may have run

    // They cover what was wanted, and each instruction of a module that keeps state.
    std::vector<Passage> passages;
    std::map<std::string, unsigned> hidden_words; // each plug-in's first place in `state`
    bool missed = false;
};

class Excerpter : public Watcher {
  public:
    Excerpter(const InstructionSet &isa, const ExcerptRequest &request,
              std::span<const Extension> extensions, uint32_t code_wait);

    // Before each round: how many blocks it may run. None asks for a single instruction.
    size_t prepare(const Executor &executor, Cycle now);
    void finish_round(const Executor &executor, Executor::Stop stop, Cycle now);

    void retired(const StaticInstruction &instruction, unsigned index, const MicroOp &op,
                 const Timeline &timeline, const Slots &charged) override;
    // The bus holds the core for the cycles after `now`.
    void hold(Cycle now, Cycle cycles);
    // A mark has had the cycles after `before`, up to `now`.
    void mark(uint32_t region, bool begins, Cycle before, Cycle now);
    Excerpts finish(const Executor &executor, Cycle now);

  private:
    void read_state(const Cpu &cpu, std::vector<uint32_t> &words) const;
    void note_accesses(const StaticInstruction &instruction, const Cpu &cpu);
    void note_memory_operand(const StaticInstruction &instruction, const Cpu &cpu);
    void note_words(const Memory &memory);
    void keep(const Memory &memory);
    void close_passage();
    void count_up_to(Cycle end, Cycle resumed);

    const InstructionSet &isa;
    const ExcerptRequest &request;
    uint32_t code_wait;
    unsigned register_count;
    Excerpts found;

    bool has_region = false;
    bool is_counting = true;
    Cycle counted_from = 1;

    size_t next_wanted = 0;
    bool is_watching = false;
    std::optional<Excerpts::Passage> passage;
    size_t needed_steps = 0; // of it

    // Of the instruction at hand.
    Excerpts::Step step{};
    bool changes_module = false;
    std::vector<uint32_t> state_before, state_after;
    std::vector<Action> actions;
    unsigned loaded_place = 0;
    uint64_t instructions_before = 0;
    Cycle start = 0, fetched = 0, own_cycles = 0;
};

} // namespace opgain
