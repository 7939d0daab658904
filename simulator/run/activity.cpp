#include "run/activity.hpp"

namespace opgain {

Activity::Words Activity::words_of(const Path &path)
{
    const StaticInstruction &first = path.code->instructions.front();
    const StaticInstruction &last = path.code->instructions[path.events.length - 1];
    Words sum{.fetched = (last.end() - 1) / 4 - first.address / 4 + 1};
    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        if (!micro_ops || (&it == &last && path.events.ends_on_bus))
            return;
        for (const MicroOp &op : micro_ops->of(it, serial, executed)) {
            sum.loaded += op.role == MicroOp::Load ? op.words : 0;
            sum.stored += op.role == MicroOp::Store ? op.words : 0;
        }
    });
    return sum;
}

void Activity::count(const Trace &trace)
{
    if (!is_open)
        return;
    of_paths.resize(trace.paths.size());
    for (const Step step : trace.steps) {
        const Path &path = trace.path_of(step);
        std::optional<Words> &known = of_paths[step.path];
        if (!known)
            known = words_of(path);
        const uint32_t address = path.code->instructions.front().address;
        const bool shares_word = address == next_address && address % 4 != 0;
        words.fetched += known->fetched - (shares_word ? 1 : 0);
        words.loaded += known->loaded;
        words.stored += known->stored;
        next_address = path.code->instructions[path.events.length - 1].end();
    }
}

void Activity::mark(uint32_t region, bool begins, Cycle cycle, Cycle slept)
{
    if (region != 0)
        return;
    if (!std::exchange(is_marked, true)) {
        words = {};
        if (operands)
            operands->restart();
    }
    if (begins) {
        opened_at = cycle;
        slept_before = slept;
        next_address = 0;
    } else {
        finish(cycle, slept);
    }
    is_open = begins;
    if (operands)
        operands->set_open(begins);
}

void Activity::finish(Cycle cycle, Cycle slept)
{
    if (!is_open)
        return;
    stretches.emplace_back(opened_at, cycle);
    cycles_asleep += slept - slept_before;
}

} // namespace opgain
