// Straight-line code, decoded once into ops.
#pragma once

#include "execute/arena.hpp"
#include "execute/instruction_set.hpp"
#include "trace/path.hpp"

#include <array>
#include <unordered_map>
#include <vector>

namespace opgain {

class OperandNotes;

constexpr PathId NO_PATH = UINT32_MAX;

// What it spans lies in its BlockCache's arena.
struct Block {
    const void *host_code = nullptr;
    uint64_t runs = 0; // to its end or to a misaligned access, in the interpreter
    std::span<const Op> ops;
    std::array<Block *, 2> successors{}; // not taken and taken, as last seen
    // The paths without a miss, by Cpu::passed and the flow.
    std::span<PathId> usual_paths;
    uint32_t address = 0;
    uint32_t end = 0;
    uint32_t target = 0; // as in Translation
    uint32_t loads = 0;
    uint32_t conditionals = 0;
    uint32_t last_condition = 0;      // the last instruction's bit in Cpu::passed, if it has one
    uint32_t wrong_paths_to_skip = 0; // before the WrongPathScout follows one again
    uint32_t first_path = UINT32_MAX; // for the PathTable
    Ending ending = Ending::FallThrough;
    Context next_context = 0;      // of the instruction at `end`
    bool computes_latency = false; // in its last instruction
    bool is_met = false;           // in this run
    BranchSite site;
    Code code{};
    std::span<const StaticInstruction> instructions;
    std::span<const uint8_t> instruction_of_op;

    static constexpr size_t MOST_USUAL_PATHS = 4 * (OPGAIN_MAX_EXTRA_LATENCY + 1)
                                               << MAX_BLOCK_CONDITIONALS;

    static unsigned path_index(uint32_t passed, Flow flow)
    {
        return passed * 4 + static_cast<unsigned>(flow);
    }
    Context context_after(unsigned count) const
    {
        return count < instructions.size() ? instructions[count].context : next_context;
    }
    unsigned index_of(const Op *op) const { return instruction_of_op[op - ops.data()]; }
};

class BlockCache {
  public:
    BlockCache(const InstructionSet &isa, Arena &arena) : isa(isa), arena(arena) {}

    // Due before each run. The blocks of earlier runs keep their ops and paths, and nothing else.
    // So all runs must have the same code, which cannot change, and extensions in the same place.
    void start_run(const Program &running, Memory &its_memory,
                   std::span<const Extension> its_extensions, OperandNotes *its_notes);

    // Throws a Fault if there is no code at the address.
    Block &at(uint32_t address, Context context = 0);
    // Null if this run has not yet been there.
    const Block *known_at(uint32_t address, Context context) const;
    // The load or store alone, for when its access is misaligned.
    Block &straddling(const StaticInstruction &access, uint8_t misalignment);
    // The block's first instruction alone.
    Block &first_of(Block &whole);
    // The one whose code has this serial number.
    const Block &numbered(uint32_t serial) const;
    void forget_paths();
    uint32_t instruction_count() const { return decoded; }
    // Whether a block lies where the program may write, so that another run could find other code.
    bool may_change() const { return has_writable_code; }
    size_t met_in_this_run() const { return met_count; }

  private:
    void translate(Block &block, unsigned most, PlaceInBlock place);
    template <class Part> std::span<Part> allot(size_t count);
    template <class Part> std::span<const Part> keep(const std::vector<Part> &parts);
    Block &special_block(uint32_t address, unsigned most, PlaceInBlock place);
    Block *make(uint32_t address, unsigned most, PlaceInBlock place);
    Block &meet(Block &block);

    const InstructionSet &isa;
    const Program *program = nullptr;
    Memory *memory = nullptr;
    std::span<const Extension> extensions;
    OperandNotes *notes = nullptr; // or null
    Arena &arena;                  // no block is ever dropped
    std::vector<Block *> all{nullptr};
    // By pages, so that cold code finds its neighbours' entries in the host's cache.
    static constexpr uint32_t PAGE = 256;
    using Page = std::array<uint32_t, PAGE / 2>; // places in `all`
    std::pmr::unordered_map<uint32_t, Page> pages{&arena};
    std::pair<uint32_t, Page *> last_page{UINT32_MAX, nullptr};
    // Those that start in a context, or hold one instruction by request.
    std::unordered_map<uint64_t, Block *> special_blocks;
    uint32_t decoded = 0;
    size_t met_count = 0;
    bool has_writable_code = false;
    // A block grows in these, and then takes copies that are no larger than it needs.
    std::vector<Op> ops;
    std::vector<StaticInstruction> instructions;
    std::vector<uint8_t> instruction_of_op;
};

} // namespace opgain
