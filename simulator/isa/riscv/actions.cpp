#include "isa/riscv/actions.hpp"

#include "execute/extension_ops.hpp"
#include "isa/riscv/decoder.hpp"

namespace opgain::riscv {
namespace {

Source read(uint8_t reg)
{
    return reg == ZERO ? Source::constant(0) : Source{reg};
}

uint8_t written(uint8_t reg)
{
    return reg == ZERO ? uint8_t{DISCARDED} : reg;
}

Action set(uint8_t rd, uint32_t value)
{
    return {Verb::Move, written(rd), {}, Source::constant(value)};
}

// The row's action, with the instruction's operands.
Action computation(const Instruction &it, const Source &b)
{
    Action action = *it.row->action;
    action.rd = written(it.rd);
    action.a.reg = read(it.rs1).reg;
    action.b = b;
    if (action.verb >= Verb::ShiftLeft && action.verb <= Verb::Rotate && b.is_constant()) {
        static constexpr std::array SHIFTS = {Source::Left, Source::Right, Source::RightSigned,
                                              Source::Rotate};
        const auto amount = static_cast<uint8_t>(b.value % 32);
        const Source::Shift shift =
            SHIFTS[static_cast<size_t>(action.verb) - static_cast<size_t>(Verb::ShiftLeft)];
        return {Verb::Move, action.rd, {}, {it.rs1, amount == 0 ? Source::None : shift, amount}};
    }
    if (action.verb == Verb::CountZeros || action.verb == Verb::Move)
        action.b = action.a;
    return action;
}

void describe_standard(const Instruction &it, const StaticInstruction &outline,
                       std::vector<Action> &actions)
{
    const Source immediate = Source::constant(it.immediate);
    switch (it.form) {
    case Form::Registers:
        return actions.push_back(computation(it, read(it.rs2)));
    case Form::Immediate:
        return actions.push_back(computation(it, immediate));
    case Form::Division:
        return actions.push_back({Verb::CallHandler});
    case Form::Upper:
        return actions.push_back(set(it.rd, it.immediate));
    case Form::UpperPlusPc:
        return actions.push_back(set(it.rd, outline.address + it.immediate));
    case Form::Load:
    case Form::Store:
        actions.push_back(computation(it, immediate));
        actions.back().registers = uint64_t{1} << (it.form == Form::Load ? written(it.rd) : it.rs2);
        return;
    case Form::Branch:
        actions.push_back(computation(it, read(it.rs2)));
        actions.back().verb = Verb::IfCompared;
        return;
    case Form::JumpRegister:
        actions.push_back({Verb::Add, HANDED_ON, read(it.rs1), immediate});
        actions.push_back({Verb::And, HANDED_ON, read(HANDED_ON), Source::constant(~1U)});
        [[fallthrough]];
    case Form::Jump:
        if (it.rd != ZERO)
            actions.push_back(set(it.rd, outline.end()));
        return;
    case Form::Fence:
        return;
    default:
        return actions.push_back({Verb::Interpret});
    }
}

} // namespace

void describe(const StaticInstruction &instruction, std::vector<Action> &actions)
{
    if (instruction.straddles)
        return actions.push_back({Verb::Interpret});
    if (instruction.extension == nullptr)
        return describe_standard(decode(instruction.word), instruction, actions);
    actions.push_back(extension_action(*instruction.extension, instruction.word, REGISTER_MASK));
    actions.push_back({Verb::Move, ZERO, {}, Source::constant(0)});
}

} // namespace opgain::riscv
