// Loads and stores, as x86-64 code: what DataPort and Cache::touch do in the interpreter.
#pragma once

#include "execute/host/x86_code.hpp"

namespace opgain::x86 {

class Accesses {
  public:
    explicit Accesses(Code &code)
        : x(code), data(code.state.cpu.data), cache(code.state.cpu.data.caches.dcache),
          filler(write_filler())
    {
    }

    // The address is in eax. `place` counts the block's accesses that ACCESSES lacks. A load of one
    // register leaves its value in eax.
    //
    // A lone word that misses has its line filled, and is tried again. Of several words, all lines
    // are looked up before anything moves. Whatever has been noted by the time of a jump
    // to `otherwise`, the interpreter notes again.
    void write(const Action &action, unsigned place, unsigned slot, const uint8_t *otherwise)
    {
        Access access{action.verb == Verb::Store, place, otherwise, otherwise, known_line(action)};
        if (action.alignment > 1 && !access.line) {
            x.test(al, action.alignment - 1);
            x.jnz(otherwise);
        }
        if (access.stores) {
            x.cmp(eax, data.memory.plain_data_start());
            x.jb(otherwise);
        }
        const unsigned words = std::popcount(action.registers);
        if (words == 1)
            access.if_absent = write_retry(place, otherwise);
        const unsigned within_two_lines = (1U << cache.shift) / 4 + 1;
        for (unsigned word = 0; word < words; word += within_two_lines)
            touch_words(access, word, std::min(within_two_lines, words - word));

        const auto first = static_cast<uint8_t>(std::countr_zero(action.registers));
        if (action.bytes < 4 && access.stores)
            store_part(action, first);
        else if (action.bytes < 4)
            load_part(action, first, slot);
        else if (access.stores)
            store_words(action.registers);
        else
            load_words(action.registers, slot);
    }

  private:
    struct Access {
        bool stores;
        unsigned place;
        const uint8_t *otherwise;
        const uint8_t *if_absent;
        std::optional<uint32_t> line;
    };

    // `access` has the address, and above that its number in the trace. Returns the address, or a
    // negative number if that is no plain memory.
    static int64_t fill(ExecutionState &state, uint64_t access)
    {
        const auto address = static_cast<uint32_t>(access);
        const uint32_t number = access >> 32;
        DataPort &data = state.cpu.data;
        if (on_bus(address) || !data.memory.allows(address, Memory::Read))
            return -1;
        data.caches.dcache.touch_count = state.host.earlier_accesses + number;
        data.fill(address, number - state.host.step->fills);
        state.host.missed = true;
        return address;
    }

    // Takes the access's place in ecx, and leaves the result of `fill` in rax and the flags.
    const uint8_t *write_filler()
    {
        return x.write_aside([&] {
            x.add(ecx, ACCESSES.cvt32());
            x.shl(rcx, 32);
            x.or_(rcx, rax);
            x.mov(x.qword[x.at(&x.state.host.step)], STEP);
            x.mov(rdx, Code::number(&x.state));
            x.push(rax); // aligns the stack
            x.call_function(fill);
            x.pop(rcx);
            x.test(rax, rax);
            x.ret();
        });
    }

    const uint8_t *write_retry(unsigned place, const uint8_t *otherwise)
    {
        const uint8_t *again = x.getCurr();
        return x.write_aside([&] {
            x.mov(ecx, place);
            x.call(filler);
            x.jns(again);
            x.jmp(otherwise);
        });
    }

    // That of a literal, say, if its address has been found good.
    std::optional<uint32_t> known_line(const Action &action) const
    {
        const uint32_t address = action.a.value + action.b.value;
        if (action.a.is_constant() && action.b.is_constant() &&
            std::has_single_bit(action.registers) && address % action.alignment == 0 &&
            cache.lines.peek(cache.line_of(address)).last_use != 0)
            return cache.line_of(address);
        return std::nullopt;
    }

    static constexpr int STORE_SHIFT = std::countr_zero(DataPort::ONE_STORE);
    static_assert(sizeof(Cache::Line) == 16 && sizeof(FillDistance) == 4);
    static_assert(sizeof(StoreDistance) == 1 && NO_RECENT_STORE == UINT8_MAX);

    Xbyak::RegExp fill_distance(unsigned place) const
    {
        return x.at(&x.state.fill_distances[place]) + ACCESSES * 4;
    }
    Xbyak::RegExp store_distance(unsigned slot) const
    {
        return x.at(&x.state.store_distances[slot]) + FIRST_LOAD;
    }

    Xbyak::Address farthest() const { return x.dword[x.at(&x.state.host.farthest)]; }

    Xbyak::RegExp find_line(const Access &access, unsigned word)
    {
        if (access.line) {
            x.mov(ecx, 2 * *access.line);
            return LINES + rcx * 8;
        }
        if (word == 0)
            x.mov(ecx, eax);
        else
            x.lea(ecx, x.ptr[rax + 4 * word]);
        x.shr(ecx, static_cast<int>(cache.shift));
        x.mov(edx, ecx);
        x.shr(edx, std::countr_zero(decltype(cache.lines)::PART));
        x.cmp(x.byte[x.at(cache.lines.reserved_parts()) + rdx], 0);
        x.je(access.otherwise); // to reserve it may throw, which host code cannot pass on
        x.add(ecx, ecx);
        return LINES + rcx * 8;
    }

    // Leaves the fill distance in esi.
    void touch(const Access &access, unsigned word)
    {
        const Xbyak::RegExp line = find_line(access, word);
        x.cmp(x.qword[line + offsetof(Cache::Line, last_use)], 0);
        x.je(access.if_absent);
        x.lea(rsi, x.ptr[EARLIER_ACCESSES + ACCESSES + (access.place + word + 1)]);
        x.mov(x.qword[line + offsetof(Cache::Line, last_use)], rsi);
        if (access.stores)
            x.mov(x.byte[line + offsetof(Cache::Line, dirty)], 1);
        x.mov(esi, FILLS);
        x.sub(esi, x.dword[line + offsetof(Cache::Line, fill)]);
    }

    void spread_esi(const Xbyak::RegExp &to, unsigned words)
    {
        x.movd(xmm0, esi);
        x.pshufd(xmm0, xmm0, 0);
        for (unsigned word = 0; word < words; word += 4)
            x.movdqu(x.ptr[to + 4 * word], xmm0);
    }

    // The words lie in two lines at most, so those between the first and the last must hit. Only
    // the order of the lines' last uses matters, and that is the same.
    void touch_words(const Access &access, unsigned first, unsigned count)
    {
        if (count <= 2) {
            for (unsigned word = first; word < first + count; word++) {
                touch(access, word);
                x.mov(x.dword[fill_distance(access.place + word)], esi);
            }
            return;
        }
        touch(access, first);
        spread_esi(fill_distance(access.place + first), count);
        touch(access, first + count - 1);
        // The second line's distance goes to all words from that line's start on.
        x.lea(edx, x.ptr[rax + 4 * first]);
        x.not_(edx);
        x.and_(edx, (1U << cache.shift) - 1);
        x.lea(rdx, x.ptr[rdx + ACCESSES * 4 + 1]);
        spread_esi(x.at(&x.state.fill_distances[access.place + first]) + rdx, count - 1);
    }

    void note_distance(unsigned word, unsigned slot)
    {
        x.lea(edx, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.sub(edx, x.dword[NOTES + rax + 4 * word]);
        x.shr(edx, STORE_SHIFT);
        x.cmp(edx, NO_RECENT_STORE);
        x.cmovae(edx, farthest());
        x.mov(x.byte[store_distance(slot + word)], dl);
    }

    // Four at a time. Packing them into bytes also limits them.
    void note_many_distances(unsigned words, unsigned slot)
    {
        x.lea(edx, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.movd(xmm2, edx);
        for (unsigned next = 0; next < words; next += 4) {
            const unsigned word = std::min(next, words - 4);
            x.pshufd(xmm0, xmm2, 0);
            x.movdqu(xmm1, x.ptr[NOTES + rax + 4 * word]);
            x.psubd(xmm0, xmm1);
            x.psrld(xmm0, STORE_SHIFT);
            x.packssdw(xmm0, xmm0);
            x.packuswb(xmm0, xmm0);
            x.movd(x.dword[store_distance(slot + word)], xmm0);
        }
    }

    void load_words(uint64_t registers, unsigned slot)
    {
        const unsigned words = std::popcount(registers);
        if (words >= 4)
            note_many_distances(words, slot);
        for (unsigned word = 0; word < words; word++, registers &= registers - 1) {
            if (words < 4)
                note_distance(word, slot);
            const Xbyak::Reg32 value = words == 1 ? eax : ecx;
            x.mov(value, x.dword[BYTES + rax + 4 * word]);
            x.mov(x.guest(std::countr_zero(registers)), value);
        }
    }

    void store_words(uint64_t registers)
    {
        for (unsigned word = 0; registers != 0; word++, registers &= registers - 1) {
            x.add(STORES, DataPort::ONE_STORE);
            x.mov(x.dword[NOTES + rax + 4 * word], STORES);
            x.mov(ecx, x.guest(std::countr_zero(registers)));
            x.mov(x.dword[BYTES + rax + 4 * word], ecx);
        }
    }

    void load_part(const Action &action, uint8_t reg, unsigned slot)
    {
        x.mov(esi, eax);
        x.and_(esi, ~3U);
        x.lea(edx, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.sub(edx, x.dword[NOTES + rsi]);
        x.cmp(edx, NO_RECENT_STORE * DataPort::ONE_STORE);
        x.jb(x.next_aside());
        x.mov(x.byte[store_distance(slot)], NO_RECENT_STORE);
        const uint8_t *noted = x.getCurr();
        // The difference has the bytes that the store wrote in its lowest bits.
        x.write_aside([&] {
            x.mov(ecx, eax);
            x.and_(ecx, 3);
            x.mov(esi, edx);
            x.shr(edx, STORE_SHIFT);
            x.shr(esi, cl);
            x.test(esi, (1U << action.bytes) - 1);
            x.cmovz(edx, farthest());
            x.mov(x.byte[store_distance(slot)], dl);
            x.jmp(noted, Code::T_NEAR);
        });
        const Xbyak::Address part = (action.bytes == 1 ? x.byte : x.word)[BYTES + rax];
        if (action.is_signed)
            x.movsx(eax, part);
        else
            x.movzx(eax, part);
        x.mov(x.guest(reg), eax);
    }

    void store_part(const Action &action, uint8_t reg)
    {
        x.mov(edx, x.guest(reg));
        if (action.bytes == 1)
            x.mov(x.byte[BYTES + rax], dl);
        else
            x.mov(x.word[BYTES + rax], dx);
        x.add(STORES, DataPort::ONE_STORE);
        x.mov(ecx, eax);
        x.and_(ecx, 3);
        x.mov(edx, -((1U << action.bytes) - 1));
        x.shl(edx, cl);
        x.lea(edx, x.ptr[rdx + STORES.cvt64() + DataPort::ALL_BYTES]);
        x.and_(eax, ~3U);
        x.mov(x.dword[NOTES + rax], edx);
    }

    Code &x;
    DataPort &data;
    Cache &cache;
    const uint8_t *filler;
};

} // namespace opgain::x86
