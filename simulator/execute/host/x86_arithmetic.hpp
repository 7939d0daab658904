// Computations and conditions, as x86-64 code.
#pragma once

#include "execute/host/x86_sequences.hpp"

namespace opgain::x86 {

class Arithmetic {
  public:
    explicit Arithmetic(Code &code) : x(code), cpu(code.state.cpu) {}

    // Other code has run, or may have, since the last call.
    void forget()
    {
        in_eax = NO_REGISTER;
        host_flags = HostFlags::Unrelated;
        in_esi.reset();
    }
    // The guest's flags have changed, though no code was written.
    void forget_condition() { in_esi.reset(); }
    // After `forget`: the code since then has left the register's value in eax.
    void note_in_eax(uint8_t reg) { in_eax = reg; }

    // Leaves a + b in eax.
    void address(const Action &action)
    {
        if (action.a.is_constant() && action.b.is_constant())
            x.mov(eax, action.a.value + action.b.value);
        else if (action.b.is_constant() && action.b.value == 0)
            fetch(eax, action.a);
        else
            add(action);
        forget();
    }

    void compute(const Action &action)
    {
        if (action.verb == Verb::Move && action.b.is_constant() && action.sets == 0) {
            x.mov(x.guest(action.rd), action.b.value);
            in_eax = in_eax == action.rd ? NO_REGISTER : in_eax;
            return;
        }
        if (compute_in_place(action))
            return;
        evaluate(action);
        set_flags(action);
        keep_result(action.rd);
    }

    // With no jump for the host to guess. The action must set no flags. A test
    // `of_flags` holds for the next instructions too, as in an IT block.
    void compute_if(const Action &guard, const Action &action, uint8_t bit, bool of_flags)
    {
        if (of_flags && in_esi == opposite(guard.test)) {
            x.xor_(esi, 1);
        } else if (!of_flags || in_esi != guard.test) {
            (x.*FORMS[static_cast<size_t>(check(guard))].set)(sil);
            x.movzx(esi, sil);
        }
        in_esi = of_flags ? std::optional(guard.test) : std::nullopt;
        evaluate(action);
        x.test(esi, esi);
        x.cmovz(eax, x.guest(action.rd));
        x.lea(PASSED, x.ptr[PASSED.cvt64() + rsi * bit]);
        host_flags = HostFlags::Unrelated;
        keep_result(action.rd);
    }

    // Returns the end of a jump that is yet to be aimed.
    size_t skip_unless(const Action &guard)
    {
        (x.*FORMS[static_cast<size_t>(opposite(check(guard)))].jump)(x.getCurr());
        host_flags = HostFlags::Unrelated;
        return x.getSize();
    }

    void multiply_wide(const Action &action)
    {
        fetch(ecx, action.b);
        fetch(eax, action.a);
        if (action.b_is_unsigned) {
            x.movsxd(rdx, eax);
            x.imul(rdx, rcx);
            x.mov(eax, edx);
            x.shr(rdx, 32);
        } else if (action.is_signed) {
            x.imul(ecx);
        } else {
            x.mul(ecx);
        }
        if (action.accumulates) {
            x.add(eax, x.guest(action.rd2));
            x.adc(edx, x.guest(action.rd));
        } else if (action.adds_apart) {
            for (const uint8_t term : {action.rd2, action.rd}) {
                x.add(eax, x.guest(term));
                x.adc(edx, 0);
            }
        }
        forget();
        keep_result(action.rd2);
        x.mov(x.guest(action.rd), edx);
        if (action.sets != 0) {
            x.mov(sign(), edx);
            x.or_(edx, eax);
            x.mov(nonzero(), edx);
        }
    }

    void write_flags(const Action &action)
    {
        fetch(ecx, action.b);
        sequences.write_flags();
        in_esi.reset();
        host_flags = HostFlags::Unrelated;
    }

    void note(const Action &action, uint8_t bit)
    {
        (x.*FORMS[static_cast<size_t>(check(action))].set)(cl);
        x.movzx(ecx, cl);
        x.lea(PASSED, x.ptr[PASSED.cvt64() + rcx * bit]);
        host_flags = HostFlags::Unrelated;
    }

    void note_latency(const Action &action, unsigned conditionals)
    {
        fetch(ecx, action.b);
        x.shl(ecx, static_cast<int>(conditionals));
        x.or_(PASSED, ecx);
        host_flags = HostFlags::Unrelated;
    }

  private:
    // What the host's flags tell of the guest's.
    enum class HostFlags : uint8_t { Unrelated, SignAndZero, AsAfterAdding, AsAfterSubtracting };

    using Generator = Xbyak::CodeGenerator;
    struct Forms {
        void (Generator::*jump)(const void *);
        void (Generator::*set)(const Xbyak::Operand &);
    };
    // By Test, as after a subtraction.
    static constexpr std::array<Forms, 14> FORMS = {{
        {&Generator::je, &Generator::sete},
        {&Generator::jne, &Generator::setne},
        {&Generator::jae, &Generator::setae},
        {&Generator::jb, &Generator::setb},
        {&Generator::js, &Generator::sets},
        {&Generator::jns, &Generator::setns},
        {&Generator::jo, &Generator::seto},
        {&Generator::jno, &Generator::setno},
        {&Generator::ja, &Generator::seta},
        {&Generator::jbe, &Generator::setbe},
        {&Generator::jge, &Generator::setge},
        {&Generator::jl, &Generator::setl},
        {&Generator::jg, &Generator::setg},
        {&Generator::jle, &Generator::setle},
    }};

    static Test opposite(Test test) { return static_cast<Test>(static_cast<unsigned>(test) ^ 1); }

    Xbyak::Address carry() const { return x.byte[x.at(&cpu.carry)]; }
    Xbyak::Address overflow() const { return x.byte[x.at(&cpu.overflow)]; }
    Xbyak::Address sign() const { return x.dword[x.at(&cpu.sign)]; }
    Xbyak::Address nonzero() const { return x.dword[x.at(&cpu.nonzero)]; }

    void keep_result(uint8_t rd)
    {
        if (rd != NO_REGISTER)
            x.mov(x.guest(rd), eax);
        in_eax = rd;
    }

    void load_carry()
    {
        x.cmp(carry(), 1);
        x.cmc();
    }

    // Whatever goes to eax must be fetched last.
    void fetch(const Xbyak::Reg32 &to, const Source &source, bool sets_carry = false)
    {
        if (source.is_constant()) {
            x.mov(to, source.value);
            if (sets_carry)
                x.mov(carry(), source.value >> 31);
            return;
        }
        if (source.reg != in_eax)
            x.mov(to, x.guest(source.reg));
        else if (to != eax)
            x.mov(to, eax);
        switch (source.shift) {
        case Source::None:
            return;
        case Source::Left:
            x.shl(to, source.amount);
            break;
        case Source::Right:
            x.shr(to, source.amount);
            break;
        case Source::RightSigned:
            x.sar(to, source.amount);
            break;
        case Source::Rotate:
            x.ror(to, source.amount);
            break;
        case Source::ThroughCarry:
            load_carry();
            x.rcr(to, 1);
            break;
        case Source::LowHalf:
            x.movsx(to, to.cvt16());
            return;
        case Source::LowByte:
            x.movsx(to, to.cvt8());
            return;
        }
        if (sets_carry)
            x.setc(carry());
    }

    static bool takes_shifters_carry(const Action &action)
    {
        return action.is_logical() && (action.sets & CARRY) != 0;
    }

    // Calls apply(b), with a in eax.
    template <class Apply> void combine(const Action &action, Apply apply)
    {
        const Source &b = action.b;
        if (takes_shifters_carry(action) || b.shift != Source::None ||
            (!b.is_constant() && b.reg == in_eax)) {
            fetch(ecx, b, takes_shifters_carry(action));
            fetch(eax, action.a);
            return apply(ecx);
        }
        fetch(eax, action.a);
        if (b.is_constant())
            apply(b.value);
        else
            apply(x.guest(b.reg));
    }

    void add(const Action &action)
    {
        const Source &b = action.b;
        if (action.sets != 0 || b.shift != Source::Left || b.amount > 3)
            return combine(action, [&](const auto &term) { x.add(eax, term); });
        fetch(ecx, {b.reg});
        fetch(eax, action.a);
        x.lea(eax, x.ptr[rax + rcx * (1 << b.amount)]);
    }

    // Returns whether one instruction could add the constant where the register lies.
    bool compute_in_place(const Action &action)
    {
        if ((action.verb != Verb::Add && action.verb != Verb::Subtract) || action.sets != 0 ||
            action.rd != action.a.reg || action.rd == NO_REGISTER || action.rd == in_eax ||
            action.a.shift != Source::None || !action.b.is_constant())
            return false;
        x.add(x.guest(action.rd), action.verb == Verb::Add ? action.b.value : -action.b.value);
        host_flags = HostFlags::Unrelated;
        return true;
    }

    // Leaves the result in eax, and in the host's flags all that `set_flags` needs.
    void evaluate(const Action &action)
    {
        switch (action.verb) {
        case Verb::Move:
            fetch(eax, action.b, takes_shifters_carry(action));
            if (action.sets != 0)
                x.test(eax, eax);
            return;
        case Verb::And:
            return combine(action, [&](const auto &b) { x.and_(eax, b); });
        case Verb::Or:
            return combine(action, [&](const auto &b) { x.or_(eax, b); });
        case Verb::Xor:
            return combine(action, [&](const auto &b) { x.xor_(eax, b); });
        case Verb::Add:
            return add(action);
        case Verb::Subtract:
            return combine(action, [&](const auto &b) { x.sub(eax, b); });
        case Verb::AddWithCarry:
            return combine(action, [&](const auto &b) {
                load_carry();
                x.adc(eax, b);
            });
        case Verb::SubtractWithCarry:
            return combine(action, [&](const auto &b) {
                x.cmp(carry(), 1);
                x.sbb(eax, b);
            });
        case Verb::Compare:
            combine(action, [&](const auto &b) { x.cmp(eax, b); });
            (x.*FORMS[static_cast<size_t>(action.test)].set)(al);
            return x.movzx(eax, al);
        default:
            fetch(ecx, action.b, takes_shifters_carry(action));
            if (!action.reads_only_b())
                fetch(eax, action.a);
            return evaluate_with_ecx(action);
        }
    }

    void evaluate_with_ecx(const Action &action)
    {
        switch (action.verb) {
        case Verb::AndNot:
            x.not_(ecx);
            return x.and_(eax, ecx);
        case Verb::OrNot:
            x.not_(ecx);
            return x.or_(eax, ecx);
        case Verb::XorNot:
            x.not_(ecx);
            return x.xor_(eax, ecx);
        case Verb::AddSaturating:
        case Verb::SubtractSaturating:
            return sequences.saturate(action);
        case Verb::AddLanes:
        case Verb::SubtractLanes:
            return sequences.lanes(action);
        case Verb::Multiply:
            x.imul(eax, ecx);
            break;
        case Verb::Divide:
        case Verb::Remainder:
            sequences.divide(action);
            break;
        case Verb::Minimum:
        case Verb::Maximum:
            sequences.extremum(action);
            break;
        case Verb::RotateLeft:
            x.rol(eax, cl);
            break;
        case Verb::CountLeadingZeros:
            sequences.count_leading_zeros();
            break;
        case Verb::CountTrailingZeros:
            sequences.count_trailing_zeros();
            break;
        case Verb::CountOnes:
            sequences.count_ones();
            break;
        case Verb::ReverseBytes:
            x.mov(eax, ecx);
            x.bswap(eax);
            break;
        case Verb::FillBytes:
            sequences.fill_bytes();
            break;
        case Verb::ReadFlags:
            sequences.read_flags();
            break;
        default:
            sequences.shift(action);
        }
        if ((action.sets & SIGN_AND_ZERO) != 0)
            x.test(eax, eax);
    }

    void set_flags(const Action &action)
    {
        const bool adds = action.verb == Verb::Add || action.verb == Verb::AddWithCarry;
        const bool subtracts =
            action.verb == Verb::Subtract || action.verb == Verb::SubtractWithCarry;
        host_flags = HostFlags::Unrelated;
        if (action.sets != 0)
            in_esi.reset();
        if ((action.sets & SIGN_AND_ZERO) != 0) {
            x.mov(sign(), eax);
            x.mov(nonzero(), eax);
            host_flags = HostFlags::SignAndZero;
        }
        if (adds && (action.sets & CARRY) != 0)
            x.setc(carry());
        if (subtracts && (action.sets & CARRY) != 0)
            x.setnc(carry());
        if ((action.sets & OVERFLOW) != 0)
            x.seto(overflow());
        // A sum that sets one of these sets all four flags, so any that `sets` lacks is dead.
        if ((adds || subtracts) && (action.sets & (CARRY | OVERFLOW)) != 0)
            host_flags = adds ? HostFlags::AsAfterAdding : HostFlags::AsAfterSubtracting;
        if ((action.sets & SATURATED) != 0) {
            x.seto(cl);
            x.or_(x.byte[x.at(&cpu.saturated)], cl);
            host_flags = HostFlags::Unrelated;
        }
    }

    // Returns the test of the host's flags that tells whether the guard holds.
    Test check(const Action &guard)
    {
        if (guard.verb != Verb::IfFlags) {
            combine(guard, [&](const auto &b) { x.cmp(eax, b); });
            in_eax = guard.a.shift == Source::None ? guard.a.reg : NO_REGISTER;
            return guard.test;
        }
        const auto even = static_cast<Test>(static_cast<unsigned>(guard.test) & ~1U);
        if (host_flags == HostFlags::AsAfterAdding) {
            x.cmc();
            host_flags = HostFlags::AsAfterSubtracting;
        }
        if (host_flags == HostFlags::AsAfterSubtracting ||
            (host_flags == HostFlags::SignAndZero &&
             (even == Test::Equal || even == Test::Negative)))
            return guard.test;
        const Test found = check_stored_flags(even);
        return even == guard.test ? found : opposite(found);
    }

    Test check_stored_flags(Test even)
    {
        switch (even) {
        case Test::Equal:
            x.cmp(nonzero(), 0);
            return Test::Equal;
        case Test::Negative:
            x.cmp(sign(), 0);
            return Test::Negative;
        case Test::NotBelow:
        case Test::Overflow:
            x.cmp(even == Test::Overflow ? overflow() : carry(), 0);
            return Test::Unequal;
        case Test::Above:
            x.movzx(ecx, carry());
            x.neg(ecx);
            x.test(nonzero(), ecx);
            return Test::Unequal;
        default:
            x.mov(ecx, sign());
            x.shr(ecx, 31);
            x.xor_(cl, overflow());
            if (even == Test::NotLess)
                return Test::Equal;
            x.dec(ecx);
            x.test(nonzero(), ecx);
            return Test::Unequal;
        }
    }

    Code &x;
    Cpu &cpu;
    Sequences sequences{x};
    uint8_t in_eax = NO_REGISTER;
    std::optional<Test> in_esi; // 1 if it holds of the flags, or else 0
    HostFlags host_flags = HostFlags::Unrelated;
};

} // namespace opgain::x86
