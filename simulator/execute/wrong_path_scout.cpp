#include "execute/wrong_path_scout.hpp"

namespace opgain {
namespace {

using Want = WrongPath::Want;

constexpr unsigned MOST_WANTS = 63; // of data, so that each has a bit of Origins
constexpr unsigned RECENT_FILLS = 8;
// Most wrong paths find all in the caches. A branch whose last so many have found no new line is
// followed ever more seldom, down to once in LONGEST_REST, until one does.
constexpr uint32_t PATIENCE = 32;
constexpr uint32_t LONGEST_REST = 1024;

} // namespace

const WrongPath *WrongPathScout::follow(Block &block, Flow flow)
{
    path.legs.clear();
    path.wants.clear();
    stored.clear();
    lacking.clear();
    place = 0;
    needed = 0;
    found_new_code = found_new_data = false;
    walk(block.site, flow == Flow::Mispredicted);
    trim();
    block.wrong_paths_to_skip = rest_for(block);
    return path.wants.empty() ? nullptr : &path;
}

// While the program itself never misses, what its wrong paths lack lies beyond its data.
uint32_t WrongPathScout::rest_for(const Block &block)
{
    Yield &yield = yields[&block];
    const uint64_t fills = caches.dcache.fills();
    const bool may_serve = found_new_data && std::exchange(yield.fills, fills) != fills;
    yield.idle =
        found_new_code || may_serve ? 0 : std::min(yield.idle + 1, PATIENCE + LONGEST_REST);
    const uint32_t excess = std::max(yield.idle, PATIENCE) - PATIENCE;
    return std::min(excess * excess, LONGEST_REST);
}

void WrongPathScout::walk(const BranchSite &wrong, bool runs_loads)
{
    ShadowCpu cpu(state.cpu);
    BranchPredictor::Lookahead predictor(state.predictor, wrong);
    path.start = predictor.guess(wrong);
    Context context = 0;
    for (uint32_t address = path.start; place < state.wrong_path_length;) {
        const Block *block = blocks.known_at(address, context);
        // To decode it would count as running it. Its branches are unknown, so fetch goes on.
        if (block == nullptr) {
            const uint32_t next_line = caches.icache.start_of(caches.icache.line_of(address) + 1);
            if (fetch(address, place))
                fetch(next_line, place + (next_line - address) / isa.conventions.alignment);
            return;
        }
        const Script &script = script_of(*block);
        path.legs.push_back({&block->code, false});
        uint16_t first = 0;
        uint32_t line = UINT32_MAX;
        for (size_t index = 0; index < script.ends.size(); index++, place++) {
            const uint32_t last_byte = block->instructions[index].end() - 1;
            const bool same_line = caches.icache.line_of(last_byte) == line;
            line = caches.icache.line_of(last_byte);
            if (place == state.wrong_path_length || !(same_line || fetch(last_byte, place)))
                return;
            if (runs_loads)
                run({script.actions.data() + first, script.actions.data() + script.ends[index]},
                    cpu);
            first = script.ends[index];
        }
        if (script.ends.size() != block->instructions.size())
            return;
        address = block->ending == Ending::FallThrough ? block->end : predictor.pass(block->site);
        path.legs.back().taken = address != block->end;
        context = address == block->end ? block->next_context : 0;
    }
}

const WrongPathScout::Script &WrongPathScout::script_of(const Block &block)
{
    const auto [entry, is_new] = scripts.try_emplace(&block);
    Script &script = entry->second;
    if (is_new && !is_trap(block.ending)) {
        for (const StaticInstruction &it : block.instructions) {
            if (it.extension != nullptr)
                break;
            isa.describe(it, script.actions);
            script.ends.push_back(script.actions.size());
        }
    }
    return script;
}

// Returns whether fetch goes on. A line that was wanted before has had its chance.
bool WrongPathScout::fetch(uint32_t address, unsigned at)
{
    const uint32_t line = caches.icache.line_of(address);
    if (!caches.icache.exists() || caches.icache.holds(line) ||
        caches.foreseen_code.find(line) != 0)
        return true;
    if (at < state.wrong_path_length && state.cpu.data.memory.allows(address, Memory::Execute)) {
        needed |= Origins{1} << path.wants.size();
        path.wants.push_back(
            {static_cast<uint8_t>(at), Want::LacksCode, !caches.second_level_holds(line), 0});
        caches.foreseen_code.add(line);
        found_new_code = true;
    }
    return false;
}

inline void WrongPathScout::run(std::span<const Action> actions, ShadowCpu &cpu)
{
    Origins from = 0;
    for (const Action &action : actions) {
        if (action.is_guard()) {
            const ShadowValue holds = cpu.test(action);
            from = holds.origins;
            if (holds.bits == 0 && (from & UNKNOWN) == 0)
                return;
        } else if (action.is_access() || action.verb == Verb::Preload) {
            transfer(action, from, cpu);
        } else {
            cpu.compute(action, from);
        }
    }
}

void WrongPathScout::transfer(const Action &action, Origins from, ShadowCpu &cpu)
{
    const ShadowValue base = cpu.read(action.a);
    const ShadowValue offset = cpu.read(action.b);
    uint32_t address = base.bits + offset.bits;
    from |= base.origins | offset.origins;
    if (action.verb == Verb::Preload)
        want_data(address, from);
    for (uint64_t left = action.registers; left != 0; left &= left - 1, address += 4) {
        const auto reg = static_cast<uint8_t>(std::countr_zero(left));
        if (action.verb == Verb::Load)
            cpu.write(reg, load(action, address, from));
        else if ((from & UNKNOWN) == 0)
            stored.push_back(
                {address & ~3U, action.bytes == 4 ? cpu.read({reg}) : ShadowValue{0, UNKNOWN}});
    }
}

ShadowValue WrongPathScout::load(const Action &action, uint32_t address, Origins from)
{
    if (address % action.bytes != 0)
        return {0, UNKNOWN};
    for (auto word = stored.rbegin(); word != stored.rend(); ++word)
        if (word->address == (address & ~3U))
            return {word->value.bits,
                    word->value.origins | from | (action.bytes == 4 ? 0 : UNKNOWN)};
    from = want_data(address, from);
    if ((from & UNKNOWN) != 0)
        return {0, UNKNOWN};
    const unsigned unused = 32 - 8 * action.bytes;
    const uint32_t top = state.cpu.data.memory.get<uint32_t>(address & ~3U)
                         << (unused - address % 4 * 8);
    return {action.is_signed ? static_cast<int32_t>(top) >> unused : top >> unused, from};
}

// Returns the origins of what is loaded from there.
Origins WrongPathScout::want_data(uint32_t address, Origins from)
{
    if ((from & UNKNOWN) != 0 || path.wants.size() == MOST_WANTS || !caches.dcache.exists())
        return UNKNOWN;
    const Origins own = Origins{1} << path.wants.size();
    const uint32_t line = caches.dcache.line_of(address);
    if (caches.dcache.holds(line)) {
        const uint32_t distance = caches.dcache.fills_after(caches.dcache.find(line));
        if (distance >= RECENT_FILLS)
            return from;
        path.wants.push_back(
            {static_cast<uint8_t>(place), Want::JoinsFill, false, static_cast<uint8_t>(distance)});
        return from | own;
    }
    // Another load from a line that this path lacks would have its value a whole miss later.
    if (on_bus(address) || !state.cpu.data.memory.allows(address, Memory::Read) ||
        std::ranges::find(lacking, line) != lacking.end())
        return UNKNOWN;
    const uint8_t foreseen = caches.foreseen_data.take(line);
    caches.foreseen_data.add(line);
    lacking.push_back(line);
    found_new_data |= foreseen == 0;
    path.wants.push_back(
        {static_cast<uint8_t>(place), Want::LacksData, !caches.second_level_holds(line), foreseen});
    needed |= from | own;
    return from | own;
}

// The less a wrong path says, the more often it is one that timing has seen.
void WrongPathScout::trim()
{
    size_t kept = 0;
    for (size_t index = 0; index < path.wants.size(); index++)
        if ((needed >> index & 1) != 0)
            path.wants[kept++] = path.wants[index];
    path.wants.resize(kept);
    size_t legs = 0;
    for (size_t start = 0;
         kept != 0 && legs < path.legs.size() && start <= path.wants.back().place;)
        start += path.legs[legs++].code->instructions.size();
    path.legs.resize(legs);
}

} // namespace opgain
