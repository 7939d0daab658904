#include "timing/lean_plans.hpp"

#include <bit>

namespace opgain {
namespace {

constexpr size_t OPS_PER_SHELF = 1024;
constexpr size_t MOST_SHELVES = 256;

template <size_t SIZE> std::array<uint8_t, SIZE> list_of(ResourceSet set, uint8_t filling)
{
    std::array<uint8_t, SIZE> list{};
    for (uint8_t &resource : list) {
        resource = set != 0 ? std::countr_zero(set) : filling;
        set &= set - 1;
    }
    return list;
}

bool has_at_most(ResourceSet set, unsigned count)
{
    for (; count > 0; count--)
        set &= set - 1;
    return set == 0;
}

} // namespace

bool LeanPlans::is_lean(const MicroOp &op) const
{
    const Unit &unit = core.units[op.unit];
    if (op.role == MicroOp::SystemCall || op.variety == MicroOp::ReadsCounter ||
        op.port_cycles != 0 || unit.interval != 1 || unit.latency == 0 ||
        unit.latency > UINT16_MAX || Reservations::one_of(op.unit) > UINT32_MAX ||
        op.words != (op.is_access() ? 1 : 0) || !has_at_most(op.sources, 4))
        return false;
    if (op.role == MicroOp::Store)
        return op.results == 0 && !op.writes_pc && has_at_most(op.address, 2);
    const bool is_prefetch = op.role == MicroOp::Load && op.results == 0 && !op.writes_pc;
    return !is_prefetch && has_at_most(op.results, op.writes_pc ? 1 : 2);
}

LeanOp LeanPlans::cut_down(const MicroOp &op) const
{
    const bool only_addresses = op.unit == MEM && op.role != MicroOp::Load;
    LeanOp lean{.demand =
                    static_cast<uint32_t>(Reservations::ISSUE_SLOT + Reservations::one_of(op.unit)),
                .latency = static_cast<uint16_t>(only_addresses ? 1 : core.units[op.unit].latency),
                .role = op.role,
                .sources = list_of<4>(op.sources, LeanOp::NO_SOURCE),
                .results = list_of<2>(op.results, LeanOp::NO_RESULT)};
    if (op.writes_pc)
        lean.results.back() = LeanOp::NEXT_PC;
    if (op.role == MicroOp::Store) {
        const bool holds_up_loads = core.disambiguation == Disambiguation::Conservative;
        lean.results = list_of<2>(holds_up_loads ? op.address : 0, LeanOp::NO_SOURCE);
    }
    return lean;
}

std::span<const LeanOp> LeanPlans::keep_draft()
{
    if (shelves.empty() || shelves.back().size() + draft.size() > shelves.back().capacity())
        shelves.emplace_back().reserve(std::max(OPS_PER_SHELF, draft.size()));
    std::vector<LeanOp> &shelf = shelves.back();
    shelf.insert(shelf.end(), draft.begin(), draft.end());
    return std::span(shelf).last(draft.size());
}

const LeanPlan &LeanPlans::add(uint64_t key, const Path &path)
{
    if (shelves.size() == MOST_SHELVES) {
        plans.clear();
        index = {};
        shelves.clear();
    }
    LeanPlan plan{key};
    draft.clear();
    bool all_are_lean = true;
    unsigned access = 0;
    unsigned first_slot = 0;
    path.for_each([&](const StaticInstruction &it, uint32_t serial, bool executed) {
        const std::span<const MicroOp> ops = micro_ops.of(it, serial, executed);
        unsigned slot = first_slot;
        for (const MicroOp &op : ops) {
            all_are_lean &= it.extension == nullptr && is_lean(op) && access <= UINT8_MAX;
            LeanOp &lean = draft.emplace_back(cut_down(op));
            lean.leads = &op == ops.data();
            lean.is_early = serial == path.code->serial;
            lean.access = access;
            lean.slot = slot;
            access += op.words;
            slot += op.role == MicroOp::Load ? op.words : 0;
            plan.results |= op.results;
        }
        first_slot += it.words_loaded;
    });
    if (all_are_lean)
        plan.ops = keep_draft();
    index.add(mix(0, key), plans.size());
    return plans.emplace_back(plan);
}

} // namespace opgain
