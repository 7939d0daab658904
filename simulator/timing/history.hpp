// The last N times at which something happened. A queue of N entries has room for another
// once the oldest of them has left.
#pragma once

#include "timing/snapshot.hpp"

#include <algorithm>
#include <vector>

namespace opgain {

// The times lie side by side, and slide back when they reach the end of their room.
class History {
  public:
    explicit History(uint32_t length)
        : times(2 * length + SLACK + SnapshotWriter::OVERREAD), length(length), next(home()),
          limit(next + length + SLACK), first_known(next)
    {
    }
    History(const History &) = delete;
    History &operator=(const History &) = delete;

    // 0 is the newest. What has been forgotten happened at time 0.
    Cycle ago(uint32_t age) const
    {
        return *(next - 1 - std::min(age, length - 1)) & -Cycle{age < length};
    }
    Cycle oldest() const { return *(next - length); }

    void push(Cycle time)
    {
        *next++ = time;
        if (next == limit) [[unlikely]]
            slide();
    }
    void replace_newest(Cycle time) { next[-1] = time; }

    // For host code, which pushes by itself. Returns how many it may push, at least `count`.
    uint64_t make_room_for(uint32_t count)
    {
        if (limit - next <= count) {
            if (next != home())
                slide();
            if (limit - next < 2 * ptrdiff_t{count})
                lengthen(2 * count);
        }
        return limit - next - 1;
    }
    Cycle *next_place() const { return next; }
    void go_on_at(Cycle *place) { next = place; }
    uint32_t size() const { return length; }

    void clear()
    {
        std::fill(next - length, next, 0);
        first_known = next;
    }

    // A time up to `floor` counts as `floor`, since a snapshot would have forgotten it.
    void postpone(uint32_t age, Cycle floor, Cycle delay)
    {
        if (age >= length || delay == 0)
            return;
        Cycle *time = next - 1 - age;
        *time = std::max(*time, floor) + delay;
        first_known = std::min<const Cycle *>(first_known, time);
        starts_with_zeros = false;
    }

    Cycle latest() const
    {
        Cycle found = 0;
        for (const Cycle *time = oldest_known(); time != next; time++)
            found = std::max(found, *time);
        return found;
    }

    // How many of the newest entries it takes to cover all that are later than `floor`.
    uint32_t reach(Cycle floor) const
    {
        const Cycle *time = oldest_known();
        while (time != next && *time <= floor)
            time++;
        return next - time;
    }

    // Notes what it leaves out, so that the next search is short.
    void save(SnapshotWriter &writer, Cycle floor) const
    {
        const uint32_t count = reach(floor);
        first_known = next - count;
        writer.put_list_after(floor, {first_known, count});
    }

    void restore(SnapshotReader &reader, Cycle floor)
    {
        if (!starts_with_zeros)
            std::fill_n(times.data(), length, 0);
        starts_with_zeros = true;
        first_known = home();
        next = reader.get_list_after(floor, home());
    }

  private:
    static constexpr uint32_t SLACK = 128;

    Cycle *home() { return times.data() + length; }
    const Cycle *oldest_known() const
    {
        return std::max<const Cycle *>(first_known, next - length);
    }

    [[gnu::noinline]] void slide()
    {
        first_known = home() - (next - oldest_known());
        next = std::copy(next - length, next, times.data());
        starts_with_zeros = false;
    }

    // Only while `next` is at home.
    [[gnu::noinline]] void lengthen(uint32_t room)
    {
        const ptrdiff_t known = next - first_known;
        times.resize(length + room + SnapshotWriter::OVERREAD);
        next = home();
        limit = next + room;
        first_known = next - known;
    }

    std::vector<Cycle> times;
    uint32_t length;
    bool starts_with_zeros = true; // up to `home`
    Cycle *next;
    Cycle *limit;
    mutable const Cycle *first_known; // all before it are too old to matter
};

} // namespace opgain
