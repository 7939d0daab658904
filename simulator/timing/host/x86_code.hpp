// The buffer of x86-64 code for timing, its use of the host's registers, and what all paths share.
#pragma once

#include "timing/host/frame.hpp"

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <ranges>
#include <sys/mman.h>

namespace opgain::x86_timing {

using namespace Xbyak::util; // the registers' names
using Frame = TimingFrame;

// rax and rdx are scratch.
constexpr Xbyak::Reg64 TIME = rcx; // that the micro-operation at hand has reached
constexpr Xbyak::Reg64 FRAME = rbp;
constexpr Xbyak::Reg64 FETCH = rbx;
constexpr Xbyak::Reg64 DISPATCH = r12;
constexpr Xbyak::Reg64 RETIRE = r13;
constexpr Xbyak::Reg64 ROWS = r14;
constexpr Xbyak::Reg64 STEP = r15;
constexpr Xbyak::Reg64 FETCH_QUEUE = r8;
constexpr Xbyak::Reg64 WINDOW = r9;
constexpr Xbyak::Reg64 LSQ = r10;
constexpr Xbyak::Reg64 ALL_COMPLETE = r11;
constexpr Xbyak::Reg64 STORE_DISTANCES = rsi;
constexpr Xbyak::Reg64 FILL_DISTANCES = rdi;

// What seldom runs lies in the second half of the buffer, out of the way of the host's caches.
class Code : public Xbyak::CodeGenerator {
  public:
    // Null if the host refuses.
    static void *map_buffer()
    {
        void *buffer = mmap(nullptr, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (buffer == MAP_FAILED)
            return nullptr;
        madvise(buffer, SIZE, MADV_NOHUGEPAGE);
        return buffer;
    }

    Code(void *buffer, uint32_t width, const Frame::Routines &routines)
        : CodeGenerator(SIZE, buffer), buffer(buffer), width(static_cast<int>(width))
    {
        write_entry();
        load_misses = write_caller(routines.load_misses);
        store_misses = write_caller(routines.store_misses);
        load_joins = write_caller(routines.load_joins);
        store_joins = write_caller(routines.store_joins);
        write_search(write_caller(routines.extend_rows));
        shared_size = getSize();
    }
    Code(const Code &) = delete;
    Code &operator=(const Code &) = delete;
    ~Code() override { munmap(buffer, SIZE); }

    bool has_room() const
    {
        constexpr size_t LARGEST_PATH = 128 << 10;
        return getSize() + LARGEST_PATH < SIZE / 2 && aside + LARGEST_PATH < SIZE;
    }
    size_t bytes() const { return getSize() + aside - SIZE / 2; }
    void clear()
    {
        setSize(shared_size);
        aside = SIZE / 2;
    }
    void enter(Frame &frame) const { getCode<void (*)(const Cycle *)>()(&frame.zero); }

    template <class Part> Xbyak::RegExp place_of(Part Frame::*part) const
    {
        return FRAME + (number(&(layout.*part)) - number(&layout.zero));
    }
    template <class Part> Xbyak::Address at(Part Frame::*part, size_t offset = 0) const
    {
        return qword[place_of(part) + offset];
    }
    Xbyak::Address available(uint8_t resource) const
    {
        return at(&Frame::available, resource * sizeof(Cycle));
    }
    // The half that holds the units of lean micro-operations.
    Xbyak::Address row() const { return dword[ROWS + TIME * sizeof(Reservations::Row)]; }

    void raise(const Xbyak::Reg64 &value, const Xbyak::Operand &least)
    {
        cmp(value, least);
        cmovb(value, least);
    }
    // Uses rax.
    void raise_to_cycle(const Xbyak::Reg64 &slot, const Xbyak::Operand &cycle)
    {
        if (width == 1)
            return raise(slot, cycle);
        imul(rax, cycle, width);
        raise(slot, rax);
    }
    void cycle_of(const Xbyak::Reg64 &cycle, const Xbyak::Reg64 &slot)
    {
        mov(cycle, slot);
        if (width != 1)
            shr(cycle, std::countr_zero<unsigned>(width));
    }

    const uint8_t *next_aside() const { return getCode() + aside; }
    // Writes at `next_aside`, and comes back to here.
    template <class Write> void write_detour(Write write)
    {
        const size_t here = getSize();
        setSize(aside);
        write();
        jmp(getCode() + here, T_NEAR);
        aside = getSize();
        setSize(here);
    }

    void jump_to_step()
    {
        mov(eax, dword[STEP + offsetof(Step, path)]);
        mov(rdx, at(&Frame::code_of_paths));
        jmp(qword[rdx + rax * sizeof(void *)]);
    }

    const uint8_t *way_out = nullptr;
    // These call the frame's routines with TIME, and with the detail in edx.
    const uint8_t *load_misses = nullptr;
    const uint8_t *store_misses = nullptr;
    const uint8_t *load_joins = nullptr;
    const uint8_t *store_joins = nullptr;
    // Books the first row from TIME on that has none of the bits in edx, and charges the wait as
    // far as it holds up retirement. That would be rax slots after the start of the booked cycle.
    const uint8_t *book_later = nullptr;

  private:
    static constexpr size_t SIZE = 8 << 20;

    template <class Target> static uintptr_t number(const Target *pointer)
    {
        return reinterpret_cast<uintptr_t>(pointer);
    }

    void write_entry()
    {
        const std::array SAVED = {rbx, rbp, r12, r13, r14, r15};
        const std::array<std::pair<Xbyak::Reg64, Xbyak::Address>, 9> kept = {{
            {STEP, at(&Frame::step)},
            {FETCH, at(&Frame::fetch)},
            {DISPATCH, at(&Frame::dispatch)},
            {RETIRE, at(&Frame::retire)},
            {ALL_COMPLETE, at(&Frame::all_complete)},
            {ROWS, at(&Frame::row_zero)},
            {FETCH_QUEUE, at(&Frame::next_fetched)},
            {WINDOW, at(&Frame::next_in_window)},
            {LSQ, at(&Frame::next_in_lsq)},
        }};
        for (const Xbyak::Reg64 &reg : SAVED)
            push(reg);
        mov(FRAME, rdi);
        for (const auto &[reg, place] : kept)
            mov(reg, place);
        jump_to_step();

        way_out = getCurr();
        for (const auto &[reg, place] : kept)
            mov(place, reg);
        for (const Xbyak::Reg64 &reg : std::views::reverse(SAVED))
            pop(reg);
        ret();
    }

    // In a path the stack is a word short of being aligned, and a call makes up for that.
    const uint8_t *write_caller(Frame::Routine routine)
    {
        const std::array EXPOSED = {rsi, rdi, r8, r9, r10, r11};
        align(16);
        const uint8_t *start = getCurr();
        for (const Xbyak::Reg64 &reg : EXPOSED)
            push(reg);
        mov(at(&Frame::dispatch), DISPATCH);
        mov(at(&Frame::retire), RETIRE);
        mov(at(&Frame::fetch), FETCH);
        lea(rdi, ptr[FRAME + (number(&layout) - number(&layout.zero))]);
        mov(rsi, TIME);
        mov(rax, reinterpret_cast<uintptr_t>(routine));
        call(rax);
        mov(TIME, rax);
        mov(RETIRE, at(&Frame::retire));
        for (const Xbyak::Reg64 &reg : std::views::reverse(EXPOSED))
            pop(reg);
        ret();
        return start;
    }

    void write_search(const uint8_t *extend_rows)
    {
        Xbyak::Label next;
        Xbyak::Label look;
        Xbyak::Label beyond;
        align(16);
        book_later = getCurr();
        push(TIME);
        jmp(look);
        L(next);
        inc(TIME);
        L(look);
        cmp(TIME, at(&Frame::rows_end));
        jae(beyond);
        test(row(), edx);
        jnz(next);
        shr(edx, 3);
        add(row(), edx);

        lea(rax, ptr[rax + TIME * width]);
        sub(rax, RETIRE);
        cmovb(rax, at(&Frame::zero));
        pop(rdx);
        sub(rdx, TIME);
        imul(rdx, rdx, -width);
        cmp(rax, rdx);
        cmova(rax, rdx);
        add(at(&Frame::lost_to_units), rax);
        ret();

        L(beyond);
        push(rax);
        push(rdx);
        call(extend_rows);
        mov(ROWS, at(&Frame::row_zero));
        pop(rdx);
        pop(rax);
        jmp(look);
    }

    const Frame layout;
    void *buffer;
    int width;
    size_t shared_size = 0;
    size_t aside = SIZE / 2;
};

} // namespace opgain::x86_timing
