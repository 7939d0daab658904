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
        uint64_t hash = header;
        for (size_t at = 0; at < count; at++)
            hash = mix(hash, word(at));

        const State fresh = words.size();
        const State state = index.find_or_add(mix(hash, 0), fresh, [&](State known) {
            return words[known] == header &&
                   std::memcmp(&words[known + HEADING], snapshot.data(), snapshot.size()) == 0;
        });
        if (state == fresh) {
            words.resize(fresh + HEADING + count);
            words[fresh] = header;
            std::memcpy(&words[fresh + HEADING], snapshot.data(), snapshot.size());
        }
        return state;
    }

    // A word that the owner may keep beside a state. It starts as zero.
    uint64_t &note(State state) { return words[state + 1]; }

    // Valid until the next call.
    SnapshotReader read(State state)
    {
        unpacked.resize(std::max(unpacked.size(), size_of(state)));
        std::memcpy(unpacked.data(), &words[state + HEADING], size_of(state));
        return SnapshotReader(unpacked.data());
    }

    bool flag(State state) const { return (words[state] & 1) != 0; }
    size_t bytes() const { return words.size() * sizeof(uint64_t) + index.bytes(); }

  private:
    static constexpr size_t HEADING = 2;

    size_t size_of(State state) const { return (words[state] >> 1) * SnapshotWriter::WORD; }

    std::vector<uint64_t> words; // of each state: its length and flag, its note, then its snapshot
    HashIndex index;
    std::vector<SnapshotByte> unpacked;
};

} // namespace opgain
