// Where each path leads from each state. The edges that were used last also lie close together, so
// that they stay in the host's cache however many others there are.
#pragma once

#include "timing/state_table.hpp"
#include "trace/path.hpp"

#include <utility>
#include <vector>

namespace opgain {

struct alignas(16) Edge {
    static constexpr PathId NONE = UINT32_MAX;

    State from = 0;
    PathId path = NONE;
    State to = 0;
    uint32_t effect = 0;

    bool is(State state, PathId other) const
    {
        return (uint64_t{path} << 32 | from) == (uint64_t{other} << 32 | state);
    }
};

class EdgeTable {
  public:
    // The recent edges, in a form that can stay in registers. It is valid until the next `add`.
    // Each is at its home, or not there at all.
    struct Recent {
        std::byte *first;
        uint32_t mask;

        std::byte *row_of(PathId path) const { return first + (path * SPREAD & mask); }
        // The state's low bits give the place in the row.
        static Edge &in(std::byte *row, size_t low_bits)
        {
            return *reinterpret_cast<Edge *>(row + low_bits);
        }
        Edge &home_of(State state, PathId path) const
        {
            return in(row_of(path), static_cast<uint16_t>(state));
        }
    };

    Recent recent()
    {
        return {reinterpret_cast<std::byte *>(recent_edges.data()),
                static_cast<uint32_t>((rows() - 1) * sizeof(Edge))};
    }

    // Null if it is not known. Otherwise it is among the recent ones from now on.
    Edge *find(State state, PathId path)
    {
        Edge &home = recent().home_of(state, path);
        if (!home.is(state, path)) {
            const Edge &edge = place_of(state, path);
            if (edge.path == Edge::NONE)
                return nullptr;
            home = edge;
            recalled++;
        }
        return &home;
    }

    void add(const Edge &edge)
    {
        if (++count > edges.size() / 2) [[unlikely]]
            grow();
        recent().home_of(edge.from, edge.path) = place_of(edge.from, edge.path) = edge;
    }

    // For one that is not recent.
    void prefetch(State state, PathId path) { __builtin_prefetch(&first_place_of(state, path)); }
    // How many `find` has made recent again since the last call.
    size_t take_recalled() { return std::exchange(recalled, 0); }
    bool all_fit_host_cache() const { return edges.size() <= MOST_ROWS; }
    size_t bytes() const { return edges.size() * sizeof(Edge); }

  private:
    static_assert(SnapshotWriter::UNIT == sizeof(Edge)); // so a state serves as an offset
    static constexpr uint32_t SPREAD = 0x9e3779b1U * uint32_t{sizeof(Edge)};
    // The recent edges of a path lie in a row, and each row starts one place after the last.
    static constexpr size_t ROW = (UINT16_MAX + 1) / sizeof(Edge);
    static constexpr size_t FIRST_ROWS = 1 << 10;
    static constexpr size_t MOST_ROWS = 1 << 14;

    size_t rows() const { return recent_edges.size() - ROW; }
    Edge &first_place_of(State state, PathId path)
    {
        return edges[(state + path * SPREAD) / sizeof(Edge) & (edges.size() - 1)];
    }

    // The edge, or else the free place for it.
    Edge &place_of(State state, PathId path)
    {
        Edge *edge = &first_place_of(state, path);
        while (!edge->is(state, path) && edge->path != Edge::NONE)
            edge = edge == &edges.back() ? edges.data() : edge + 1;
        return *edge;
    }

    [[gnu::noinline]] void grow()
    {
        for (const Edge &edge : std::exchange(edges, std::vector<Edge>(2 * edges.size())))
            if (edge.path != Edge::NONE)
                place_of(edge.from, edge.path) = edge;
        if (edges.size() > FIRST_ROWS && rows() != MOST_ROWS)
            recent_edges.assign(MOST_ROWS + ROW, {});
    }

    std::vector<Edge> edges = std::vector<Edge>(256); // open addressing
    std::vector<Edge> recent_edges = std::vector<Edge>(FIRST_ROWS + ROW);
    size_t count = 0;
    size_t recalled = 0;
};

} // namespace opgain
