// What the first run of each secret teaches: the sites, a digest of each one's values, and the
// flow of control between them.
#pragma once

#include "leaks/conditions.hpp"
#include "leaks/event.hpp"

#include <span>
#include <unordered_map>

namespace opgain::leaks {

class Survey {
  public:
    Survey() : sites(1), nodes(1), successors(1) {}

    SiteId add(const Site &site);
    // Throws a RunError if no run has been there.
    SiteId find(const Site &site) const;

    void take(std::span<const Event> events);
    // Ends a run. It returns a digest for each site, which is 0 if the run never came there.
    std::vector<uint64_t> take_digests();
    // For each site, the first that all ways from it pass within its function: its immediate
    // post-dominator. Only ways that some run took count, so an unused error path hides nothing.
    std::vector<SiteId> meeting_points() const;

    std::vector<Site> sites;
    Conditions conditions;
    uint32_t clock_period = 1; // in which the clocks of core and devices come back into step

  private:
    struct Node {
        uint64_t digest = 0;
        SiteId last_successor = UINT32_MAX;
        bool moves_stack = false;
    };

    void link(SiteId from, SiteId to);
    void follow(const Site &jump, Event event);
    void leave(size_t depth);
    std::vector<SiteId> postorder_from_exit() const;

    std::unordered_map<uint64_t, SiteId> numbers;
    std::vector<Node> nodes;
    std::vector<std::vector<SiteId>> successors;
    CallStack stack;
    SiteId previous = EXIT; // in the running function, if any
};

} // namespace opgain::leaks
