// How far a wrong path gets before the guess is put right. It is younger than all else in the core,
// so it delays nothing there. It leaves the lines that it has asked for, and dead window entries.
#include "timing/window_pipeline.hpp"

namespace opgain {

using Want = WrongPath::Want;

class WindowPipeline::WrongPathRun {
  public:
    WrongPathRun(WindowPipeline &pipeline, Flow flow, const Timeline &branch)
        : pipeline(pipeline), core(pipeline.core), memory(pipeline.memory),
          fetch(pipeline.front_end.position()), dispatch(pipeline.dispatch),
          available(pipeline.available),
          fetch_ends(flow == Flow::Misfetched ? branch.dispatched
                                              : branch.completed + 2 * core.retire_delay),
          issue_ends(flow == Flow::Misfetched ? 0 : branch.completed + core.retire_delay)
    {
    }

    void run(const WrongPath &path, uint32_t straight_on)
    {
        wants = path.wants;
        if (path.start != straight_on)
            end_group();
        for (const WrongPath::Leg &leg : path.legs) {
            uint32_t serial = leg.code->serial;
            for (const StaticInstruction &it : leg.code->instructions)
                if (goes_on())
                    pass(it, serial++);
            if (leg.taken)
                end_group();
        }
        for (; goes_on(); place++) // beyond what has been decoded
            take_fetch_slot(false);
        for (const Want &want : wants)
            ask(want);
    }

  private:
    bool goes_on() const
    {
        return !wants.empty() && fetch.cycle < fetch_ends &&
               !(wants.front().kind == Want::LacksCode && wants.front().place == place);
    }

    void end_group() { fetch = {fetch.cycle + 1, 0}; }

    // Fetch runs ahead of dispatch by its queue, and by what the stages between them hold.
    void take_fetch_slot(bool starts_line)
    {
        if (starts_line && core.fetches_micro_ops && fetch.used != 0)
            fetch.used = core.width;
        const Cycle lead = core.front_end + core.fetch_queue / core.width;
        fetch.wait_for_room(dispatch.cycle - std::min(dispatch.cycle, lead), core.width);
        fetch.used++;
    }

    // For a want that no load has served: the line of code that ends the path, or one out of reach.
    void ask(const Want &want)
    {
        if (want.kind == Want::LacksData)
            memory.foresee_data(std::nullopt, want);
        if (want.kind != Want::LacksCode)
            return;
        take_fetch_slot(true);
        const bool in_time = want.place == place && fetch.cycle < fetch_ends;
        memory.foresee_code(in_time ? std::optional(fetch.cycle) : std::nullopt, want);
    }

    void pass(const StaticInstruction &it, uint32_t serial)
    {
        const bool executed = !it.conditional || wants.front().place == place;
        const bool starts_line = it.address % (1U << pipeline.line_shift) == 0;
        bool leads = true;
        Cycle arrival = 0;
        for (const MicroOp &op : pipeline.micro_ops.of(it, serial, executed)) {
            if (leads || core.fetches_micro_ops)
                take_fetch_slot(leads && starts_line);
            leads = false;
            Cycle issued = std::max({enter(op) + 1, pipeline.issue_gate, operands_of(op)});
            if (op.role == MicroOp::Load && pipeline.store_sets)
                issued = std::max(issued, pipeline.store_sets->gate(it.address));
            if (op.role == MicroOp::Load)
                issued = std::max(issued, pipeline.load_gate);
            if (issued < issue_ends)
                issued = pipeline.reservations.first_with_room(issued, pipeline.demands[op.unit]);
            if (op.role == MicroOp::Load)
                arrival = std::max(arrival, load(issued));
            const Cycle start =
                op.role == MicroOp::Load ? std::max(issued + 1, arrival) - 1 : issued;
            const bool only_addresses = op.unit == MEM && op.role != MicroOp::Load;
            for (ResourceSet left = op.results; left != 0; left &= left - 1)
                available[std::countr_zero(left)] =
                    start + (only_addresses ? 1 : core.units[op.unit].latency);
        }
        load(issue_ends); // any that are left
        place++;
    }

    // Its own entries are never freed.
    Cycle enter(const MicroOp &op)
    {
        const auto room_in = [&](const History &queue, uint32_t length, uint32_t &taken) {
            return taken < length ? queue.ago(length - ++taken) : fetch_ends;
        };
        Cycle earliest = std::max(fetch.cycle + core.front_end, pipeline.dispatch_gate);
        if (!op.is_access() || core.window_holds_all)
            earliest = std::max(earliest, room_in(pipeline.window, core.window, in_window));
        if (pipeline.has_store_entry(op))
            earliest = std::max(earliest, room_in(pipeline.store_queue, core.lsq, in_store_queue));
        else if (pipeline.has_queue_entry(op))
            earliest = std::max(earliest, room_in(pipeline.lsq, core.lsq, in_lsq));
        dispatch.wait_for_room(earliest, core.width);
        dispatch.used++;
        return dispatch.cycle;
    }

    Cycle operands_of(const MicroOp &op) const
    {
        Cycle ready = 0;
        for (ResourceSet left = op.sources; left != 0; left &= left - 1)
            ready = std::max(ready, available[std::countr_zero(left)]);
        return ready;
    }

    // Takes the instruction's wants of data, and returns when their lines are there.
    Cycle load(Cycle issued)
    {
        Cycle arrival = 0;
        for (; !wants.empty() && wants.front().place == place; wants = wants.subspan(1)) {
            const Want &want = wants.front();
            const bool in_time = issued < issue_ends && memory.accepts(issued) < issue_ends;
            arrival = std::max(
                arrival,
                want.kind == Want::JoinsFill
                    ? memory.arrival_of(want.distance)
                    : memory.foresee_data(in_time ? std::optional(issued) : std::nullopt, want));
            if (!in_time)
                arrival = std::max(arrival, issue_ends);
        }
        return arrival;
    }

    WindowPipeline &pipeline;
    const Core &core;
    MemorySystem &memory;
    Stage fetch;
    Stage dispatch;
    Availability available;
    Cycle fetch_ends;
    Cycle issue_ends;
    std::span<const Want> wants; // that are still to come
    unsigned place = 0;
    uint32_t in_window = 0;
    uint32_t in_lsq = 0;
    uint32_t in_store_queue = 0;
};

// O3CPU only marks what it squashes, and frees those entries when the branch has retired. Most
// wrong paths are not followed, so this takes it that they are dispatched at full width.
void WindowPipeline::fill_window_behind(const Timeline &branch)
{
    const Cycle squashed = branch.completed + core.retire_delay;
    for (Stage next = dispatch;; next.used++) {
        next.wait_for_room(window.oldest(), core.width);
        if (next.cycle >= squashed)
            return;
        window.push(retire.cycle + core.retire_delay);
    }
}

void WindowPipeline::run_wrong_path(const Path &path, Timeline branch)
{
    if (path.wrong_path != nullptr) {
        memory.forget_early_fills(origin(), dispatch.cycle);
        WrongPathRun(*this, path.events.flow, branch)
            .run(*path.wrong_path, path.code->instructions.back().end());
    }
    if (path.events.flow == Flow::Mispredicted)
        fill_window_behind(branch);
}

} // namespace opgain
