// With X = x^width and P(i, j) = (A_i + ... + A_j)(B_i + ... + B_j), over 0 <= i <= j < k,
//
//     A B = sum of P(i, j) ([i > 0] X^(i+j-1) + [i = 0 or j = k-1] X^(i+j) + [j < k-1] X^(i+j+1)).
//
// The products are taken by falling lowest power, so that one shift register can sum them. Those of
// one power may come in any order, and the order decides how long the accumulators take.
#include "segments.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace coprocessor {
namespace {

using SegmentSet = uint64_t;

struct PartialProduct {
    SegmentSet segments;
    unsigned pattern; // bit i: it is added at X^(lowest power + i)
};

using Order = std::vector<PartialProduct>;

struct Route {
    Order order;
    unsigned cycles = 0;

    SegmentSet end() const { return order.empty() ? 0 : order.back().segments; }
};

unsigned count(SegmentSet set)
{
    return static_cast<unsigned>(__builtin_popcountll(set));
}

// Each cycle the accumulators add one segment, or start again from one.
unsigned cycles_between(SegmentSet from, SegmentSet to)
{
    return std::min(count(from ^ to), count(to));
}

// The products whose lowest power is X^power. They nest, and are listed from the innermost.
Order products_at(unsigned power, unsigned k)
{
    Order products;
    for (unsigned i = k; i-- > 0;) {
        const unsigned sum = i > 0 ? power + 1 : power;
        if (sum < 2 * i || sum - i >= k)
            continue;
        const unsigned j = sum - i;
        const unsigned weight =
            (i > 0 ? 1U : 0U) | (i == 0 || j == k - 1 ? 2U : 0U) | (j < k - 1 ? 4U : 0U);
        const SegmentSet segments = ~SegmentSet{0} >> (63 - (j - i)) << i;
        products.push_back({segments, i > 0 ? weight : weight >> 1});
    }
    return products;
}

// Nested sets lie on a line, so a short route cuts the list in two and walks each piece one way.
std::vector<Order> candidate_orders(const Order &products)
{
    std::vector<Order> orders;
    for (size_t cut = 0; cut < products.size(); cut++)
        for (unsigned choice = 0; choice < 8; choice++) {
            Order order = products;
            const auto middle = order.begin() + static_cast<std::ptrdiff_t>(cut);
            if ((choice & 1) != 0)
                std::reverse(order.begin(), middle);
            if ((choice & 2) != 0)
                std::reverse(middle, order.end());
            if ((choice & 4) != 0)
                std::rotate(order.begin(), middle, order.end());
            orders.push_back(std::move(order));
        }
    return orders;
}

bool shorter(const Route &one, const Route &other)
{
    return one.cycles < other.cycles;
}

// The shortest continuation of any of `routes` through `order`.
Route extend(const std::vector<Route> &routes, const Order &order)
{
    const auto arrival = [&](const Route &route) {
        return route.cycles + cycles_between(route.end(), order.front().segments);
    };
    Route route = *std::min_element(routes.begin(), routes.end(),
                                    [&](auto &a, auto &b) { return arrival(a) < arrival(b); });
    for (const PartialProduct &product : order) {
        route.cycles += cycles_between(route.end(), product.segments);
        route.order.push_back(product);
    }
    return route;
}

// Dynamic programming over the powers, keeping the best route that ends at each product.
Order shortest_order(unsigned k)
{
    std::vector<Route> routes(1);
    for (unsigned power = 2 * k - 2; power-- > 0;) {
        std::vector<Route> next;
        for (const Order &order : candidate_orders(products_at(power, k))) {
            Route route = extend(routes, order);
            const auto rival = std::find_if(next.begin(), next.end(),
                                            [&](auto &r) { return r.end() == route.end(); });
            if (rival == next.end())
                next.push_back(std::move(route));
            else if (shorter(route, *rival))
                *rival = std::move(route);
        }
        routes = std::move(next);
    }
    return std::min_element(routes.begin(), routes.end(), shorter)->order;
}

unsigned lowest_power(SegmentSet segments)
{
    const auto i = static_cast<unsigned>(__builtin_ctzll(segments));
    const unsigned j = i + count(segments) - 1;
    return i > 0 ? i + j - 1 : j;
}

} // namespace

SegmentMultiplier::SegmentMultiplier(unsigned segments)
{
    SegmentSet held = 0;
    for (const PartialProduct &product : shortest_order(segments)) {
        bool load = count(product.segments) <= count(held ^ product.segments);
        for (SegmentSet rest = load ? product.segments : held ^ product.segments; rest != 0;
             rest &= rest - 1)
            states.push_back(
                {static_cast<unsigned>(__builtin_ctzll(rest)), std::exchange(load, false)});
        states.back().shift = held != 0 && lowest_power(product.segments) < lowest_power(held);
        states.back().pattern = product.pattern;
        held = product.segments;
    }
}

SegmentMultiplier::Product SegmentMultiplier::multiply(const Field &field, unsigned width,
                                                       const Polynomial &a,
                                                       const Polynomial &b) const
{
    // The hardware moves its result up and reduces it as it goes. It comes to the same, at less
    // cost to the host, to add each product where it will end up, and to reduce once.
    auto place = static_cast<unsigned>(
        std::count_if(states.begin(), states.end(), [](const State &each) { return each.shift; }));
    const unsigned used = divide_up(width, 64);
    Polynomial sum_a;
    Polynomial sum_b;
    Polynomial sum;
    for (const State &state : states) {
        for (unsigned i = 0; i < used && state.load; i++)
            sum_a.limbs[i] = sum_b.limbs[i] = 0;
        sum_a.add_part(a, state.segment * width, width);
        sum_b.add_part(b, state.segment * width, width);
        if (state.pattern == 0)
            continue;
        const Polynomial product = sum_a.times(sum_b, used);
        place -= state.shift ? 1 : 0;
        for (unsigned i = 0; i < 3; i++)
            if ((state.pattern >> i & 1) != 0)
                sum.add_shifted(product, (place + i) * width, divide_up(2 * width - 1, 64));
    }
    // The second stage ends a cycle after the first.
    return {field.reduce(sum), static_cast<unsigned>(states.size()) + 1};
}

} // namespace coprocessor
