// The call of an extension's meaning, as x86-64 code: what extension_ops.cpp does.
#pragma once

#include "execute/host/x86_code.hpp"

#include <opgain/host_meaning.h>

namespace opgain::x86 {

class Meanings {
  public:
    explicit Meanings(Code &code)
        : x(code), cpu(code.state.cpu), operands(code.state.host.operands),
          copy(code.state.host.hidden),
          caller(x.write_caller<void(opgain_operands *)>(
              nullptr, rcx, [&] { x.lea(rdi, x.ptr[x.at(&operands)]); }, [] {}))
    {
    }

    // `op` is one of the instruction's, to be blamed for a crash. At `otherwise` nothing has
    // changed.
    void write(const Action &action, const StaticInstruction &instruction, const Block &block,
               const Op *op, const uint8_t *otherwise)
    {
        const Extension &extension = *instruction.extension;
        const opgain_instruction &it = *extension.definition;
        const auto register_at = [&](uint8_t shift) -> uint32_t & {
            return cpu.r[instruction.word >> shift & action.field_mask];
        };
        uint32_t *hidden = cpu.hidden.data() + extension.first_state;
        const host::StateUse use =
            extension.state_words != 0 ? host::state_use(it, instruction.word) : host::StateUse{};

        x.xor_(eax, eax);
        clear(&operands, sizeof operands);
        if (action.gets_state) {
            clear(copy.data(), extension.state_words * sizeof(uint32_t));
            point(&operands.state, copy.data());
        }
        host::for_each_bit(use.reads, [&](unsigned word) { move(copy[word], hidden[word]); });
        for (unsigned i = 0; i < it.source_count; i++)
            move(operands.source[i], register_at(it.source_shift[i]));
        for (unsigned i = 0; i < it.immediate_count; i++)
            x.mov(x.dword[x.at(&operands.immediate[i])],
                  host::immediate_of(it, instruction.word, i));
        if ((it.carry & OPGAIN_READS) != 0) {
            x.movzx(eax, x.byte[x.at(&cpu.carry)]);
            x.mov(x.dword[x.at(&operands.carry)], eax);
        }

        point(&x.state.next, &block);
        point(&cpu.in_meaning, op);
        x.mov(rax, reinterpret_cast<uintptr_t>(it.execute));
        x.call(caller);
        x.mov(x.qword[x.at(&cpu.in_meaning)], 0);
        x.cmp(x.dword[x.at(&operands.extra_latency)], OPGAIN_MAX_EXTRA_LATENCY);
        x.ja(otherwise);

        for (unsigned i = 0; i < it.result_count; i++)
            move(register_at(it.result_shift[i]), operands.result[i]);
        host::for_each_bit(use.writes, [&](unsigned word) { move(hidden[word], copy[word]); });
        if ((it.carry & OPGAIN_WRITES) != 0) {
            x.cmp(x.dword[x.at(&operands.carry)], 0);
            x.setne(x.byte[x.at(&cpu.carry)]);
        }
    }

  private:
    static_assert(sizeof(opgain_operands) % 8 == 0 && OPGAIN_MAX_STATE % 2 == 0);

    // With rax, which must be zero.
    void clear(const void *start, size_t bytes)
    {
        for (size_t offset = 0; offset < bytes; offset += 8)
            x.mov(x.qword[x.at(start) + offset], rax);
    }

    void move(const uint32_t &to, const uint32_t &from)
    {
        x.mov(eax, x.dword[x.at(&from)]);
        x.mov(x.dword[x.at(&to)], eax);
    }

    template <class Pointer> void point(const Pointer *pointer, const void *target)
    {
        x.mov(rax, Code::number(target));
        x.mov(x.qword[x.at(pointer)], rax);
    }

    Code &x;
    Cpu &cpu;
    opgain_operands &operands;
    std::array<uint32_t, OPGAIN_MAX_STATE> &copy;
    const uint8_t *caller;
};

} // namespace opgain::x86
