// What runs of one program have decoded, and the paths that they have found.
#pragma once

#include "execute/path_table.hpp"
#include "execute/state.hpp"

#include <optional>

namespace opgain {

// It is in one piece with the running state, so that host code reaches the blocks from its base.
struct KnownCode {
    static constexpr size_t ROOM = 4 << 20;

    // NOLINTNEXTLINE(*-member-init): most of the room is never touched
    explicit KnownCode(const InstructionSet &isa)
        : arena({reinterpret_cast<std::byte *>(&room), ROOM}), blocks(isa, arena)
    {
    }

    std::array<std::byte, ROOM> room;
    Arena arena;
    BlockCache blocks;
    PathTable paths;
    std::optional<ExecutionState> state; // only while an Executor lives
};

} // namespace opgain
