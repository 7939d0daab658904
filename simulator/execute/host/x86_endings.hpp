// The end of a block, as x86-64 code: its fetch, the guess at its branch, its step of the trace,
// and the jump to the next.
#pragma once

#include "execute/host/x86_code.hpp"

namespace opgain::x86 {

class Endings {
  public:
    Endings(Code &code, const Program &program, unsigned code_alignment)
        : x(code), state(code.state), predictor(state.predictor),
          icache(state.cpu.data.caches.icache), code_alignment(code_alignment),
          code_stays(all_fits(program)), resolver(write_resolver(resolve)),
          fetcher(write_resolver(fetch_and_resolve))
    {
    }

    // One way out of a block. `passed_varies` is whether PASSED can be other than 0.
    void write(HostExit way, bool passed_varies)
    {
        const Block &block = *way.block;
        x.count_accesses(std::exchange(way.accesses, 0));
        way.op = &block.ops.back();
        HostExit &exit = x.keep(way);
        const size_t after_fetching = fetch_lines(exit);
        find_path(exit, passed_varies);
        if (after_fetching != 0)
            x.aim(after_fetching, x.getCurr());

        x.mov(x.dword[STEP + offsetof(Step, path)], eax);
        if (passed_varies)
            x.xor_(PASSED, PASSED);
        if (block.loads != 0)
            x.add(FIRST_LOAD.cvt32(), block.loads);
        x.add(x.qword[x.at(&state.instruction_count)], exit.length());
        x.add(STEP, sizeof(Step));
        x.cmp(STEP, x.qword[x.at(&state.host.step_limit)]);
        const uint8_t *leave = x.write_exit(exit, Code::Progress::Recorded);
        if (exit.taken && block.ending == Ending::Indirect)
            return jump_to_register(block, leave);
        x.jb(leave);
        exit.link = x.getSize();
        x.jmp(leave, Code::T_NEAR);
    }

    // For a block that is cut short before its first instruction, and so takes no step.
    void write_empty(const HostExit &way)
    {
        HostExit &exit = x.keep(way);
        x.xor_(PASSED, PASSED);
        x.jmp(x.write_exit(exit, Code::Progress::Recorded), Code::T_NEAR);
        exit.link = x.getSize();
    }

    void forget_targets() { targets.fill({}); }

    void link(const HostExit &exit, const Block &successor)
    {
        if (exit.link != 0)
            x.aim(exit.link, successor.host_code);
        else
            targets[successor.address / code_alignment % TARGETS] = {successor.address,
                                                                     successor.host_code};
    }

  private:
    struct Target {
        uint64_t address = UINT64_MAX;
        const void *host_code = nullptr;
    };
    static constexpr uint32_t TARGETS = 1024;

    // Consecutive lines take the sets in turn, so that then none ever gives way.
    bool all_fits(const Program &program) const
    {
        uint32_t first = UINT32_MAX;
        uint32_t last = 0;
        for (const Segment &segment : program.segments) {
            if (segment.executable) { // rights go by pages
                first = std::min(first, segment.address & ~(Memory::PAGE - 1));
                last = std::max(last, (segment.address + segment.size) | (Memory::PAGE - 1));
            }
        }
        return !icache.exists() || icache.line_of(last) - icache.line_of(first) < icache.capacity();
    }

    // After a miss, a call finds the path. Returns the end of the jump that then follows, if any.
    size_t fetch_lines(const HostExit &exit)
    {
        const uint8_t *missed = nullptr;
        size_t jump = 0;
        const uint32_t last = icache.line_of(exit.end() - 1);
        for (uint32_t line = icache.line_of(exit.block->address); line <= last; line++) {
            state.cpu.data.caches.make_room_for_code(line);
            if (code_stays && icache.find(line) != Cache::ABSENT)
                continue;
            if (missed == nullptr) {
                missed = x.write_aside([&] {
                    call(fetcher, exit);
                    x.jmp(x.getCurr(), Code::T_NEAR);
                    jump = x.getSize();
                });
                x.mov(rax, x.qword[x.at(&icache.clock)]);
            }
            x.mov(rdx, Code::number(icache.directory.first_element() + line));
            x.movzx(ecx, x.word[rdx]);
            x.cmp(ecx, Cache::GONE_WRITTEN);
            x.jbe(missed);
            const uint32_t high = line << icache.way_bits & icache.high_bits;
            x.add(rax, icache.tick());
            x.lea(rsi, x.ptr[rax + rcx + high]);
            x.mov(x.qword[x.reach(&icache.uses[high], rdx) + rcx * 8], rsi);
        }
        if (missed != nullptr)
            x.mov(x.qword[x.at(&icache.clock)], rax);
        return jump;
    }

    using Resolver = PathId(ExecutionState &state, const HostExit &exit, const PathId *row,
                            uint32_t passed);

    static const PathId *row_at(const HostExit &exit, const PathId *row)
    {
        return exit.has_row ? row : exit.block->usual_paths.data();
    }

    static PathId look_up(ExecutionState &state, const HostExit &exit, const PathId *row,
                          uint32_t passed)
    {
        Block &block = *exit.block;
        const Flow flow = state.host.flow =
            !exit.branches() ? Flow::Straight
                             : state.predictor.resolve(block.site, exit.taken,
                                                       state.address_after(block, exit.taken));
        const PathId path = row[Block::path_index(passed | exit.passed, flow)];
        if (path == NO_PATH || state.wrong_path_is_due(block, flow))
            return NO_PATH;
        block.wrong_paths_to_skip -= ExecutionState::wrong_guesses(flow);
        return path;
    }

    static PathId resolve(ExecutionState &state, const HostExit &exit, const PathId *row,
                          uint32_t passed)
    {
        return look_up(state, exit, row_at(exit, row), passed);
    }

    static PathId fetch_and_resolve(ExecutionState &state, const HostExit &exit, const PathId *row,
                                    uint32_t passed)
    {
        state.cpu.data.caches.fetch(exit.block->address, exit.end(), state.fetch_misses);
        row = row_at(exit, row);
        for (const Miss &miss : state.fetch_misses.all())
            row = state.miss_tree.after(row, MissTree::key_of(miss, true));
        const PathId path = look_up(state, exit, row, passed);
        state.fetch_misses.clear_unless(path == NO_PATH);
        return path;
    }

    // Takes the exit in rcx, and keeps it. Leaves the path in eax, and sets the sign if it is new.
    const uint8_t *write_resolver(Resolver *function)
    {
        static_assert(static_cast<int32_t>(NO_PATH) < 0);
        const auto prepare = [&] {
            x.mov(rdi, Code::number(&state));
            x.mov(rsi, rcx);
            x.mov(rdx, ROW);
            x.mov(ecx, PASSED);
        };
        return x.write_caller(function, rcx, prepare, [&] { x.test(eax, eax); });
    }

    void call(const uint8_t *routine, const HostExit &exit)
    {
        x.mov(rcx, Code::number(&exit));
        x.call(routine);
        x.js(x.way_out(Code::Progress::Resolved));
    }

    // Leaves it in eax. The common cases are written out, and the predictor is called for the rest.
    void find_path(const HostExit &exit, bool passed_varies)
    {
        const Block &block = *exit.block;
        const BranchSite &site = block.site;
        const bool guesses = exit.branches() && predictor.guesses(site);
        if (guesses && !can_be_sure(block, exit.taken))
            return call(resolver, exit);

        size_t resolved = 0;
        const uint8_t *otherwise = x.write_aside([&] {
            call(resolver, exit);
            x.jmp(x.getCurr(), Code::T_NEAR);
            resolved = x.getSize();
        });
        const bool is_plain = guesses && counts(site) && site.direct && site.conditional &&
                              !pushes(site) && !pops(site);
        // The host would seldom guess whether the counter of a branch that goes both ways is at its
        // end, so that takes no jump.
        if (is_plain && (exit.taken || predictor.known_target(site.address) == block.target))
            learn_direction(exit, passed_varies, otherwise);
        else
            confirm_guess(exit, passed_varies, guesses, is_plain, otherwise);
        x.aim(resolved, x.getCurr());
    }

    // For when the predictor is right, and has nothing to learn.
    void confirm_guess(const HostExit &exit, bool passed_varies, bool guesses, bool is_plain,
                       const uint8_t *otherwise)
    {
        const Block &block = *exit.block;
        const BranchSite &site = block.site;
        Flow flow = exit.taken ? Flow::Taken : Flow::Straight;
        size_t if_unsure = 0;
        if (guesses && counts(site)) {
            x.cmp(x.dword[x.reach(&predictor.counter_of(site.address), rax)],
                  exit.taken ? BranchPredictor::STRONGLY_TAKEN : 0);
            x.jne(otherwise);
            if_unsure = x.getSize();
        }
        if (guesses && exit.taken)
            require_target(block, otherwise);
        else if (!guesses && exit.branches())
            flow = predictor.resolve(site, exit.taken, 0);

        const Xbyak::RegExp path =
            row_of(exit) + Block::path_index(exit.passed, flow) * sizeof(PathId);
        if (passed_varies)
            x.imul(ecx, PASSED, Block::path_index(1, Flow::Straight));
        x.mov(eax, x.dword[passed_varies ? path + rcx * sizeof(PathId) : path]);
        x.test(eax, eax);
        x.js(otherwise);
        if (guesses && exit.taken)
            move_return_stack(site);
        if (is_plain)
            x.aim(if_unsure, write_late_learning(exit, passed_varies, otherwise));
    }

    // For a branch that had never been taken when it was translated.
    const uint8_t *write_late_learning(const HostExit &exit, bool passed_varies,
                                       const uint8_t *otherwise)
    {
        const uint8_t *found = x.getCurr();
        return x.write_aside([&] {
            x.cmp(x.dword[first_in_set(exit.block->site)], exit.block->site.address);
            x.jne(otherwise);
            move_counter(exit, passed_varies, otherwise);
            x.jmp(found, Code::T_NEAR);
        });
    }

    // May change rax.
    Xbyak::RegExp row_of(const HostExit &exit)
    {
        return exit.has_row ? Xbyak::RegExp(ROW) : x.reach(exit.block->usual_paths.data(), rax);
    }

    // With a plain branch's target at hand, the flow depends on its counter alone.
    void learn_direction(const HostExit &exit, bool passed_varies, const uint8_t *otherwise)
    {
        require_in_set(exit.block->site, exit.taken, otherwise);
        move_counter(exit, passed_varies, otherwise);
    }

    void move_counter(const HostExit &exit, bool passed_varies, const uint8_t *otherwise)
    {
        const Block &block = *exit.block;
        const uint32_t *counter = &predictor.counter_of(block.site.address);
        x.mov(ecx, x.dword[x.reach(counter, rax)]);
        x.movzx(edx, x.byte[x.at(state.host.flows[exit.taken ? 1 : 0].data()) + rcx]);
        if (state.wrong_path_length != 0) {
            static_assert(static_cast<int>(Flow::Taken) == 1 &&
                          static_cast<int>(Flow::Mispredicted) == 3);
            x.mov(esi, edx);
            x.shr(esi, 1); // 1 for a wrong guess
            x.cmp(x.dword[x.reach(&block.wrong_paths_to_skip, rax)], esi);
            x.jb(otherwise);
        }
        if (passed_varies)
            x.lea(edx, x.ptr[rdx + PASSED.cvt64() * Block::path_index(1, Flow::Straight)]);
        x.mov(eax, x.dword[row_of(exit) + rdx * sizeof(PathId) +
                           Block::path_index(exit.passed, Flow::Straight) * sizeof(PathId)]);
        x.test(eax, eax);
        x.js(otherwise);
        if (state.wrong_path_length != 0)
            x.sub(x.dword[x.reach(&block.wrong_paths_to_skip, rdx)], esi);
        x.cmp(ecx, exit.taken ? BranchPredictor::STRONGLY_TAKEN : 1);
        x.adc(ecx, exit.taken ? 0 : UINT32_MAX);
        x.mov(x.dword[x.reach(counter, rdx)], ecx);
    }

    bool follows_gem5() const { return predictor.shape.rules != PredictorShape::SimpleScalar; }
    bool counts(const BranchSite &site) const
    {
        return predictor.shape.direction == PredictorShape::Bimodal && predictor.learns(site) &&
               (site.conditional || follows_gem5());
    }
    bool pops(const BranchSite &site) const { return site.returns && !predictor.returns.empty(); }
    bool pushes(const BranchSite &site) const { return site.calls && !predictor.returns.empty(); }

    bool can_be_sure(const Block &block, bool taken) const
    {
        const BranchSite &site = block.site;
        if (!taken)
            return !follows_gem5() || !(pops(site) || pushes(site));
        return !(site.conditional && !counts(site)) &&
               !(pops(site) && (pushes(site) || site.direct)) &&
               !(follows_gem5() && site.direct && block.target == block.end);
    }

    // May change rdx.
    Xbyak::RegExp first_in_set(const BranchSite &site)
    {
        static_assert(offsetof(BranchPredictor::Target, branch) == 0 &&
                      sizeof(BranchPredictor::Target) == 8);
        return x.reach(predictor.set_of(site.address).data(), rdx);
    }

    // For a direct branch. Two hot ones often share a set, so the second way is looked at too.
    void require_in_set(const BranchSite &site, bool taken, const uint8_t *otherwise)
    {
        const Xbyak::RegExp set = first_in_set(site);
        const bool has_second = predictor.shape.btb_ways > 1;
        x.cmp(x.dword[set], site.address);
        x.jne(x.next_aside());
        const uint8_t *present = x.getCurr();
        x.write_aside([&] {
            if (!taken) { // a right guess needs no target
                x.cmp(x.dword[x.reach(&predictor.counter_of(site.address), rax)],
                      BranchPredictor::WEAKLY_NOT_TAKEN);
                x.jbe(present);
            }
            if (!has_second)
                return x.jmp(otherwise);
            x.cmp(x.dword[set + 8], site.address);
            x.jne(otherwise);
            if (taken && follows_gem5() && site.conditional) { // only a wrong guess moves it
                x.cmp(x.dword[x.reach(&predictor.counter_of(site.address), rax)],
                      BranchPredictor::WEAKLY_NOT_TAKEN);
                x.jbe(otherwise);
            } else if (taken && !follows_gem5()) {
                x.mov(rax, x.qword[set]);
                x.mov(rsi, x.qword[set + 8]);
                x.mov(x.qword[set], rsi);
                x.mov(x.qword[set + 8], rax);
            }
            x.jmp(present, Code::T_NEAR);
        });
    }

    void require_target(const Block &block, const uint8_t *otherwise)
    {
        const BranchSite &site = block.site;
        if (site.direct)
            return require_in_set(site, true, otherwise);
        x.mov(ecx, x.guest(block.target));
        if (follows_gem5()) { // to gem5, that is not taken
            x.cmp(ecx, block.end);
            x.je(otherwise);
        }
        if (pops(site)) {
            x.mov(rsi, x.qword[x.at(&predictor.top)]);
            x.cmp(ecx, x.dword[x.reach(predictor.returns.data(), rdx) + rsi * 4]);
            x.jne(otherwise);
            return;
        }
        const Xbyak::RegExp set = first_in_set(site);
        x.cmp(x.dword[set], site.address);
        x.jne(otherwise);
        x.cmp(x.dword[set + offsetof(BranchPredictor::Target, address)], ecx);
        x.jne(otherwise);
    }

    void move_return_stack(const BranchSite &site)
    {
        if (!pops(site) && !pushes(site))
            return;
        const uint32_t last = predictor.returns.size() - 1;
        const Xbyak::Address top = x.qword[x.at(&predictor.top)];
        x.mov(rsi, top);
        if (pops(site)) {
            x.mov(ecx, last);
            x.sub(esi, 1);
            x.cmovb(esi, ecx);
        } else {
            x.xor_(ecx, ecx);
            x.inc(esi);
            x.cmp(esi, last);
            x.cmova(esi, ecx);
            x.mov(x.dword[x.reach(predictor.returns.data(), rdx) + rsi * 4],
                  site.address + site.size);
        }
        x.mov(top, rsi);
    }

    // The flags tell whether the trace is full.
    void jump_to_register(const Block &block, const uint8_t *leave)
    {
        static_assert(sizeof(Target) == 16);
        x.jae(leave);
        x.mov(eax, x.guest(block.target));
        x.mov(ecx, eax);
        x.and_(ecx, (TARGETS - 1) * code_alignment);
        const Xbyak::RegExp target = rdx + rcx * static_cast<int>(sizeof(Target) / code_alignment);
        x.mov(rdx, Code::number(targets.data()));
        x.cmp(rax, x.qword[target + offsetof(Target, address)]);
        x.jne(leave);
        x.jmp(x.qword[target + offsetof(Target, host_code)]);
    }

    Code &x;
    ExecutionState &state;
    BranchPredictor &predictor;
    Cache &icache;
    unsigned code_alignment; // 2 or 4
    bool code_stays;         // in the instruction cache, once it is there
    const uint8_t *resolver;
    const uint8_t *fetcher;
    std::array<Target, TARGETS> targets;
};

} // namespace opgain::x86
