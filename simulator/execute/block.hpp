// Straight-line code, decoded once into ops.
#pragma once

#include "execute/branch_predictor.hpp"
#include "execute/cpu.hpp"
#include "path.hpp"

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

namespace opgain {

constexpr uint32_t NO_PATH = UINT32_MAX;

struct Block {
    enum class Ending : uint8_t {
        FallThrough,
        Direct,
        Indirect,
        Trap, // a system call, a mark or an undefined word, alone in its block
    };

    std::vector<Op> ops;
    std::array<Block *, 2> successors{}; // not taken and taken, as last seen
    // The paths without a miss, by the conditions that held and the flow.
    std::vector<uint32_t> usual_paths;
    uint32_t address = 0;
    uint32_t target = 0;
    uint32_t loads = 0;
    uint32_t last_condition = 0; // the last instruction's bit in Cpu::passed, if it has one
    Ending ending = Ending::FallThrough;
    BranchSite site;
    Code code{};
    std::vector<Instruction> instructions;
    std::vector<uint8_t> instruction_of_op;

    uint32_t end() const { return address + 4 * code.instructions.size(); }
    unsigned index_of(const Op *op) const { return instruction_of_op[op - ops.data()]; }
};

class BlockCache {
  public:
    BlockCache(const Program &program, Memory &memory, std::span<const Extension> extensions)
        : program(program), memory(memory), extensions(extensions)
    {
    }

    // Throws a Fault if there is no ARM code at the address.
    Block &at(uint32_t address);
    void forget_paths();

  private:
    std::vector<Instruction> decode_from(uint32_t address);

    const Program &program;
    Memory &memory;
    std::span<const Extension> extensions;
    std::unordered_map<uint32_t, Block> blocks;
    uint32_t decoded = 0;
};

} // namespace opgain
