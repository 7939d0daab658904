// Prints the blocks of a toy instruction set in which a word n makes the next n conditional.
#include "execute/block.hpp"

#include <iostream>

namespace opgain {
namespace {

class Toy final : public InstructionSet {
  public:
    Toy() : InstructionSet({}) {}

    Translation translate(uint32_t address, Memory &memory, std::span<const Extension> /*all*/,
                          const PlaceInBlock &place, std::vector<Op> &ops) const override
    {
        const uint32_t word = memory.fetch(address);
        ops.push_back(idle_op());
        return {.instruction = {address, word, 4, 0, place.context != 0},
                .next_context =
                    static_cast<Context>(place.context != 0 ? place.context - 1 : word)};
    }

    std::vector<OwnedEncoding> encodings() const override { return {}; }
    void check_target(uint32_t /*address*/, const Memory & /*memory*/) const override {}
    void describe(const StaticInstruction & /*it*/, std::vector<Action> & /*to*/) const override {}
    void system_call(Cpu & /*cpu*/, Console & /*console*/) const override {}
    uint32_t mark(Cpu & /*cpu*/) const override { return 0; }
    std::string why_undefined(const StaticInstruction & /*it*/) const override { return {}; }
    std::string disassemble_extension(const StaticInstruction & /*it*/) const override
    {
        return {};
    }
    RegisterFile registers() const override { return {}; }
    uint32_t constant_bits(uint32_t /*word*/) const override { return 0; }
    std::vector<MicroOp> split(const StaticInstruction & /*it*/, bool /*executed*/,
                               const Core & /*core*/) const override
    {
        return {};
    }
};

void print(const Block &block)
{
    for (const StaticInstruction &it : block.instructions)
        std::cout << int{it.context};
    std::cout << '>' << int{block.next_context} << '\n';
}

void print_blocks()
{
    constexpr uint32_t START = 0x10000;
    Program program{.entry = START, .functions = {{"main", START, START + 36}}};
    Segment &code = program.segments.emplace_back();
    code.address = START;
    code.size = 36;
    code.content = "\6";
    code.executable = true;
    Memory memory(program);
    const Toy toy;
    Arena arena;
    BlockCache blocks(toy, arena);
    blocks.start_run(program, memory, {}, nullptr);

    const Block &first = blocks.at(START);
    Block &rest = blocks.at(first.end, first.next_context);
    print(first);
    print(rest);
    print(blocks.at(first.end));
    print(blocks.first_of(rest));
    print(blocks.straddling(first.instructions[2], 0));
}

} // namespace
} // namespace opgain

int main() // NOLINT(bugprone-exception-escape)
{
    opgain::print_blocks();
}
