// Drives one executor, and the timers of all machines that share it.
#pragma once

#include "execute/executor.hpp"
#include "run/call_profiler.hpp"
#include "run/dma_memory.hpp"
#include "run/kept_work.hpp"
#include "run/regions.hpp"
#include "run/simulation.hpp"
#include "timing/timer.hpp"

#include <deque>
#include <memory>

namespace opgain {

// The program reads its clock, and so may take another way on each machine.
struct CannotShare : std::exception {};

class Execution {
  public:
    // The machines agree on their predictors. With devices on the bus there is only one.
    Execution(const InstructionSet &isa, const Program &program, const Request &request,
              std::span<const Extension> extensions, std::vector<Machine> machines, Bus &bus,
              Console &console, KeptProgram *kept = nullptr);

    // Throws a RunError if the program fails. A failure of one machine is in its result.
    std::vector<Result> run(const std::function<void()> &pulse);
    // These are for after `run`.
    bool can_be_kept() const;
    std::vector<KeptTimer> give_up_timers() { return std::move(held_timers); }

  private:
    Executor::Stride stride() const;
    void hide_old_paths(const Trace &trace);
    void time(const Trace &trace, Executor::Stride stride);
    void count_calls(const Trace &trace);
    void use_bus();
    void use_private_bus();
    void queue_for_bus();
    void hold_core(Cycle cycles);
    void end_posted_writes();
    Cycle cycle_for_program() const;
    void mark(bool begins);
    void close_stretch();
    RegionResult summarise(const Region &region, size_t machine) const;

    const InstructionSet &isa;
    const Program &program;
    const Request &request;
    std::span<const Extension> extensions;
    std::vector<Machine> machines;
    Bus &bus;
    std::unique_ptr<KnownCode> own_code; // unless it is kept
    bool has_old_paths;                  // of earlier runs
    bool has_forgotten_paths = false;
    size_t blocks_timed = 0; // of those met
    Executor executor;
    std::optional<Recorder> recorder;
    std::optional<Excerpter> excerpter;
    std::vector<KeptTimer> held_timers;
    std::vector<Timer *> timers;        // the same
    std::deque<CallProfiler> profilers; // one for each timer, or none
    std::unique_ptr<DmaMemory> dma_memory;
    uint32_t last_path = 0;
    std::vector<Result> results;
    Regions regions;
    Counters counted;
    PathRuns path_runs;
    std::map<uint32_t, uint64_t> calls;
    uint32_t caller = UINT32_MAX; // the function that ran last, unless it has just made a call
};

} // namespace opgain
