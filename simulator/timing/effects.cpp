#include "timing/effects.hpp"

#include <algorithm>

namespace opgain {
namespace {

uint64_t hash_of(const Effect &effect)
{
    const auto slots = std::bit_cast<std::array<uint64_t, 2>>(effect.slots);
    const uint64_t hash = mix(mix(uint64_t{effect.cycles} << 32 | effect.path, slots[0]), slots[1]);
    return mix(effect.stores.mixed_into(hash), effect.fills.mixed_into(0) >> 16);
}

bool are_alike(const Effect &one, const Effect &other)
{
    return one.path == other.path && one.cycles == other.cycles && one.slots == other.slots &&
           one.stores == other.stores && one.fills == other.fills;
}

template <class Item> size_t bytes_of(const std::vector<Item> &list)
{
    return list.size() * sizeof(Item);
}

} // namespace

uint64_t Effects::FurtherGuard::observe(Distances distances) const
{
    return to_fills ? guard.observe(distances.fills + first)
                    : guard.observe(distances.stores + first);
}

bool Effects::FurtherGuard::holds(Distances distances) const
{
    return to_fills ? guard.holds(distances.fills + first) : guard.holds(distances.stores + first);
}

bool Effects::can_guard(const Lesson &lesson)
{
    return std::ranges::none_of(lesson.sensitivities, [&](const Sensitivity &access) {
        return access.reach > Guard::LONGEST_REACH && access.to_fill &&
               access.read(lesson.distances) >= Guard::LONGEST_REACH;
    });
}

void Effects::set_guards(Effect &effect, const Lesson &lesson)
{
    const auto guard_for = [&](const Sensitivity &access) -> Guard & {
        const uint32_t first = access.index / Guard::LANES * Guard::LANES;
        if (first == 0)
            return access.to_fill ? effect.fills : effect.stores;
        for (FurtherGuard &further : fresh_guards)
            if (further.first == first && further.to_fills == access.to_fill)
                return further.guard;
        return fresh_guards.emplace_back(FurtherGuard{{}, first, access.to_fill}).guard;
    };
    fresh_guards.clear();
    for (const Sensitivity &access : lesson.sensitivities)
        guard_for(access).watch(access.index % Guard::LANES,
                                std::min(access.reach, Guard::LONGEST_REACH));
    const Distances distances = lesson.distances;
    effect.stores.expect(distances.stores);
    effect.fills.expect(distances.fills);
    for (auto &[guard, first, to_fills] : fresh_guards)
        to_fills ? guard.expect(distances.fills + first) : guard.expect(distances.stores + first);
    const bool has_rare_guards = !fresh_guards.empty() || lesson.asking != nullptr;
    effect.has_rare_guards = has_rare_guards ? 1 : 0;
    effect.has_more_than_stores = has_rare_guards || effect.fills.watches_any() ? 1 : 0;
}

uint32_t Effects::add_extras(const Lesson &lesson, bool has_further_slots)
{
    const auto append = [](auto &list, const auto &items) {
        const Range range{static_cast<uint32_t>(list.size()), static_cast<uint32_t>(items.size())};
        list.insert(list.end(), items.begin(), items.end());
        return range;
    };
    Extras &own =
        extras.emplace_back(Extras{append(guards, fresh_guards), append(notes, lesson.notes),
                                   append(shares, lesson.shares), lesson.serial});
    if (lesson.asking != nullptr) {
        own.asking = askings.size();
        askings.push_back(*lesson.asking);
    }
    if (lesson.requests != nullptr) {
        own.requests = requests.size();
        requests.push_back(*lesson.requests);
    }
    if (has_further_slots) {
        own.further_slots = further_slots.size();
        for (uint64_t &slots : further_slots.emplace_back(lesson.slots))
            slots &= ~uint64_t{UINT16_MAX};
    }
    return extras.size() - 1;
}

uint32_t Effects::add(const Lesson &lesson)
{
    Effect effect{.cycles = static_cast<uint32_t>(lesson.cycles), .path = lesson.path};
    uint64_t all_bits = 0;
    for (unsigned count = 0; count < SLOT_COUNTS; count++) {
        effect.slots[count] = lesson.slots[count];
        all_bits |= lesson.slots[count];
    }
    set_guards(effect, lesson);

    // Extras other than guards and shares are seldom the same twice.
    const bool has_further_slots = all_bits > UINT16_MAX;
    const bool is_unique = has_further_slots || !lesson.notes.empty() || lesson.asking != nullptr ||
                           lesson.requests != nullptr;
    const bool has_extras = is_unique || !fresh_guards.empty() || !lesson.shares.empty();
    if (!is_unique) {
        uint64_t hash = hash_of(effect);
        for (const FurtherGuard &further : fresh_guards)
            hash = further.guard.mixed_into(hash);
        for (const uint32_t share : lesson.shares)
            hash = mix(hash, share);
        const uint32_t found = index.find_or_add(hash, effects.size(), [&](uint32_t known) {
            const Effect &other = effects[known];
            if (!are_alike(other, effect) || (other.extras != 0) != has_extras)
                return false;
            const Extras &own = extras[other.extras];
            return !has_extras || (std::ranges::equal(own.guards.in(guards), fresh_guards) &&
                                   std::ranges::equal(own.shares.in(shares), lesson.shares));
        });
        if (found != effects.size())
            return found * sizeof(Effect);
    }
    if (has_extras)
        effect.extras = add_extras(lesson, has_further_slots);
    effects.push_back(effect);
    return (effects.size() - 1) * sizeof(Effect);
}

const Asking *Effects::asking_of(uint32_t number) const
{
    const uint32_t asking = extras[at(number).extras].asking;
    return asking != 0 ? &askings[asking] : nullptr;
}

bool Effects::holds(uint32_t number, Distances distances, AskedLines lines) const
{
    const Effect &effect = at(number);
    const Extras &own = extras[effect.extras];
    bool all = effect.stores.holds(distances.stores) && effect.fills.holds(distances.fills) &&
               (own.asking == 0 || askings[own.asking].before == lines);
    for (const FurtherGuard &further : own.guards.in(guards))
        all &= further.holds(distances);
    return all;
}

uint64_t Effects::mix_observed(uint64_t hash, uint32_t number, Distances distances,
                               AskedLines lines) const
{
    const Effect &effect = at(number);
    hash = mix(hash, effect.stores.observe(distances.stores));
    hash = mix(hash, effect.fills.observe(distances.fills));
    for (const FurtherGuard &further : extras[effect.extras].guards.in(guards))
        hash = mix(hash, further.observe(distances));
    if (asking_of(number) != nullptr)
        hash = mix(mix(hash, lines.code), lines.data);
    return mix(hash, 0);
}

void Effects::settle(Ledger &ledger)
{
    for (const uint32_t place : unsettled) {
        Effect &effect = effects[place];
        const uint64_t runs = std::exchange(effect.runs, 0);
        ledger.add(effect.path, runs, runs * effect.cycles);
        add_to(ledger.slots, effect.slots, runs);
        if (effect.extras != 0) {
            const Extras &own = extras[effect.extras];
            add_to(ledger.slots, further_slots[own.further_slots], runs);
            ledger.add(own.notes.in(notes), runs);
            if (own.shares.count != 0)
                ledger.share(own.serial, own.shares.in(shares), runs);
        }
    }
    unsettled.clear();
}

size_t Effects::bytes() const
{
    return bytes_of(effects) + bytes_of(extras) + bytes_of(askings) + bytes_of(requests) +
           bytes_of(further_slots) + index.bytes() + bytes_of(guards) + bytes_of(notes) +
           bytes_of(shares);
}

} // namespace opgain
