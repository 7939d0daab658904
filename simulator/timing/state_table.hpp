// Keeps each distinct snapshot once.
#pragma once

#include "timing/snapshot.hpp"
#include "trace/hash_index.hpp"

#include <cstring>

namespace opgain {

class StateTable {
  public:
    using State = uint32_t; // where its words start

    // `flag` follows from the snapshot, and is kept so that it can be had without restoring that.
    State add(std::span<const SnapshotByte> snapshot, bool flag)
    {
        const size_t count = snapshot.size() / SnapshotWriter::WORD;
        const uint64_t header = count << 1 | (flag ? 1 : 0);
        const auto word = [&](size_t index) {
            uint64_t value = 0;
            std::memcpy(&value, &snapshot[index * sizeof value], sizeof value);
            return value;
        };
        const State fresh = words.size();
        uint64_t hash = header;
        words.push_back(header);
        for (size_t at = 0; at < count; at++)
            hash = mix(hash, words.emplace_back(word(at)));

        const State state = index.find_or_add(mix(hash, 0), fresh, [&](State known) {
            uint64_t difference = 0;
            for (size_t at = 0; at <= count; at++)
                difference |= words[known + at] ^ words[fresh + at];
            return difference == 0;
        });
        if (state != fresh)
            words.resize(fresh);
        return state;
    }

    // Valid until the next call.
    SnapshotReader read(State state)
    {
        unpacked.resize(std::max(unpacked.size(), size_of(state)));
        std::memcpy(unpacked.data(), &words[state + 1], size_of(state));
        return SnapshotReader(unpacked.data());
    }

    bool flag(State state) const { return (words[state] & 1) != 0; }
    size_t bytes() const { return words.size() * sizeof(uint64_t) + index.bytes(); }

  private:
    size_t size_of(State state) const { return (words[state] >> 1) * SnapshotWriter::WORD; }

    std::vector<uint64_t> words; // of each state: its length and its flag, then its snapshot
    HashIndex index;
    std::vector<SnapshotByte> unpacked;
};

} // namespace opgain
