// When each instruction is fetched.
#pragma once

#include "machine.hpp"
#include "timing/history.hpp"
#include "timing/stage.hpp"
#include "trace/path.hpp"

namespace opgain {

class FrontEnd {
  public:
    // Each stage before the queue holds a group of its own.
    explicit FrontEnd(const Core &core)
        : core(core), queue(core.fetch_queue + (core.front_end - 1) * core.width)
    {
        restart_after(0);
    }

    // A queue entry that is freed in a cycle can be filled in that cycle.
    Cycle fetch(bool starts_line)
    {
        if (starts_line && core.fetches_micro_ops && stage.used != 0)
            stage.used = core.width;
        stage.wait_for_room(queue.oldest(), core.width);
        if (stage.used++ == 0)
            stage.cycle += core.code_wait;
        return stage.cycle;
    }

    // What was just fetched missed the cache, and begins a group when its line is there.
    void wait_for_line(Cycle arrival) { stage = {arrival, 1}; }

    void dispatched(Cycle cycle)
    {
        queue.push(cycle);
        redirected = false;
    }

    void steer(Flow flow, const Timeline &branch)
    {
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
        redirected = false;
    }

    Cycle cycle() const { return stage.cycle; }
    // Whether the instruction at hand is the first after a wrong guess.
    bool follows_redirect() const { return redirected; }

    void save(SnapshotWriter &writer, Cycle origin) const
    {
        writer.put(stage.cycle - origin);
        writer.put(stage.used << 1 | (redirected ? 1 : 0));
        queue.save(writer, stage.cycle);
    }

    void restore(SnapshotReader &reader)
    {
        stage.cycle = reader.get();
        const uint64_t packed = reader.get();
        stage.used = packed >> 1;
        redirected = (packed & 1) != 0;
        queue.restore(reader, stage.cycle);
    }

  private:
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
};

} // namespace opgain
