#include "leaks/comparison.hpp"

#include <cstdlib>

namespace opgain::leaks {
namespace {

constexpr size_t MOST_WAYS = 64;  // to one site
constexpr size_t MOST_CALLS = 32; // of one way
// The most events between a read of a device and the jump that repeats it, or from there back.
constexpr uint64_t LONGEST_POLL = 6;
// Conditions that lie further apart, in bytes, are taken not to make up for each other.
constexpr uint32_t LARGEST_GAP = 16;
constexpr size_t MOST_TIMINGS = 1 << 16; // that are remembered

class Reader {
  public:
    Reader(const std::vector<Site> &sites, Channel &channel) : sites(sites), channel(channel) {}

    bool has_more()
    {
        while (next == end && channel.receive(batch)) {
            next = batch.room.data();
            end = next + batch.size;
        }
        return next != end;
    }
    Kind kind() const { return sites[next->site].kind; }
    size_t depth() const { return stack.frames.size(); }

    void pass()
    {
        const Event event = *next++;
        if (const Site &site = sites[event.site]; site.calls || site.indirect)
            stack.follow(site, event);
        else if (site.kind == Kind::End)
            stack.frames.clear();
    }

    // Up to the site at that depth, or the return from that depth, or the region's end.
    void skip(SiteId site, size_t at)
    {
        while (is_short_of(site, at))
            pass();
    }
    bool is_short_of(SiteId site, size_t at)
    {
        return has_more() && depth() >= at && kind() != Kind::End &&
               (next->site != site || depth() != at);
    }

    const Event *next = nullptr;
    const Event *end = nullptr;
    CallStack stack;

  private:
    const std::vector<Site> &sites;
    Channel &channel;
    Batch batch;
};

class Comparison {
  public:
    Comparison(const Survey &survey, Channel &first, Channel &second)
        : survey(survey), sites(survey.sites), meeting_points(survey.meeting_points()),
          a(sites, first), b(sites, second), ways(sites.size())
    {
        for (const Site &site : sites)
            shortcuts.push_back({.is_plain = site.kind < Kind::Gap});
    }

    std::vector<Difference> run()
    {
        while (a.has_more() && b.has_more()) {
            pass_plain_events();
            if (a.next == a.end || b.next == b.end)
                continue;
            if (a.next->site == b.next->site)
                compare_values();
            else
                part_unforeseen();
        }
        time_conditions();
        for (Reader *reader : {&a, &b}) {
            if (reader->has_more() && reader->kind() == Kind::Begin)
                report(reader->next->site, "entry");
            while (reader->has_more())
                reader->next = reader->end;
        }
        return std::move(differences);
    }

  private:
    struct Ways {
        uint64_t last = UINT64_MAX;
        std::vector<uint64_t> all;
    };

    struct Shortcut {
        uint64_t reported_way = 0; // on which its address is known to leak
        bool is_plain = false;     // so that equal values need no more
    };

    void pass_plain_events()
    {
        const Event *first = a.next;
        const Event *second = b.next;
        const Event *end = first + std::min(a.end - first, b.end - second);
        const uint64_t way = a.stack.chain() + 1;
        for (; first != end && first->site == second->site; first++, second++) {
            const Shortcut &it = shortcuts[first->site];
            if (it.reported_way != way && (!it.is_plain || first->value != second->value))
                break;
        }
        position += first - a.next;
        if (first != a.next)
            last_equal = first[-1];
        a.next = first;
        b.next = second;
    }

    void report(SiteId site, const char *what, bool is_leak = true)
    {
        has_leaked |= is_leak;
        Ways &known = ways[site];
        const uint64_t way = a.stack.chain() + reinterpret_cast<uintptr_t>(what);
        if (std::exchange(known.last, way) == way || known.all.size() == MOST_WAYS ||
            std::ranges::find(known.all, way) != known.all.end())
            return;
        known.all.push_back(way);
        Difference &it = differences.emplace_back(Difference{site, what});
        for (size_t up = 1; up <= std::min(a.depth(), MOST_CALLS); up++)
            it.calls.push_back(sites[a.stack.frames[a.depth() - up].call].address);
    }

    void compare_values()
    {
        const auto [site, first] = *a.next;
        const uint32_t second = b.next->value;
        const Kind kind = sites[site].kind;
        position++;
        if (kind >= Kind::Jump)
            time_conditions();
        if (kind == Kind::Jump && first != second)
            return part(site, first == SKIPPED || second == SKIPPED ? "branch" : "target");
        if (kind == Kind::Gap) {
            drift = std::abs(int64_t{first} - second);
            device_access = last_equal;
        } else if (kind == Kind::Device) {
            compare_waits(site, std::abs(int64_t{first} - second));
        } else if (first != second) {
            differ(site, first == SKIPPED || second == SKIPPED);
        }
        a.pass();
        b.pass();
    }

    void differ(SiteId site, bool was_skipped)
    {
        switch (sites[site].kind) {
        case Kind::Address:
            shortcuts[site].reported_way = a.stack.chain() + 1;
            return report(site, was_skipped ? "skipped-access" : "address");
        case Kind::Division:
            return report(site, was_skipped ? "condition" : "division");
        case Kind::Extension:
            return report(site, was_skipped ? "condition" : "extension");
        case Kind::SlowCondition:
            return report(site, "condition");
        case Kind::Operand:
            return report(site, "operands", false);
        case Kind::Condition:
            return note_condition({site, sites[site].address, a.next->value != SKIPPED});
        default:
            return report(site, "entry");
        }
    }

    // After a leak the core comes sooner or later, and then waits that much longer or less.
    void compare_waits(SiteId site, uint64_t difference)
    {
        const uint64_t explained = has_leaked ? drift + survey.clock_period - 1 : 0;
        if (difference > explained)
            report(site, "device");
        last_wait = site;
        last_wait_position = position;
    }

    void note_condition(const Conditions::Difference &it)
    {
        if (!pending.empty() && (it.address - pending.back().address > LARGEST_GAP ||
                                 it.address - pending.front().address > Conditions::REACH))
            time_conditions();
        pending.push_back(it);
        pending_hash = mix(pending_hash, uint64_t{it.site} << 1 | (it.held_in_first ? 1 : 0));
        report(it.site, "selection", false);
    }

    void time_conditions()
    {
        if (pending.empty())
            return;
        if (culprits.size() == MOST_TIMINGS)
            culprits.clear();
        const auto [found, is_new] = culprits.try_emplace(std::exchange(pending_hash, 0));
        if (is_new)
            found->second = survey.conditions.culprit(pending).value_or(EXIT);
        if (found->second != EXIT)
            report(found->second, "condition");
        pending.clear();
    }

    void part(SiteId jump, const char *what)
    {
        report(jump, what);
        const size_t depth = a.depth();
        const SiteId point = meeting_points[jump];
        const bool follows_read =
            sites[last_wait].loads && position - last_wait_position <= LONGEST_POLL;
        bool polls = false;
        for (Reader *reader : {&a, &b}) {
            reader->pass();
            for (uint64_t left = follows_read ? LONGEST_POLL : 0;
                 left > 0 && reader->is_short_of(point, depth); left--, reader->pass())
                polls |= *reader->next == device_access;
            reader->skip(point, depth);
        }
        if (polls)
            report(jump, "polling");
        rejoin();
    }

    // The runs are at different sites, although every jump went the same way.
    void part_unforeseen()
    {
        time_conditions();
        for (Reader *reader : {&a, &b}) { // only one access went to a device
            if (reader->kind() == Kind::Gap || reader->kind() == Kind::Device)
                return reader->pass();
        }
        report(a.next->site, "entry");
        rejoin();
    }

    // Leaves functions until both runs are at one site.
    void rejoin()
    {
        while (a.has_more() && b.has_more()) {
            if (a.next->site == b.next->site && a.depth() == b.depth())
                return;
            const bool ends = a.kind() == Kind::End || b.kind() == Kind::End;
            const size_t depth =
                ends ? 0 : std::min(a.depth(), b.depth()) + (a.depth() != b.depth() ? 1 : 0);
            a.skip(EXIT, depth);
            b.skip(EXIT, depth);
            if (depth != 0)
                continue;
            for (Reader *reader : {&a, &b})
                if (reader->has_more())
                    reader->pass();
            return;
        }
    }

    const Survey &survey;
    const std::vector<Site> &sites;
    std::vector<SiteId> meeting_points;
    Reader a, b;
    std::vector<Ways> ways;
    std::vector<Shortcut> shortcuts;
    std::vector<Difference> differences;
    bool has_leaked = false;
    uint64_t position = 0; // counts the events that were compared
    Event last_equal{};

    // Of the last access to a device.
    Event device_access{};
    uint64_t drift = 0; // by how much the runs differ in the time since the one before it
    SiteId last_wait = EXIT;
    uint64_t last_wait_position = 0;

    std::vector<Conditions::Difference> pending; // since the last jump
    uint64_t pending_hash = 0;
    std::unordered_map<uint64_t, SiteId> culprits;
};

} // namespace

std::vector<Difference> compare(const Survey &survey, Channel &first, Channel &second)
{
    return Comparison(survey, first, second).run();
}

} // namespace opgain::leaks
