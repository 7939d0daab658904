#include "timing/host/path_writer.hpp"

#if defined(__x86_64__) && defined(__linux__) && __has_include(<xbyak/xbyak.h>)

#include "timing/host/result_order.hpp"
#include "timing/host/x86_code.hpp"

namespace opgain {
namespace x86_timing {

// It follows lean_run.cpp rule by rule, but for one short cut. Fetch is *abreast* if it is at the
// start of a cycle, or if it is so far ahead of dispatch and retirement that its next slot cannot
// hold them up. All three move on by a slot or more for each instruction, so after a path's first
// instruction fetch stays that far ahead, and can be left out of the others' times. That fails
// only if the first is a store, which may retire a cycle sooner, or if the fetch queue is short.
class Writer final : public PathWriter {
  public:
    Writer(void *buffer, const Core &core, Lengths lengths, const TimingFrame::Routines &routines)
        : core(core), lengths(lengths), width(static_cast<int>(core.width)),
          x(buffer, core.width, routines)
    {
    }

    void clear() override { x.clear(); }
    size_t bytes() const override { return x.bytes(); }
    const void *way_out() const override { return x.way_out; }
    void run(TimingFrame &frame) const override { x.enter(frame); }

    const void *write(const LeanPlan &plan, const Path &path) override
    {
        if (!x.has_room())
            return nullptr;
        x.align(16);
        const void *start = x.getCurr();
        begin(plan, path);
        for (std::span<const LeanOp> rest = plan.ops; !rest.empty();) {
            const LeanOp &op = rest.front();
            later = rest = rest.subspan(1);
            if (op.role == MicroOp::Compute)
                compute(op);
            else if (op.role == MicroOp::Load)
                load(op);
            else
                store(op);
        }
        steer();
        go_on();
        return start;
    }

  private:
    static bool branches(const LeanOp &op) { return op.results.back() == LeanOp::NEXT_PC; }

    void begin(const LeanPlan &plan, const Path &path)
    {
        const auto has = [&](MicroOp::Role role) {
            return std::ranges::count(plan.ops, role, &LeanOp::role) != 0;
        };
        flow = path.events.flow;
        misses = path.data_misses;
        fetched = computed = accessed = 0;
        order = {};
        in_time = 0;
        has_branch = std::ranges::any_of(plan.ops, branches);
        follows_fetch = !hides_refills(core) || plan.ops.front().role == MicroOp::Store;

        x.mov(rax, x.at(&Frame::room));
        x.sub(rax, plan.ops.size());
        x.jb(x.way_out);
        x.mov(x.at(&Frame::room), rax);
        if (has(MicroOp::Load)) {
            x.mov(STORE_DISTANCES.cvt32(), x.dword[STEP + offsetof(Step, stores)]);
            x.add(STORE_DISTANCES, x.at(&Frame::distances, offsetof(Distances, stores)));
        }
        if (has(MicroOp::Load) || has(MicroOp::Store)) {
            x.mov(eax, x.dword[STEP + offsetof(Step, fills)]);
            x.mov(FILL_DISTANCES, x.at(&Frame::distances, offsetof(Distances, fills)));
            x.lea(FILL_DISTANCES, x.ptr[FILL_DISTANCES + rax * sizeof(FillDistance)]);
        }
    }

    // A history's pointer stands still until the end of the path.
    Xbyak::Address entry(const Xbyak::Reg64 &history, int place) const
    {
        return x.qword[history + ptrdiff_t{place} * sizeof(Cycle)];
    }

    // A wrong guess is known long after its fetch.
    bool branch_steers_alone() const { return flow == Flow::Mispredicted && has_branch; }

    // With no delay of its own it would retire in the slot in rax.
    void charge_front_end(const LeanOp &op)
    {
        x.xor_(edx, edx);
        x.sub(rax, RETIRE);
        x.cmovb(rax, rdx);
        if (op.is_early)
            x.mov(rdx, x.at(&Frame::redirected));
        x.add(x.qword[x.place_of(&Frame::lost_to_front_end) + rdx * sizeof(uint64_t)], rax);
    }

    void fetch(const LeanOp &op)
    {
        const int delay = static_cast<int>(core.front_end) * width;
        if (op.leads && (follows_fetch || !branch_steers_alone()))
            x.raise_to_cycle(FETCH,
                             entry(FETCH_QUEUE, fetched - static_cast<int>(lengths.fetch_queue)));
        if (follows_fetch) {
            if (op.leads) {
                x.lea(rax, x.ptr[FETCH + delay]);
                x.and_(rax, -width);
                x.mov(x.at(&Frame::arrival), rax);
                x.raise(DISPATCH, rax);
            } else {
                x.mov(rax, x.at(&Frame::arrival));
            }
            x.add(rax, (op.role == MicroOp::Store ? 2 : 3) * width);
            charge_front_end(op);
        } else if (op.leads && op.is_early) {
            x.lea(rax, x.ptr[FETCH + delay]);
            x.raise(DISPATCH, rax);
            x.add(rax, 3 * width);
            charge_front_end(op);
        }
        if (op.leads && (follows_fetch || !branch_steers_alone()))
            x.inc(FETCH);
    }

    // Its queue has an entry at `room`. rax gets the cycle of its dispatch.
    void enter(const LeanOp &op, const Xbyak::Address &room)
    {
        fetch(op);
        x.raise_to_cycle(DISPATCH, room);
        x.cycle_of(rax, DISPATCH);
        if (op.leads)
            x.inc(DISPATCH);
        if (later.empty() || later.front().leads)
            x.mov(entry(FETCH_QUEUE, fetched++), rax);
        if (flow == Flow::Misfetched && branches(op))
            x.mov(x.available(LeanOp::NEXT_PC), rax);
    }

    void wait_for(const Xbyak::Reg64 &time, std::span<const uint8_t> sources)
    {
        for (const uint8_t source : sources)
            if (source != LeanOp::NO_SOURCE)
                x.raise(time, x.available(source));
    }

    // TIME gets the later of rax and its operands. It still holds the results of the one before.
    void wait_for_operands(const LeanOp &op)
    {
        const ResourceSet needed = order.latest_of(op.sources);
        for (ResourceSet left = needed & ~in_time; left != 0; left &= left - 1)
            x.raise(rax, x.available(std::countr_zero(left)));
        if ((needed & in_time) != 0)
            x.raise(TIME, rax);
        else
            x.mov(TIME, rax);
    }

    // Moves TIME on to the first cycle with room. It could retire `to_retire` cycles later, and
    // `after_waiting` follows if it has had to wait.
    template <class Write> void book(uint32_t demand, int to_retire, Write after_waiting)
    {
        const uint8_t *aside = x.next_aside();
        x.cmp(TIME, x.at(&Frame::rows_end));
        x.jae(aside);
        x.test(x.row(), 8 * demand);
        x.jnz(aside);
        x.add(x.row(), demand);
        x.write_detour([&] {
            x.mov(edx, 8 * demand);
            x.mov(eax, to_retire * width);
            x.call(x.book_later);
            after_waiting();
        });
    }
    void book(uint32_t demand, int to_retire)
    {
        book(demand, to_retire, [] {});
    }

    // Whether a later micro-operation of the path waits for it, and so completes no sooner.
    bool is_awaited(const LeanOp &op) const
    {
        for (const uint8_t result : op.results) {
            for (const LeanOp &other : later) {
                if (std::ranges::count(other.sources, result) != 0)
                    return true;
                if (other.role != MicroOp::Store && std::ranges::count(other.results, result) != 0)
                    break;
            }
        }
        return false;
    }

    void wait_to_retire()
    {
        x.lea(rax, x.ptr[TIME * width + width]);
        x.raise(RETIRE, rax);
    }

    // From its issue in TIME on.
    void complete(const LeanOp &op, const Xbyak::Address &departure)
    {
        x.add(TIME, op.latency);
        in_time = 0;
        for (const uint8_t result : op.results) {
            if (result < RESOURCES || (result == LeanOp::NEXT_PC && flow == Flow::Mispredicted))
                x.mov(x.available(result), TIME);
            in_time |= result < RESOURCES ? ResourceSet{1} << result : 0;
        }
        order.note(op.sources, in_time);
        if (!is_awaited(op))
            x.raise(ALL_COMPLETE, TIME);
        wait_to_retire();
        x.cycle_of(rax, RETIRE);
        x.mov(departure, rax);
        x.inc(RETIRE);
    }

    void compute(const LeanOp &op)
    {
        enter(op, entry(WINDOW, computed - static_cast<int>(core.window)));
        x.inc(rax);
        wait_for_operands(op);
        if (core.in_order && op.sources.front() != LeanOp::NO_SOURCE) {
            x.mov(rdx, x.available(op.sources.front()));
            wait_for(rdx, std::span(op.sources).subspan(1));
            x.raise_to_cycle(DISPATCH, rdx);
        }
        book(op.demand, op.latency + 1);
        complete(op, entry(WINDOW, computed++));
    }

    // Points rax at the item that is rdx places before the newest, or else at a zero.
    template <class Count>
    void look_back(const Xbyak::Address &newest, int size, size_t part, const Count &count)
    {
        x.imul(rax, rdx, -size);
        x.add(rax, newest);
        if (part != 0)
            x.add(rax, part);
        x.cmp(rdx, count);
        x.cmovae(rax, FRAME);
    }

    // A hit goes on at once, unless that part of its line's fill is still to come.
    void access_cache(const LeanOp &op, const uint8_t *on_miss, const uint8_t *on_join, size_t part)
    {
        if (!misses.empty() && misses.front().place == op.access) {
            x.mov(edx, std::bit_cast<uint32_t>(misses.front()));
            x.call(on_miss);
            misses = misses.subspan(1);
            return;
        }
        x.mov(edx, x.dword[FILL_DISTANCES + op.access * sizeof(FillDistance)]);
        look_back(x.at(&Frame::newest_fill), sizeof(Fill), part, x.at(&Frame::fills));
        x.cmp(TIME, x.qword[rax]);
        x.jb(x.next_aside());
        x.write_detour([&] {
            x.shl(edx, 8);
            if (op.role == MicroOp::Load)
                x.mov(dl, x.byte[STORE_DISTANCES + op.slot]);
            x.call(on_join);
        });
    }

    void load(const LeanOp &op)
    {
        enter(op, entry(LSQ, accessed - static_cast<int>(core.lsq)));
        x.inc(rax);
        x.raise(rax, x.at(&Frame::load_gate));
        wait_for_operands(op);
        x.movzx(edx, x.byte[STORE_DISTANCES + op.slot]);
        look_back(x.at(&Frame::newest_value), sizeof(Cycle), 0, lengths.recent_stores);
        x.raise(TIME, x.qword[rax]);
        if (op.latency != 1)
            x.mov(x.at(&Frame::ready), TIME);
        book(op.demand, op.latency + 1);
        access_cache(op, x.load_misses, x.load_joins, offsetof(Fill, end));
        complete(op, entry(LSQ, accessed++));
    }

    void push(Cycle *Frame::*newest, const Xbyak::Reg64 &time)
    {
        x.mov(rax, x.at(newest));
        x.add(rax, sizeof(Cycle));
        x.mov(x.qword[rax], time);
        x.mov(x.at(newest), rax);
    }

    void store(const LeanOp &op)
    {
        enter(op, entry(LSQ, accessed - static_cast<int>(core.lsq)));
        x.mov(x.at(&Frame::dispatched), rax);
        x.lea(rdx, x.ptr[rax + 1]);
        wait_for_operands(op);
        in_time = 0;
        push(&Frame::newest_value, TIME);
        x.raise(TIME, rdx);
        if (op.results.front() != LeanOp::NO_SOURCE) {
            x.mov(rdx, x.at(&Frame::load_gate));
            wait_for(rdx, op.results);
            x.mov(x.at(&Frame::load_gate), rdx);
        }
        book(Reservations::ISSUE_SLOT, 1);
        x.raise(ALL_COMPLETE, TIME);
        wait_to_retire();

        x.cycle_of(TIME, RETIRE);
        book(Reservations::one_of(MEM), 0, [&] { x.raise_to_cycle(RETIRE, TIME); });
        access_cache(op, x.store_misses, x.store_joins, offsetof(Fill, start));
        x.inc(RETIRE);
        x.mov(entry(LSQ, accessed++), TIME);
        x.mov(rax, x.at(&Frame::dispatched));
        x.cmp(rax, x.at(&Frame::fills_end));
        x.cmovae(TIME, x.at(&Frame::zero));
        push(&Frame::newest_departure, TIME);
    }

    // NEXT_PC has the cycle in which a wrong guess is known.
    void steer()
    {
        x.mov(x.at(&Frame::redirected), flow >= Flow::Misfetched ? 1 : 0);
        if (branch_steers_alone()) {
            x.mov(rax, x.available(LeanOp::NEXT_PC));
            x.lea(FETCH, x.ptr[rax * width + core.branch_penalty * width]);
        } else if (flow != Flow::Straight) {
            const uint32_t bubble = flow == Flow::Taken ? core.taken_bubble : 0;
            x.add(FETCH, (bubble + 1) * width - 1);
            x.and_(FETCH, -width);
            if (flow != Flow::Taken) {
                x.mov(eax, core.branch_penalty);
                if (has_branch)
                    x.add(rax, x.available(LeanOp::NEXT_PC));
                x.raise_to_cycle(FETCH, rax);
            }
        }
    }

    void leave_unless_abreast()
    {
        x.lea(rax, x.ptr[FETCH + (core.front_end + 3) * width]);
        x.cmp(rax, RETIRE);
        x.ja(x.next_aside());
        x.write_detour([&] {
            x.test(FETCH, width - 1);
            x.jnz(x.way_out);
        });
    }

    void go_on()
    {
        for (const auto &[history, count] :
             {std::pair(FETCH_QUEUE, fetched), {WINDOW, computed}, {LSQ, accessed}})
            if (count != 0)
                x.add(history, count * sizeof(Cycle));
        x.add(STEP, sizeof(Step));
        if (follows_fetch && flow == Flow::Straight && hides_refills(core))
            leave_unless_abreast();
        x.cmp(STEP, x.at(&Frame::end));
        x.je(x.way_out);
        x.jump_to_step();
    }

    const Core &core;
    Lengths lengths;
    int width;
    Code x;

    // Of the path at hand.
    Flow flow = Flow::Straight;
    bool has_branch = false;
    bool follows_fetch = false; // or else it takes the short cut
    std::span<const Miss> misses;
    std::span<const LeanOp> later; // than the micro-operation at hand
    ResultOrder order;
    ResourceSet in_time = 0; // the results whose time is in TIME
    int fetched = 0;         // what it has put into each history so far
    int computed = 0;
    int accessed = 0;
};

} // namespace x86_timing

bool PathWriter::is_built()
{
    return true;
}

std::unique_ptr<PathWriter> PathWriter::make(const Core &core, Lengths lengths,
                                             const TimingFrame::Routines &routines)
{
    void *buffer = x86_timing::Code::map_buffer();
    return buffer == nullptr
               ? nullptr
               : std::make_unique<x86_timing::Writer>(buffer, core, lengths, routines);
}

} // namespace opgain

#else

namespace opgain {

bool PathWriter::is_built()
{
    return false;
}

std::unique_ptr<PathWriter> PathWriter::make(const Core & /*core*/, Lengths /*lengths*/,
                                             const TimingFrame::Routines & /*routines*/)
{
    return nullptr;
}

} // namespace opgain

#endif
