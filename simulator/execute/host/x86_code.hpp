// The buffer of x86-64 code, the use of the host's registers, and the ways into and out of it.
#pragma once

#include "execute/host/translator.hpp"

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <deque>

namespace opgain::x86 {

using namespace Xbyak::util; // the registers' names

// rax, rcx, rdx and rsi are scratch. The guest's registers stay in Cpu::r.
constexpr Xbyak::Reg64 STATE = rbp;
constexpr Xbyak::Reg64 STEP = rbx;
constexpr Xbyak::Reg64 FIRST_LOAD = r12;
constexpr Xbyak::Reg64 ACCESSES = r13;
constexpr Xbyak::Reg32 STORES = r14d; // DataPort::stores, less ALL_BYTES
constexpr Xbyak::Reg32 PASSED = r15d; // zero between blocks
constexpr Xbyak::Reg64 ROW = r10;     // of the MissTree, from a block's first access on
constexpr Xbyak::Reg64 CLOCK = r11;   // the data cache's, which keeps step with ACCESSES
// These do not change while host code runs, and are loaded again after a call.
constexpr Xbyak::Reg64 BYTES = r8;
constexpr Xbyak::Reg64 NOTES = r9;
constexpr Xbyak::Reg64 DIRECTORY = rdi; // of the data cache

// By the calling convention, host code must put these back.
constexpr std::array SAVED = {rbx, rbp, r12, r13, r14, r15};

// What seldom runs lies in the second half of the buffer, out of the way of the host's caches.
// Xbyak's labels are left unused, since they would double the time that translation takes.
class Code : public Xbyak::CodeGenerator {
  public:
    static constexpr size_t SIZE = 32 << 20;
    using Progress = Translator::Progress;

    Code(void *buffer, ExecutionState &state) : CodeGenerator(SIZE, buffer), state(state)
    {
        write_entry();
        write_exits();
    }

    bool has_room() const
    {
        constexpr size_t LARGEST_BLOCK = 512 << 10;
        return getSize() + LARGEST_BLOCK < SIZE / 2 && aside + LARGEST_BLOCK < SIZE;
    }

    bool is_little_used() const { return getSize() + aside - SIZE / 2 < 2 << 20; }

    // The guest's flags and its first 60 registers lie within a byte's reach of the base.
    template <class Part> Xbyak::RegExp at(const Part *part) const
    {
        return STATE + (number(part) - base());
    }
    bool is_near(const void *part) const
    {
        constexpr uint64_t NEAR = 1 << 30;
        return number(part) - base() + NEAR < 2 * NEAR;
    }
    // For what lies in the arena, which is within the base's reach unless it has grown large.
    template <class Part> Xbyak::RegExp reach(const Part *part, const Xbyak::Reg64 &scratch)
    {
        if (is_near(part))
            return at(part);
        mov(scratch, number(part));
        return Xbyak::RegExp(scratch);
    }
    Xbyak::Address guest(uint8_t reg) const { return dword[at(&state.cpu.r[reg])]; }
    template <class Target> static uint64_t number(const Target *pointer)
    {
        return reinterpret_cast<uintptr_t>(pointer);
    }

    const uint8_t *next_aside() const { return getCode() + aside; }
    template <class Write> const uint8_t *write_aside(Write write)
    {
        const uint8_t *start = next_aside();
        const size_t here = getSize();
        setSize(aside);
        write();
        aside = getSize();
        setSize(here);
        return start;
    }

    // Returns the end of a jump that is yet to be aimed.
    size_t jump_ahead_if_unequal()
    {
        jne(getCurr());
        return getSize();
    }

    // Aims the jump that ends at `end`.
    void aim(size_t end, const void *target)
    {
        const auto distance = static_cast<uint32_t>(number(target) - number(getCode() + end));
        // To write to code, even what it holds already, costs the host its pipeline.
        if (std::memcmp(getCode() + end - sizeof distance, &distance, sizeof distance) != 0)
            rewrite(end - sizeof distance, distance, sizeof distance);
    }

    HostExit &keep(const HostExit &exit) { return exits.emplace_back(exit); }
    // The exit must be in rcx.
    const uint8_t *way_out(Progress progress) const
    {
        return ways_out[static_cast<size_t>(progress)];
    }
    const uint8_t *write_exit(const HostExit &kept, Progress progress)
    {
        return write_aside([&] {
            mov(rcx, number(&kept));
            jmp(way_out(progress), T_NEAR);
        });
    }

    void count_accesses(unsigned count)
    {
        if (count != 0) {
            add(ACCESSES.cvt32(), count);
            add(CLOCK, count * state.cpu.data.caches.dcache.tick());
        }
    }

    // Writes a routine that calls the function with the arguments that `prepare` sets. Then
    // `finish` finds the result in rax, and in rcx what `survivor` held. A null function is in rax.
    template <class Function, class Prepare, class Finish>
    const uint8_t *write_caller(Function *function, const Xbyak::Reg64 &survivor, Prepare prepare,
                                Finish finish)
    {
        return write_aside([&] {
            push(ROW); // three and the return address keep the stack aligned
            push(CLOCK);
            push(survivor);
            prepare();
            if (function != nullptr)
                mov(rax, reinterpret_cast<uintptr_t>(function));
            call(rax);
            pop(rcx);
            pop(CLOCK);
            pop(ROW);
            load_constants();
            finish();
            ret();
        });
    }

    Translator::Return enter(const void *code) const { return entry(code); }

    ExecutionState &state;

  private:
    uint64_t base() const { return number(&state.cpu.r[28]); }

    void load_constants()
    {
        DataPort &data = state.cpu.data;
        mov(BYTES, number(data.memory.first_byte()));
        mov(NOTES, number(data.memory.first_note()));
        mov(DIRECTORY, number(data.caches.dcache.directory.first_element()));
    }

    void write_entry()
    {
        entry = getCurr<decltype(entry)>();
        for (const Xbyak::Reg64 &reg : SAVED)
            push(reg);
        push(rax); // aligns the stack
        mov(rax, rdi);
        mov(STATE, base());
        mov(STEP, qword[at(&state.host.step)]);
        mov(FIRST_LOAD.cvt32(), dword[at(&state.host.first_load)]);
        mov(ACCESSES.cvt32(), dword[at(&state.host.accesses)]);
        mov(STORES, dword[at(&state.cpu.data.stores)]);
        sub(STORES, DataPort::ALL_BYTES);
        mov(CLOCK, qword[at(&state.host.clock)]);
        xor_(PASSED, PASSED);
        load_constants();
        jmp(rax);
    }

    void write_exits()
    {
        const uint8_t *leave = getCurr();
        mov(qword[at(&state.host.step)], STEP);
        mov(dword[at(&state.host.first_load)], FIRST_LOAD.cvt32());
        mov(dword[at(&state.host.accesses)], ACCESSES.cvt32());
        mov(qword[at(&state.host.clock)], CLOCK);
        add(STORES, DataPort::ALL_BYTES);
        mov(dword[at(&state.cpu.data.stores)], STORES);
        mov(dword[at(&state.cpu.passed)], PASSED);
        mov(rax, rcx); // a Return comes back in rax and rdx
        pop(rcx);
        for (auto reg = SAVED.rbegin(); reg != SAVED.rend(); ++reg)
            pop(*reg);
        ret();
        for (size_t progress = 0; progress < ways_out.size(); progress++) {
            ways_out[progress] = getCurr();
            mov(edx, progress);
            jmp(leave);
        }
    }

    size_t aside = SIZE / 2;
    std::deque<HostExit> exits;
    Translator::Return (*entry)(const void *) = nullptr;
    std::array<const uint8_t *, 3> ways_out{};
};

} // namespace opgain::x86
