// Times a trace on one machine: through the memo while that pays, else through the pipeline.
#pragma once

#include "timing/clearing_schedule.hpp"
#include "timing/instruction_cycles.hpp"
#include "timing/ledger.hpp"
#include "timing/tally.hpp"

namespace opgain {

class Memo;

struct TimerOptions {
    size_t memo_bytes = 0; // 0 leaves all to the plain model
    bool profile = false;  // it takes the watcher's place
    Watcher *watcher = nullptr;
};

class Timer {
  public:
    Timer(const Machine &machine, const Splitter &splitter, const TimerOptions &options);
    Timer(const Timer &) = delete;
    Timer &operator=(const Timer &) = delete;
    ~Timer();

    void advance(const Trace &trace);
    // The same without the memo, whose states forget how the path used the memory's bus.
    void advance_plainly(const Trace &trace);
    // How many accesses the path's last instruction makes, each of which has had one cycle.
    unsigned accesses_ending(const Path &path);
    // The whole core stands still while a device holds the last instruction of `path`.
    void block(uint32_t path, Cycle cycles);
    // For a core that queues device accesses instead: what the last path's last instruction asks of
    // the bus, and the wait for the answers. Returns how much later the instruction retires.
    const BusRequests &bus_requests() const { return requests; }
    Cycle await_bus(uint32_t number, const Path &path, const BusDelays &delays);
    // For DMA: takes the first `beats` free cycles from `from` on, and returns `from` plus the
    // wait. `from` may lie within the last path, if that was timed plainly.
    Cycle book_memory_bus(Cycle from, uint32_t beats);
    void drain();
    // Drains. The mark's own cycles pass on the clock, but are in no tally.
    void pass_mark(const StaticInstruction &mark);
    Cycle now() const { return clock; }
    // Those that `close` would give.
    Cycle open_cycles() const { return clock - closed_at; }

    // All since the last call.
    Tally close(std::span<const Path> paths);
    // Only when closed: the paths are about to be numbered afresh.
    void forget_paths();

    // Only when drained and closed: begins another run over the same paths, with all that the memo
    // knows. Not with store sets.
    void restart(size_t memo_bytes);
    // Of the next trace's paths, only so many count as new, however many this timer has not met.
    void expect_new_paths(const Trace &trace, size_t count)
    {
        known_paths = trace.paths.size() - std::min(count, trace.paths.size());
    }
    size_t memo_size() const;

  private:
    template <class Advance> void advance_by_periods(Trace trace, Advance advance);
    void run(const Trace &trace);
    void run_plainly(const Trace &trace);
    void run_in_host_code(Trace trace);
    void collect_load_records();
    void leave_memo();
    void clear_memo();
    void pace_memo(uint64_t steps);
    std::span<const MicroOp> ops_ending(const Path &path);
    void profile(const Path &path, uint64_t runs, Cycle cycles, Tally &tally);
    void count(const Path &path, uint64_t runs, Tally &tally);

    uint32_t width;
    bool queues_device_accesses;
    TimerOptions options;
    MicroOpCache micro_ops;
    std::unique_ptr<CoreModel> pipeline;
    CycleDivider divider;
    std::unique_ptr<Memo> memo;
    std::vector<SnapshotByte> first_state;
    bool has_host_code; // it tells nothing of single paths, so profiles do without
    Ledger ledger;
    BusRequests requests;
    std::unique_ptr<ClearingSchedule> clearing; // if there are store sets to clear
    LoadRecords load_records; // since the last close, but for those still in the ledger
    Cycle clock = 0;
    Cycle closed_at = 0;

    bool in_memo = false;
    size_t known_paths = 0;
    uint64_t memo_steps = 0;  // since the memo was cleared
    uint64_t plain_steps = 0; // to go before it is tried again
};

} // namespace opgain
