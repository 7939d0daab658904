#include "leaks/survey.hpp"

#include "error.hpp"

namespace opgain::leaks {
namespace {

uint64_t key_of(const Site &site)
{
    return uint64_t{site.address} << 8 | static_cast<uint8_t>(site.kind);
}

} // namespace

SiteId Survey::add(const Site &site)
{
    const auto [found, is_new] = numbers.try_emplace(key_of(site), sites.size());
    if (is_new) {
        sites.push_back(site);
        nodes.push_back({.moves_stack = site.calls || site.indirect || site.kind == Kind::End});
        successors.emplace_back();
    }
    return found->second;
}

SiteId Survey::find(const Site &site) const
{
    const auto found = numbers.find(key_of(site));
    if (found == numbers.end())
        throw RunError("The program took another way at " + hex(site.address) +
                       " when it ran again on the same seed; a device must be deterministic.");
    return found->second;
}

inline void Survey::link(SiteId from, SiteId to)
{
    if (from == EXIT || std::exchange(nodes[from].last_successor, to) == to) [[likely]]
        return;
    if (std::vector<SiteId> &known = successors[from]; std::ranges::find(known, to) == known.end())
        known.push_back(to);
}

void Survey::leave(size_t depth)
{
    link(std::exchange(previous, EXIT), EXIT);
    for (; stack.frames.size() > depth; stack.frames.pop_back())
        link(stack.frames.back().call, EXIT);
}

inline void Survey::follow(const Site &jump, Event event)
{
    const size_t depth = stack.frames.size();
    if (jump.calls) {
        stack.follow(jump, event);
        previous = stack.frames.size() > depth ? EXIT : previous;
    } else if (const size_t left = stack.depth_after(jump, event.value); left < depth) {
        leave(left + 1);
        previous = stack.frames.back().call;
        stack.frames.pop_back();
    }
}

void Survey::take(std::span<const Event> events)
{
    Node *const all = nodes.data();
    SiteId from = previous; // a copy that can stay in a register
    for (const Event event : events) {
        Node &node = all[event.site];
        node.digest = mix(node.digest, uint64_t{event.value} + 1);
        if (all[from].last_successor != event.site)
            link(from, event.site);
        from = event.site;
        if (!node.moves_stack)
            continue;
        previous = from;
        if (sites[from].kind == Kind::End)
            leave(0);
        else
            follow(sites[from], event);
        from = previous;
    }
    previous = from;
}

std::vector<uint64_t> Survey::take_digests()
{
    leave(0);
    std::vector<uint64_t> digests;
    digests.reserve(nodes.size());
    for (Node &node : nodes)
        digests.push_back(std::exchange(node.digest, 0));
    return digests;
}

// Against the flow of control.
std::vector<SiteId> Survey::postorder_from_exit() const
{
    std::vector<std::vector<SiteId>> unvisited(sites.size());
    for (SiteId from = 0; from < sites.size(); from++)
        for (const SiteId to : successors[from])
            unvisited[to].push_back(from);
    std::vector<SiteId> order;
    std::vector<bool> seen(sites.size());
    for (std::vector<SiteId> way{EXIT}; !way.empty();) {
        std::vector<SiteId> &rest = unvisited[way.back()];
        if (rest.empty()) {
            order.push_back(way.back());
            way.pop_back();
            continue;
        }
        if (!seen[rest.back()])
            way.push_back(rest.back());
        seen[rest.back()] = true;
        rest.pop_back();
    }
    return order;
}

// By the iteration of Cooper, Harvey and Kennedy.
std::vector<SiteId> Survey::meeting_points() const
{
    constexpr SiteId UNKNOWN = UINT32_MAX;
    const std::vector<SiteId> order = postorder_from_exit();
    std::vector<size_t> rank(sites.size());
    for (size_t place = 0; place < order.size(); place++)
        rank[order[place]] = place;
    std::vector<SiteId> points(sites.size(), UNKNOWN);
    points[EXIT] = EXIT;
    const auto common = [&](SiteId a, SiteId b) {
        while (a != b) {
            SiteId &nearer = rank[a] < rank[b] ? a : b;
            nearer = points[nearer];
        }
        return a;
    };
    for (bool changed = true; std::exchange(changed, false);) {
        for (size_t place = order.size() - 1; place-- > 0;) {
            SiteId point = UNKNOWN;
            for (const SiteId next : successors[order[place]])
                if (points[next] != UNKNOWN)
                    point = point == UNKNOWN ? next : common(point, next);
            changed |= std::exchange(points[order[place]], point) != point;
        }
    }
    std::ranges::replace(points, UNKNOWN, EXIT);
    return points;
}

} // namespace opgain::leaks
