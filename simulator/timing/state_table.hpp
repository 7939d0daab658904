// Keeps each distinct snapshot once.
#pragma once

#include "timing/snapshot.hpp"
#include "trace/hash_index.hpp"

#include <cstring>
#include <memory>

namespace opgain {

// Where a snapshot starts among all the bytes of its table. It is a multiple of 16.
using State = uint32_t;

class StateTable {
  public:
    // Also asks the host for the part of the index that `add` will need.
    uint64_t hash_of(std::span<const SnapshotByte> snapshot) const
    {
        std::array<uint64_t, 2> hashes{0, snapshot.size()};
        for (size_t at = 0; at < snapshot.size(); at += SnapshotWriter::UNIT) {
            std::array<uint64_t, 2> words{};
            std::memcpy(words.data(), &snapshot[at], sizeof words);
            hashes = {mix(hashes[0], words[0]), mix(hashes[1], words[1])};
        }
        const uint64_t hash = mix(mix(mix(hashes[0], 0), hashes[1]), 0);
        index.prefetch(hash);
        return hash;
    }

    // Calls expect(state) as soon as it has a guess at the result.
    template <class Expect>
    State add(std::span<const SnapshotByte> snapshot, uint64_t hash, Expect expect)
    {
        // A snapshot tells its own length, so none is the start of another.
        const State known = index.find(hash, [&](State other) {
            expect(other);
            return snapshot.size() <= chunks[other / CHUNK].room - other % CHUNK &&
                   std::memcmp(start_of(other), snapshot.data(), snapshot.size()) == 0;
        });
        if (known != HashIndex::NONE)
            return known;
        if (snapshot.size() > chunks.size() * CHUNK - used) [[unlikely]]
            add_chunks(snapshot.size());
        const State fresh = std::exchange(used, used + snapshot.size());
        std::memcpy(start_of(fresh), snapshot.data(), snapshot.size());
        index.add(hash, fresh);
        return fresh;
    }

    // What `add` will most likely return for a new snapshot.
    State next_fresh() const { return used; }
    SnapshotReader read(State state) const { return SnapshotReader(start_of(state)); }
    void prefetch(State state) const
    {
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch(start_of(state) + 64 * line);
    }
    size_t bytes() const { return used + index.bytes(); }

  private:
    static constexpr size_t CHUNK = 64 << 10;
    static constexpr size_t SPARE = 256; // for those who read ahead

    struct Chunk {
        SnapshotByte *start;
        size_t room; // up to the end of its block
    };

    SnapshotByte *start_of(State state) const
    {
        return chunks[state / CHUNK].start + state % CHUNK;
    }

    // Nothing is ever moved, which would touch twice as much of the host's memory.
    void add_chunks(size_t least)
    {
        const size_t size = std::max(least, used / 4) / CHUNK * CHUNK + CHUNK;
        used = chunks.size() * CHUNK;
        blocks.push_back(std::make_unique_for_overwrite<SnapshotByte[]>(size + SPARE));
        for (size_t offset = 0; offset < size; offset += CHUNK)
            chunks.push_back({&blocks.back()[offset], size - offset});
    }

    std::vector<std::unique_ptr<SnapshotByte[]>> blocks;
    std::vector<Chunk> chunks;
    size_t used = 0;
    HashIndex index;
};

} // namespace opgain
