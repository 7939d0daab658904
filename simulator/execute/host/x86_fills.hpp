// What host code does when a line of data is absent: what DataPort::fill does in the interpreter,
// and the step from one row of the MissTree to the next.
#pragma once

#include "execute/host/x86_code.hpp"

namespace opgain::x86 {

class Fills {
  public:
    explicit Fills(Code &code)
        : x(code), data(code.state.cpu.data), cache(data.caches.dcache),
          lone_caller(write_caller(fill_lone)), caller(write_caller(fill_several)),
          refiller(can_refill() ? write_refiller() : nullptr),
          follower(x.write_aside([&] { follow_key([] {}); }))
    {
    }

    // These two write what follows a failed lookup, with the address in eax. `place` counts the
    // block's accesses that ACCESSES lacks. At `otherwise`, nothing has changed.

    // The directory's entry is in ecx. The access goes on at `found`, with the slot there.
    void write_lone(unsigned place, bool stores, const uint8_t *found, const uint8_t *otherwise)
    {
        x.prefetcht0(x.ptr[BYTES + rax]);
        if (stores)
            x.prefetcht0(x.ptr[NOTES + rax]);
        x.mov(edx, place);
        x.call(refiller != nullptr ? refiller : lone_caller);
        x.jnz(found);
        x.jmp(otherwise);
    }

    // This does all the touching afresh.
    void write_several(unsigned place, bool stores, unsigned words, const uint8_t *touched,
                       const uint8_t *otherwise)
    {
        x.mov(edx, std::bit_cast<uint32_t>(
                       Site{static_cast<uint16_t>(place), static_cast<uint8_t>(words), stores}));
        x.call(caller);
        x.jnz(touched);
        x.jmp(otherwise);
    }

    // Due before host code runs, since the stores may have been counted afresh.
    void check_horizon()
    {
        HostFrame &frame = x.state.host;
        if (data.stores < frame.stores_at_mark) [[unlikely]] {
            frame.stores_at_mark = data.stores;
            frame.mark = cache.clock;
        }
    }

    void write_cut(unsigned length)
    {
        x.mov(edx, MissTree::key_of_cut(length));
        x.call(follower);
    }

  private:
    // It is passed in one register.
    struct Site {
        uint16_t place;
        uint8_t words;
        bool stores;
    };

    // Comes back in rax and rdx. The slot is ABSENT if a word is no plain memory.
    struct Outcome {
        const PathId *row;
        uint64_t slot;
    };

    using Filler = Outcome(ExecutionState &state, uint32_t address, Site site, const PathId *row,
                           uint32_t accesses, const Step *step);

    static bool is_plain(const DataPort &data, uint32_t address)
    {
        return data.memory.allows(address, Memory::Read) && !on_bus(address) &&
               data.caches.has_room_for_data(data.caches.dcache.line_of(address));
    }

    [[gnu::always_inline]] static Outcome bring_in(ExecutionState &state, uint32_t address,
                                                   uint32_t place, const PathId *row)
    {
        DataPort &data = state.cpu.data;
        Cache &cache = data.caches.dcache;
        if (!cache.exists()) [[unlikely]]
            return {row, cache.admit(cache.line_of(address))};
        const auto [slot, miss] = data.caches.fill(cache, cache.line_of(address), place);
        data.misses.add(miss);
        return {state.miss_tree.after(row, MissTree::key_of(miss, false)), slot};
    }

    static Outcome fill_lone(ExecutionState &state, uint32_t address, Site site, const PathId *row,
                             uint32_t accesses, const Step *step)
    {
        if (!is_plain(state.cpu.data, address)) [[unlikely]]
            return {row, Cache::ABSENT};
        state.forget_misses_before(step);
        return bring_in(state, address, accesses + site.place - step->fills, row);
    }

    static Outcome fill_several(ExecutionState &state, uint32_t address, Site site,
                                const PathId *row, uint32_t accesses, const Step *step)
    {
        Cache &cache = state.cpu.data.caches.dcache;
        const uint32_t end = address + 4 * site.words;
        if (!is_plain(state.cpu.data, address) || !is_plain(state.cpu.data, end - 4))
            return {row, Cache::ABSENT};
        state.cpu.data.memory.expect(address);
        state.forget_misses_before(step);
        accesses += site.place;
        cache.clock += site.place * cache.tick();
        Outcome now{row, Cache::ABSENT};
        for (; address != end; address += 4, accesses++) {
            now.slot = cache.find(cache.line_of(address));
            if (now.slot == Cache::ABSENT)
                now = bring_in(state, address, accesses - step->fills, now.row);
            cache.use(now.slot);
            if (site.stores)
                cache.make_dirty(now.slot);
            state.fill_distances[accesses] = cache.fills_after(now.slot);
        }
        return now;
    }

    // Takes the Site in edx, and keeps eax. Leaves the slot in ecx, and its test in the flags.
    const uint8_t *write_caller(Filler *function)
    {
        const auto prepare = [&] {
            x.mov(x.qword[x.at(&cache.clock)], CLOCK);
            x.mov(rdi, Code::number(&x.state));
            x.mov(esi, eax);
            x.mov(rcx, ROW);
            x.mov(r8d, ACCESSES.cvt32());
            x.mov(r9, STEP);
        };
        return x.write_caller(function, rax, prepare, [&] {
            x.mov(ROW, rax);
            x.mov(eax, ecx);
            x.mov(ecx, edx);
            x.test(ecx, ecx);
        });
    }

    bool can_refill() const
    {
        constexpr unsigned MOST_WAY_BITS = 6;
        return cache.exists() && cache.high_bits == 0 && cache.way_bits <= MOST_WAY_BITS &&
               cache.directory.is_whole() && !data.caches.has_second_level() &&
               x.state.wrong_path_length == 0 && x.is_near(cache.uses.data()) &&
               x.is_near(cache.held.data()) && x.is_near(cache.states.data());
    }

    // The same as `lone_caller`, in a third of the instructions, for a line that the cache has held
    // before. It borrows the register of BYTES.
    const uint8_t *write_refiller()
    {
        return x.write_aside([&] {
            static_assert(Cache::UNSEEN == 0 && Cache::GONE_QUIET == 1 && Cache::GONE_WRITTEN == 2);
            static_assert(Cache::Written == static_cast<uint8_t>(-Cache::GONE_WRITTEN));
            x.test(ecx, ecx);
            x.jz(lone_caller);
            x.push(rax);
            x.and_(ecx, Cache::GONE_WRITTEN);
            x.neg(ecx);
            x.mov(r8d, ecx);
            x.shr(eax, static_cast<int>(cache.shift));
            find_oldest_slot();

            const Xbyak::RegExp held = x.at(cache.held.data()) + rcx * 8;
            x.mov(esi, x.dword[held + offsetof(Cache::Held, line)]);
            x.mov(x.dword[held + offsetof(Cache::Held, line)], eax);
            x.mov(x.word[DIRECTORY + rax * 2], cx);
            x.mov(rax, x.qword[x.at(&cache.fill_count)]);
            x.inc(rax);
            x.mov(x.qword[x.at(&cache.fill_count)], rax);
            x.mov(x.dword[held + offsetof(Cache::Held, fill)], eax);
            x.movsx(eax, x.byte[x.at(cache.states.data()) + rcx]);
            x.mov(x.byte[x.at(cache.states.data()) + rcx], r8b);
            x.comisd(xmm0, x.qword[x.at(&x.state.host.horizon)]);
            x.jae(x.getCurr());
            const size_t if_recent = x.getSize();
            x.mov(x.word[DIRECTORY + rsi * 2], Cache::GONE_QUIET);
            const uint8_t *dismissed = x.getCurr();
            x.and_(eax, Cache::Dirty & ~Cache::Written);
            x.add(x.qword[x.at(&cache.write_back_count)], rax);

            note_miss();
            follow_key([&] {
                x.pop(rax);
                x.test(ecx, ecx);
            });

            x.aim(if_recent, x.getCurr());
            dismiss_victim();
            move_horizon(dismissed);
        });
    }

    // From the line in eax to the slot in ecx, and its last use in xmm0. Changes rsi.
    void find_oldest_slot()
    {
        const unsigned ways = 1U << cache.way_bits;
        x.mov(ecx, eax);
        x.and_(ecx, cache.sets - 1);
        if (ways == 1) {
            x.add(ecx, cache.first_slot);
            return x.movq(xmm0, x.qword[x.at(cache.uses.data()) + rcx * 8]);
        }
        x.shl(ecx, static_cast<int>(cache.way_bits));
        const Xbyak::RegExp set = x.at(&cache.uses[cache.first_slot]) + rcx * 8;
        const int chains = std::min<int>(ways / 2, 4);
        for (int pair = 0; pair < static_cast<int>(ways / 2); pair++) {
            if (pair < chains)
                x.movapd(Xbyak::Xmm(pair), x.ptr[set + 16 * pair]);
            else
                x.minpd(Xbyak::Xmm(pair % chains), x.ptr[set + 16 * pair]);
        }
        for (int half = chains / 2; half != 0; half /= 2)
            for (int chain = 0; chain < half; chain++)
                x.minpd(Xbyak::Xmm(chain), Xbyak::Xmm(chain + half));
        x.pshufd(xmm1, xmm0, 0xee);
        x.minpd(xmm0, xmm1);
        x.movd(esi, xmm0);
        x.and_(esi, ways - 1);
        x.lea(ecx, x.ptr[rcx + rsi + cache.first_slot]);
    }

    // Its line is in esi, and its state in eax. A line whose stores are all long past goes quiet.
    void dismiss_victim()
    {
        x.lea(r8d, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.movd(xmm2, r8d);
        x.pshufd(xmm2, xmm2, 0);
        x.mov(r8d, esi);
        x.shl(r8d, static_cast<int>(cache.shift));
        x.and_(r8d, eax);
        // The distances are packed into 16 bits, where the host can take their least.
        for (unsigned offset = 0; offset < 1U << cache.shift; offset += 32) {
            const Xbyak::Xmm &to = offset == 0 ? xmm0 : xmm3;
            distances_of(to, offset);
            if (offset + 16 < 1U << cache.shift)
                distances_of(xmm1, offset + 16);
            x.packssdw(to, offset + 16 < 1U << cache.shift ? xmm1 : to);
            if (offset != 0)
                x.pminsw(xmm0, xmm3);
        }
        // Those that are too far for a byte become all ones.
        x.packuswb(xmm0, xmm0);
        x.pcmpeqb(xmm1, xmm1);
        x.pcmpeqb(xmm0, xmm1);
        x.pmovmskb(r8d, xmm0);
        x.cmp(r8d, UINT16_MAX);
        x.mov(r8d, Cache::GONE_QUIET);
        x.adc(r8d, 0);
        x.mov(x.word[DIRECTORY + rsi * 2], r8w);
    }

    // Once the stores before the mark are all long past, it becomes the horizon.
    void move_horizon(const uint8_t *next)
    {
        const HostFrame &frame = x.state.host;
        x.lea(r8d, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.mov(esi, r8d);
        x.sub(esi, x.dword[x.at(&frame.stores_at_mark)]);
        x.cmp(esi, NO_RECENT_STORE * DataPort::ONE_STORE);
        x.jb(next);
        x.mov(x.dword[x.at(&frame.stores_at_mark)], r8d);
        x.mov(rsi, x.qword[x.at(&frame.mark)]);
        x.mov(x.qword[x.at(&frame.horizon)], rsi);
        x.mov(x.qword[x.at(&frame.mark)], CLOCK);
        x.jmp(next, Code::T_NEAR);
    }

    // Of the four notes at r8 + offset, from the count in xmm2.
    void distances_of(const Xbyak::Xmm &to, unsigned offset)
    {
        x.movdqa(to, xmm2);
        x.psubd(to, x.ptr[NOTES + r8 + offset]);
        x.psrld(to, std::countr_zero(DataPort::ONE_STORE));
    }

    // From the place in edx and the write-backs in eax, to the Miss in edx.
    void note_miss()
    {
        const auto bits_of = [](Miss miss) { return std::bit_cast<uint32_t>(miss); };
        x.lea(edx, x.ptr[rdx + ACCESSES + bits_of({0, true, 0, 0})]);
        x.sub(edx, x.dword[STEP + offsetof(Step, fills)]);
        if (data.caches.times_write_backs) {
            x.shl(eax, std::countr_zero(bits_of({0, false, 1, 0})));
            x.or_(edx, eax);
        }
        const Xbyak::Address count = x.dword[x.at(&data.misses.count)];
        x.xor_(eax, eax);
        x.cmp(STEP, x.qword[x.at(&x.state.host.missed)]);
        x.cmove(eax, count);
        x.mov(x.qword[x.at(&x.state.host.missed)], STEP);
        x.mov(x.dword[x.at(data.misses.misses.data()) + rax * 4], edx);
        x.inc(eax);
        x.mov(count, eax);
    }

    // MissTree::after with the key in edx, and the return.
    template <class Finish> void follow_key(Finish finish)
    {
        using Branch = MissTree::Branch;
        static_assert(sizeof(Branch) == 24);
        const MissTree &tree = x.state.miss_tree;
        x.imul(eax, edx, MissTree::KEY_FACTOR);
        x.add(eax, ROW.cvt32());
        x.imul(eax, eax, MissTree::HASH_FACTOR);
        x.bswap(eax);
        x.mov(r8, x.qword[x.at(&tree.first)]);
        const uint8_t *probe = x.getCurr();
        x.and_(eax, x.dword[x.at(&tree.last)]);
        x.lea(esi, x.ptr[rax + rax * 2]);
        const Xbyak::RegExp branch = r8 + rsi * 8;
        x.cmp(ROW, x.qword[branch + offsetof(Branch, from)]);
        const size_t other_row = x.jump_ahead_if_unequal();
        x.cmp(edx, x.dword[branch + offsetof(Branch, key)]);
        const size_t other_key = x.jump_ahead_if_unequal();

        const uint8_t *found = x.getCurr();
        x.mov(ROW, x.qword[branch + offsetof(Branch, to)]);
        x.mov(BYTES, Code::number(data.memory.first_byte()));
        finish();
        x.ret();

        x.aim(other_row, x.getCurr());
        x.aim(other_key, x.getCurr());
        x.inc(eax);
        x.cmp(x.qword[branch + offsetof(Branch, from)], 0);
        x.jne(probe);
        x.jmp(found);
    }

    Code &x;
    DataPort &data;
    Cache &cache;
    const uint8_t *lone_caller;
    const uint8_t *caller;
    const uint8_t *refiller; // or null
    const uint8_t *follower;
};

} // namespace opgain::x86
