#include "leaks/conditions.hpp"

#include "timing/core_model.hpp"

namespace opgain::leaks {
namespace {

// In instructions, on each side of the differences.
constexpr size_t NEIGHBOURS = 32;
constexpr size_t MOST_WORDS = 64; // that one instruction moves, and the spare distances

} // namespace

void Conditions::start(const InstructionSet &set, const Machine &shape)
{
    isa = &set;
    machine = std::make_shared<const Machine>(shape);
}

const Extension *Conditions::copy_of(const Extension &extension)
{
    const opgain_instruction &definition = *extension.definition;
    const auto [found, is_new] = extensions.try_emplace(
        extension.index, ExtensionCopy{extension, definition, definition.unit});
    ExtensionCopy &copy = found->second;
    copy.definition.unit = copy.unit.c_str();
    copy.extension.definition = &copy.definition;
    return &copy.extension;
}

// As with warm caches and a perfect predictor.
void Conditions::append(const Path &path, Window &window)
{
    path.for_each([&](StaticInstruction it, uint32_t /*serial*/, bool executed) {
        if (it.extension != nullptr)
            it.extension = copy_of(*it.extension);
        window.instances.push_back(
            {it, {.length = 1, .passed = executed ? uint8_t{1} : uint8_t{0}}});
    });
    Events &last = window.instances.back().events;
    last.extra_latency = path.events.extra_latency;
    if (path.events.flow != Flow::Straight && path.last_executed())
        last.flow = Flow::Taken;
}

void Conditions::remember(const Trace &trace, size_t step, std::span<const SiteId> sites)
{
    if (std::ranges::all_of(sites, [&](SiteId site) { return window_of.contains(site); }))
        return;
    Window &window = windows.emplace_back();
    size_t next = step;
    while (next > 0 && window.start < NEIGHBOURS)
        window.start += trace.path_of(trace.steps[--next]).events.length;
    const size_t length = window.start + trace.path_of(trace.steps[step]).events.length +
                          REACH / isa->conventions.alignment + NEIGHBOURS;
    for (; next < trace.steps.size() && window.instances.size() < length; next++)
        append(trace.path_of(trace.steps[next]), window);
    for (const SiteId site : sites)
        window_of.try_emplace(site, &window);
}

uint64_t Conditions::time(std::span<const Difference> differences, size_t turned) const
{
    const Window &window = *window_of.at(differences.front().site);
    MicroOpCache micro_ops(*isa, machine->core);
    const std::unique_ptr<CoreModel> model = make_core_model(*machine, micro_ops);
    const std::vector<StoreDistance> stores(MOST_WORDS, NO_RECENT_STORE);
    const std::vector<FillDistance> fills(MOST_WORDS, NO_RECENT_FILL);
    Slots slots{};
    uint64_t cycles = 0;
    size_t next = 0;
    for (uint32_t serial = 0; serial < window.instances.size(); serial++) {
        const auto &[it, recorded] = window.instances[serial];
        Events events = recorded;
        if (serial >= window.start && next < differences.size() &&
            differences[next].address == it.address) {
            events.passed = differences[next].held_in_first == (next >= turned) ? 1 : 0;
            next++;
        }
        const Code code{{&it, 1}, serial, 0, false};
        cycles += model->run({&code, events}, {stores.data(), fills.data()}, slots, {});
    }
    return cycles;
}

std::optional<SiteId> Conditions::culprit(std::span<const Difference> differences) const
{
    const uint64_t first = time(differences, 0);
    if (time(differences, differences.size()) == first)
        return std::nullopt;
    // The one from which on nothing makes up for the change.
    size_t turned = differences.size() - 1;
    while (turned > 0 && time(differences, turned) != first)
        turned--;
    return differences[turned].site;
}

} // namespace opgain::leaks
