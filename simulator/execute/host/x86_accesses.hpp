// Loads and stores, as x86-64 code: what DataPort and Cache::touch do in the interpreter.
#pragma once

#include "execute/host/x86_fills.hpp"

namespace opgain::x86 {

class Accesses {
  public:
    Accesses(Code &code, Fills &fills, const Conventions &conventions)
        : x(code), data(code.state.cpu.data), cache(code.state.cpu.data.caches.dcache),
          fills(fills), conventions(conventions)
    {
    }

    // The address is in eax. `place` counts the block's accesses that ACCESSES lacks. A load of one
    // register leaves its value in eax.
    //
    // All lines are looked up before anything moves. Whatever has been noted by the time of a jump
    // to `otherwise`, the interpreter notes again.
    void write(const Action &action, unsigned place, unsigned slot, const uint8_t *otherwise)
    {
        Access access{action.verb == Verb::Store, place, otherwise, known_address(action)};
        const bool preloads = action.verb == Verb::Preload;
        if (takes_odd_half(action)) {
            x.lea(ecx, x.ptr[rax + 1]);
            x.test(cl, 3);
            x.jz(otherwise);
        } else if (action.alignment > 1 && !access.address && !preloads) {
            x.test(al, action.alignment - 1);
            x.jnz(otherwise);
        }
        const unsigned words = words_of(action);
        touch_all(access, words, action.alignment);

        if (preloads)
            return x.mov(x.byte[store_distance(slot)], NO_RECENT_STORE);
        const auto first = static_cast<uint8_t>(std::countr_zero(action.registers));
        if (action.bytes < 4 && access.stores)
            store_part(action);
        else if (action.bytes < 4)
            load_part(action, slot, spares_note(action));
        else if (access.address && is_literal(*access.address, access.stores))
            load_literal(*access.address, first, slot);
        else if (access.stores)
            store_words(action.registers);
        else
            load_words(action.registers, slot, words == 1 && spares_note(action));
    }

    // What DataPort::transfer_in_words does, but for the value, which `move` then takes from the
    // address afresh. The access is alone in its block.
    void note_misaligned(const Action &action, unsigned words, const uint8_t *otherwise)
    {
        Access access{action.verb == Verb::Store, 0, otherwise, std::nullopt};
        x.and_(eax, ~3U);
        touch_all(access, words, 4);
        for (unsigned word = 0; word < words; word++) {
            if (access.stores)
                note_store(word);
            else
                note_distance(rax, word, 0);
        }
    }

    // One register, to or from the address in eax. A load leaves its value there.
    void move(const Action &action)
    {
        const Xbyak::Address reg = x.guest(std::countr_zero(action.registers));
        const Xbyak::Address place = (action.bytes == 1   ? x.byte
                                      : action.bytes == 2 ? x.word
                                                          : x.dword)[BYTES + rax];
        if (action.verb == Verb::Store) {
            x.mov(edx, reg);
            return x.mov(place, edx.changeBit(8 * action.bytes));
        }
        if (action.bytes == 4)
            x.mov(eax, place);
        else if (action.is_signed)
            x.movsx(eax, place);
        else
            x.movzx(eax, place);
        x.mov(reg, eax);
    }

    // From now on, loads spare the notes of quiet lines. That takes two instructions, and pays if
    // the host cannot cache the notes. Returns whether it is possible.
    bool spare_notes()
    {
        // A quiet line's loads read the note of address 0.
        if (cache.exists() && !data.memory.allows(0, Memory::Write))
            unspared_base = conventions.stack_pointer;
        return unspared_base.has_value();
    }

    static unsigned words_of(const Action &action)
    {
        return action.verb == Verb::Preload ? 1 : std::popcount(action.registers);
    }

  private:
    struct Access {
        bool stores;
        unsigned place;
        const uint8_t *otherwise;
        std::optional<uint32_t> address; // if it is constant, and has been found good
        const uint8_t *found = nullptr;  // where the last lookup has the slot in ecx
    };

    // Whether a halfword in the middle of a word stays in its block. It counts as the whole word.
    bool takes_odd_half(const Action &action) const
    {
        return action.bytes == 2 && !action.must_align && !conventions.cuts_within_word;
    }

    void touch_all(Access &access, unsigned words, unsigned alignment)
    {
        if (access.stores) {
            x.cmp(eax, data.memory.plain_data_start());
            x.jb(access.otherwise);
        }
        const unsigned within_two_lines = (1U << cache.shift) / 4 + 1;
        if (words == 2 && alignment == 8)
            touch_pair(access);
        else
            for (unsigned word = 0; word < words; word += within_two_lines)
                touch_words(access, word, std::min(within_two_lines, words - word));
        const uint8_t *touched = x.getCurr();
        x.write_aside([&] {
            if (words == 1)
                fills.write_lone(access.place, access.stores, access.found, access.otherwise);
            else
                fills.write_several(access.place, access.stores, words, touched, access.otherwise);
        });
    }

    bool spares_note(const Action &action) const
    {
        return unspared_base && action.a.reg != *unspared_base;
    }

    // From the slot in ecx, to the note's address in esi.
    void mask_address()
    {
        x.movsx(esi, x.byte[x.reach(cache.states.data(), rdx) + rcx]);
        x.and_(esi, eax);
    }

    // That of a literal, say.
    std::optional<uint32_t> known_address(const Action &action) const
    {
        const uint32_t address = action.a.value + action.b.value;
        if (action.a.is_constant() && action.b.is_constant() &&
            std::has_single_bit(action.registers) && address % action.alignment == 0 &&
            cache.find(cache.line_of(address)) != Cache::ABSENT)
            return address;
        return std::nullopt;
    }

    // Rights to a page that has some never change.
    bool is_literal(uint32_t address, bool stores) const
    {
        return !stores && !data.memory.allows(address, Memory::Write);
    }

    static constexpr int STORE_SHIFT = std::countr_zero(DataPort::ONE_STORE);
    static_assert(sizeof(Cache::Held) == 8 && sizeof(Cache::State) == 1 &&
                  sizeof(FillDistance) == 4);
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

    // Leaves the slot in ecx, as Cache::find does. If the line is absent, jumps to the next place
    // aside.
    void find_slot(Access &access, unsigned word)
    {
        if (access.address) {
            x.movzx(ecx, x.word[DIRECTORY + 2 * size_t{cache.line_of(*access.address)}]);
        } else {
            if (word == 0)
                x.mov(ecx, eax);
            else
                x.lea(ecx, x.ptr[rax + 4 * word]);
            x.shr(ecx, static_cast<int>(cache.shift));
            if (!cache.directory.is_whole()) {
                x.mov(edx, ecx);
                x.shr(edx, std::countr_zero(decltype(cache.directory)::PART));
                x.cmp(x.byte[x.at(cache.directory.reserved_parts()) + rdx], 0);
                x.je(access.otherwise);
            }
            x.movzx(ecx, x.word[DIRECTORY + rcx * 2]);
        }
        x.cmp(ecx, Cache::GONE_WRITTEN);
        x.jbe(x.next_aside());
        if (cache.high_bits != 0) {
            x.lea(edx, x.ptr[rax + 4 * word]);
            x.shr(edx, static_cast<int>(cache.shift));
            x.shl(edx, static_cast<int>(cache.way_bits));
            x.and_(edx, cache.high_bits);
            x.add(ecx, edx);
        }
        access.found = x.getCurr();
    }

    // Leaves the fill distance in esi.
    void touch(Access &access, unsigned word)
    {
        find_slot(access, word);
        if (!cache.exists())
            return x.xor_(esi, esi);
        x.lea(rsi, x.ptr[CLOCK + rcx + (access.place + word + 1) * cache.tick()]);
        x.mov(x.qword[x.reach(cache.uses.data(), rdx) + rcx * 8], rsi);
        if (access.stores)
            x.mov(x.byte[x.reach(cache.states.data(), rdx) + rcx], Cache::Dirty);
        x.mov(esi, x.dword[x.at(&cache.fill_count)]);
        x.sub(esi, x.dword[x.reach(&cache.held.front().fill, rdx) + rcx * 8]);
    }

    // They lie in one line.
    void touch_pair(Access &access)
    {
        touch(access, 1);
        x.mov(x.dword[fill_distance(access.place)], esi);
        x.mov(x.dword[fill_distance(access.place + 1)], esi);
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
    void touch_words(Access &access, unsigned first, unsigned count)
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

    void note_distance(const Xbyak::Reg64 &address, unsigned word, unsigned slot)
    {
        x.lea(edx, x.ptr[STORES.cvt64() + DataPort::ALL_BYTES]);
        x.sub(edx, x.dword[NOTES + address + 4 * word]);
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

    void load_words(uint64_t registers, unsigned slot, bool masks)
    {
        const unsigned words = std::popcount(registers);
        if (masks)
            mask_address();
        if (words >= 4)
            note_many_distances(words, slot);
        for (unsigned word = 0; word < words; word++, registers &= registers - 1) {
            if (words < 4)
                note_distance(masks ? rsi : rax, word, slot);
            const Xbyak::Reg32 value = words == 1 ? eax : ecx;
            x.mov(value, x.dword[BYTES + rax + 4 * word]);
            x.mov(x.guest(std::countr_zero(registers)), value);
        }
    }

    void load_literal(uint32_t address, uint8_t reg, unsigned slot)
    {
        x.mov(x.byte[store_distance(slot)], NO_RECENT_STORE);
        x.mov(eax, data.memory.get<uint32_t>(address));
        x.mov(x.guest(reg), eax);
    }

    void note_store(unsigned word)
    {
        x.add(STORES, DataPort::ONE_STORE);
        x.mov(x.dword[NOTES + rax + 4 * word], STORES);
    }

    void store_words(uint64_t registers)
    {
        for (unsigned word = 0; registers != 0; word++, registers &= registers - 1) {
            note_store(word);
            x.mov(ecx, x.guest(std::countr_zero(registers)));
            x.mov(x.dword[BYTES + rax + 4 * word], ecx);
        }
    }

    void load_part(const Action &action, unsigned slot, bool masks)
    {
        if (masks)
            mask_address();
        else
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
            if (takes_odd_half(action)) {
                x.test(al, 1);
                x.cmovnz(esi, farthest());
            }
            x.shr(edx, STORE_SHIFT);
            x.shr(esi, cl);
            x.test(esi, (1U << action.bytes) - 1);
            x.cmovz(edx, farthest());
            x.mov(x.byte[store_distance(slot)], dl);
            x.jmp(noted, Code::T_NEAR);
        });
        move(action);
    }

    void store_part(const Action &action)
    {
        move(action);
        x.add(STORES, DataPort::ONE_STORE);
        if (takes_odd_half(action)) {
            constexpr uint32_t BYTES_BY_OFFSET = 0xcf3; // four bits for each
            x.lea(ecx, x.ptr[rax * 4]);
            x.and_(ecx, 12);
            x.mov(edx, BYTES_BY_OFFSET);
            x.shr(edx, cl);
            x.and_(edx, DataPort::ALL_BYTES);
            x.neg(edx);
        } else {
            x.mov(ecx, eax);
            x.and_(ecx, 3);
            x.mov(edx, -((1U << action.bytes) - 1));
            x.shl(edx, cl);
        }
        x.lea(edx, x.ptr[rdx + STORES.cvt64() + DataPort::ALL_BYTES]);
        x.and_(eax, ~3U);
        x.mov(x.dword[NOTES + rax], edx);
    }

    Code &x;
    DataPort &data;
    Cache &cache;
    Fills &fills;
    const Conventions &conventions;
    std::optional<uint8_t> unspared_base; // the stack is never quiet
};

} // namespace opgain::x86
