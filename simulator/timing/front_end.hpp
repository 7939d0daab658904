// When each instruction is fetched.
#pragma once

#include "machine.hpp"
#include "timing/history.hpp"
#include "timing/stage.hpp"
#include "trace/path.hpp"

#include <array>
#include <utility>

namespace opgain {

class FrontEnd {
  public:
    // Each stage before the queue holds a group of its own, unless skid buffers account for them.
    explicit FrontEnd(const Core &core)
        : core(core),
          queue(core.fetch_queue + (core.skid_buffers ? 0 : (core.front_end - 1) * core.width))
    {
        restart_after(0);
    }

    // A queue entry that is freed in a cycle can be filled in that cycle.
    Cycle fetch(bool starts_line)
    {
        follows_miss = starts_line && std::exchange(line_missed, false);
        if (starts_line && core.fetches_micro_ops && stage.used != 0)
            stage.used = core.width;
        stage.wait_for_room(queue.oldest(), core.width);
        if (stage.used++ == 0)
            stage.cycle += core.code_wait;
        return stage.cycle;
    }

    // What was just fetched missed the cache, and begins a group when its line is there. That would
    // be at `arrival`, but a strict core asks for lines ahead, and keeps two on their way.
    Cycle wait_for_line(Cycle arrival)
    {
        const Cycle wanted = stage.cycle;
        if (core.strict_issue) {
            const auto now = static_cast<int64_t>(wanted);
            const int64_t asked = follows_miss ? std::min(asked_ahead[0], now) : now;
            arrival -= std::min<Cycle>(now - asked, arrival - wanted);
            asked_ahead = {std::max(asked + 1, follows_miss ? asked_ahead[1] : asked),
                           static_cast<int64_t>(arrival + REQUEST_TURNAROUND)};
            line_missed = follows_miss = true;
        }
        stage = {arrival, 1};
        return arrival;
    }

    void dispatched(Cycle cycle)
    {
        queue.push(cycle);
        redirected = false;
    }

    // For the lean forms, which do the work of `fetch` and `dispatched` themselves.
    History &departures() { return queue; }
    void go_on_from(Stage reached, bool after_wrong_guess = false)
    {
        stage = reached;
        redirected = after_wrong_guess;
    }

    void steer(Flow flow, const Timeline &branch)
    {
        line_missed &= flow == Flow::Straight;
        if (flow == Flow::Misfetched && core.strict_issue)
            flow = Flow::Mispredicted; // its decoder looks at no branch
        if (flow == Flow::Taken) {
            stage = {stage.cycle + 1 + core.taken_bubble, 0};
        } else if (flow != Flow::Straight) {
            const Cycle executed =
                core.strict_issue ? branch.retired : branch.completed + 2 * core.retire_delay;
            const Cycle known = flow == Flow::Misfetched ? branch.dispatched : executed;
            stage = {std::max(known + core.branch_penalty, stage.cycle + 1), 0};
            if (flow == Flow::Mispredicted && core.strict_issue)
                stage.cycle = std::max(stage.cycle, after_draining(branch));
            redirected = true;
        }
    }

    void restart_after(Cycle cycle)
    {
        stage = {cycle + 1, 0};
        redirected = line_missed = false;
    }

    Cycle cycle() const { return stage.cycle; }
    Stage position() const { return stage; }
    // Whether the instruction at hand is the first after a wrong guess.
    bool follows_redirect() const { return redirected; }

    void save(SnapshotWriter &writer, Cycle origin) const
    {
        writer.put(stage.cycle - origin);
        writer.put(stage.used << 2 | (line_missed ? 2 : 0) | (redirected ? 1 : 0));
        if (line_missed)
            for (const int64_t asked : asked_ahead)
                writer.put(stage.cycle + REQUEST_TURNAROUND - asked);
        queue.save(writer, stage.cycle);
    }

    void restore(SnapshotReader &reader)
    {
        stage.cycle = reader.get();
        const uint64_t packed = reader.get();
        stage.used = packed >> 2;
        redirected = (packed & 1) != 0;
        line_missed = (packed & 2) != 0;
        if (line_missed)
            for (int64_t &asked : asked_ahead)
                asked = static_cast<int64_t>(stage.cycle + REQUEST_TURNAROUND - reader.get());
        queue.restore(reader, stage.cycle);
    }

  private:
    // A request also takes the cycle of a hit, and its place is free in the cycle after that.
    static constexpr Cycle REQUEST_TURNAROUND = 2;

    // A strict core does not flush its queue. What it fetched behind a wrongly guessed branch
    // drains at full width, and the right path arrives behind that.
    Cycle after_draining(const Timeline &branch) const
    {
        const Cycle backlog = std::min<Cycle>(branch.retired - branch.fetched,
                                              core.fetch_queue / core.width + core.front_end - 1);
        return branch.retired + backlog - core.front_end - 1;
    }

    const Core &core;
    Stage stage;
    History queue;
    bool redirected = false;
    bool line_missed = false;             // the line at hand, on a strict core
    bool follows_miss = false;            // what was just fetched begins the line after such a one
    std::array<int64_t, 2> asked_ahead{}; // for the next two lines; it may be before a snapshot's 0
};

} // namespace opgain
