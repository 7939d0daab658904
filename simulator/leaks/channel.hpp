// Carries a run's events to the thread that compares them, in bounded memory.
#pragma once

#include "error.hpp"
#include "leaks/event.hpp"

#include <condition_variable>
#include <mutex>

namespace opgain::leaks {

struct Batch {
    std::vector<Event> room;
    size_t size = 0;
};

// Both ends swap their batch for one of the channel's, so nothing is copied.
class Channel {
  public:
    // Throws a RunError if the channel is closed.
    void send(Batch &batch)
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return closed || sent - received < ring.size(); });
        if (closed)
            throw RunError("The comparison has ended.");
        std::swap(ring[sent++ % ring.size()], batch);
        changed.notify_one();
    }

    // False once the channel is closed and empty.
    bool receive(Batch &batch)
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return closed || received != sent; });
        if (received == sent)
            return false;
        std::swap(ring[received++ % ring.size()], batch);
        changed.notify_one();
        return true;
    }

    void close()
    {
        const std::scoped_lock lock(mutex);
        closed = true;
        changed.notify_all();
    }

  private:
    std::mutex mutex;
    std::condition_variable changed;
    std::array<Batch, 4> ring;
    size_t sent = 0;
    size_t received = 0;
    bool closed = false;
};

} // namespace opgain::leaks
