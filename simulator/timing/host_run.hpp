// Times a WindowPipeline's hot lean paths in host code, to which it lends the pipeline's state.
#pragma once

#include "timing/host/path_writer.hpp"
#include "timing/window_pipeline.hpp"

namespace opgain {

class WindowPipeline::HostRun : TimingFrame {
  public:
    static bool suits(const Machine &machine);
    explicit HostRun(WindowPipeline &pipeline);

    StepsTaken run(const Trace &trace, Slots &slots);
    void forget_paths();
    size_t bytes() const
    {
        return (writer ? writer->bytes() : 0) + runs.size() * (sizeof(runs[0]) + sizeof(code[0]));
    }

  private:
    // To write a path costs about as much as to time it so often in the lean form.
    static constexpr uint32_t FIRST_HOT_RUNS = 64;
    static constexpr uint32_t NEVER = UINT32_MAX;

    bool has_code(const Trace &trace, PathId id);
    bool write(const Path &path, PathId id);
    bool is_abreast() const;
    void borrow();
    void run_while_there_is_room(Slots &slots);
    void give_back(Flow last);
    void borrow_rows();
    void give_rows_back();
    void note_fills();

    Slot slots_in(Cycle cycles) const { return cycles << width_shift; }
    Cycle cycle_of(Slot slot) const { return slot >> width_shift; }
    Slot slot_of(Stage stage) const { return slots_in(stage.cycle) + stage.used; }
    Stage stage_at(Slot slot, Cycle cycle) const
    {
        return {cycle, static_cast<uint32_t>(slot - slots_in(cycle))};
    }

    // The routines that host code calls.
    template <auto METHOD>
    static Cycle call(TimingFrame &frame, Cycle cycle, uint32_t detail) noexcept
    {
        return (static_cast<HostRun &>(frame).*METHOD)(cycle, detail);
    }
    Cycle extend_rows(Cycle cycle, uint32_t detail);
    Cycle load_misses(Cycle asked, uint32_t miss);
    Cycle store_misses(Cycle asked, uint32_t miss);
    Cycle load_joins(Cycle asked, uint32_t both_distances);
    Cycle store_joins(Cycle asked, uint32_t both_distances);

    const Fill &fill(Cycle asked, uint32_t miss);
    const Fill &join(Cycle asked, FillDistance distance);
    Cycle await_line(Cycle asked, const Fill &fill);
    Cycle await_start(Cycle asked, const Fill &fill);

    WindowPipeline &pipeline;
    unsigned width_shift;
    Cycle load_latency;
    std::unique_ptr<PathWriter> writer; // from the first hot path on
    bool is_refused = false;
    uint32_t hot_runs = FIRST_HOT_RUNS;
    std::vector<uint32_t> runs;     // by path, until it has code
    std::vector<const void *> code; // by path
    ResourceSet results = 0;        // of all that have code
};

} // namespace opgain
