// Runs the program block by block, and writes down the paths that it takes.
#pragma once

#include "execute/host/translator.hpp"
#include "execute/known_code.hpp"
#include "execute/wrong_path_scout.hpp"

#include <memory>
#include <vector>

namespace opgain {

class Executor {
  public:
    // Why `run` returned. Timing must take the trace before anything else is called.
    enum class Stop : uint8_t {
        Continue,
        WantsBus,
        WantsPrivateBus,
        WantsCounters,
        WantsTime,
        BeginRegion,
        EndRegion,
        Exit
    };

    // How far it may run ahead of timing.
    enum class Stride : uint8_t { Trace, Block, Instruction };

    // A block becomes host code once it has been interpreted `translate_after` times.
    Executor(const InstructionSet &isa, KnownCode &code, const Program &program,
             const std::vector<std::string> &arguments, Console &console,
             std::span<const Extension> extensions, const Predictors &predictors, Bus &bus,
             std::optional<uint32_t> translate_after, OperandNotes *notes = nullptr);

    // These throw a RunError when the program goes wrong.
    Stop run(Stride stride, size_t most_blocks = TRACE_STEPS);
    // After either bus was wanted and acquired: carries out the instruction that ends the trace.
    void use_bus();
    // After WantsCounters: likewise, for an instruction that reads one.
    void read_counters(uint64_t cycles);
    // After WantsTime: completes the system call that asked for it.
    void tell_time(uint64_t cycles, uint32_t mhz)
    {
        opgain::tell_time(cycles, mhz, cpu.data.memory, console);
    }

    Trace trace() const
    {
        return {paths.all(),
                {state->steps.data(), state->step_count},
                {state->store_distances.data(), state->fill_distances.data()}};
    }
    DataPort &data() { return cpu.data; }
    const Cpu &processor() const { return cpu; }
    const Block &next_block() const { return *state->next; }
    bool is_at_trap() const { return is_trap(state->next->ending); }
    uint32_t marked_region() const { return region; }
    const StaticInstruction &mark() const { return *last_mark; }
    uint64_t instructions() const { return state->instruction_count; }
    uint64_t translated_instructions() const { return translated_count; }
    std::string location() const { return program.locate(last_address); }
    const Block &block_numbered(uint32_t serial) const { return blocks.numbered(serial); }
    void report(Counters &counters) const { cpu.data.caches.report(counters); }

    // A program with many cache misses keeps finding new paths.
    size_t path_count() const { return paths.all().size(); }
    void forget_paths();
    size_t blocks_met() const { return blocks.met_in_this_run(); }

  private:
    struct EndRun {
        KnownCode *code;
        void operator()(ExecutionState * /*state*/) const { code->state.reset(); }
    };

    Stop run_blocks(size_t most_steps);
    void translate(Block &block);
    const Op *run_host_code(size_t most_steps);
    Block &successor_of(Block &block, bool taken);
    Stop trap(Block &block);
    void stop_for_bus(Block &block);
    void stop_before_straddling(Block &block);
    void fetch_lines(uint32_t start, uint32_t end);
    void record_cut(Block &block, unsigned length);
    PathId *row_for(Block &block, unsigned cut_length = 0);
    void record(Block &block, Flow flow);
    void start_trace();
    void append(PathId path, const Block &block);
    PathId path_for(Block &block, const Events &events, const WrongPath *wrong_path = nullptr);
    Block &follow(uint32_t from, uint32_t address, Context context);
    [[noreturn]] void fail(uint32_t culprit, const std::string &deed) const;

    std::unique_ptr<ExecutionState, EndRun> state;
    Cpu &cpu = state->cpu;
    const InstructionSet &isa;
    const Program &program;
    Console &console;
    BlockCache &blocks;
    WrongPathScout scout{isa, *state, blocks};
    uint64_t translate_after;               // or NEVER
    std::unique_ptr<Translator> translator; // made when the first block is hot
    uint64_t translated_count = 0;
    uint32_t last_address = 0;
    const StaticInstruction *last_mark = nullptr;
    uint32_t region = 0;
    uint64_t mark_count = 0;

    PathTable &paths;
    std::vector<Op> bus_ops; // what is left of the instruction that waited for the bus
};

} // namespace opgain
