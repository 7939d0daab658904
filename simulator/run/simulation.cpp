#include "run/simulation.hpp"

#include "isa/instruction_sets.hpp"
#include "run/execution.hpp"
#include "run/loaded_plugins.hpp"
#include "run/rtl_execution.hpp"

#include <algorithm>

namespace opgain {
namespace {

std::vector<Result> run_models(const InstructionSet &isa, const Program &program,
                               const Request &request, const Plugins &plugins,
                               const std::vector<Machine> &machines, Bus &bus, Console &console,
                               const std::function<void()> &pulse)
{
    const SparePages::Use use(request.kept != nullptr ? &request.kept->pages : nullptr);
    std::unique_ptr<KeptProgram> kept;
    if (request.kept != nullptr)
        kept = request.kept->take(isa, program, request, plugins.extensions, machines);
    std::span<const Extension> extensions = plugins.extensions;
    if (kept != nullptr)
        extensions = kept->extensions;
    std::optional<Execution> execution(std::in_place, isa, program, request, extensions, machines,
                                       bus, console, kept.get());
    std::vector<Result> results = execution->run(pulse);
    if (kept && execution->can_be_kept()) {
        std::vector<KeptTimer> timers = execution->give_up_timers();
        execution.reset();
        request.kept->keep(std::move(kept), std::move(timers));
    }
    return results;
}

std::vector<Result> execute_once(const Program &program, const Request &request,
                                 const Plugins &plugins, const std::vector<Machine> &machines,
                                 const std::function<void()> &pulse)
{
    Console console{.unread = request.input};
    for (const auto &[name, content] : request.files)
        console.files.declare(name, content);
    std::vector<Result> results;
    try {
        const Predictors &shape = machines.front().predictors;
        const InstructionSet &isa = instruction_set(shape.isa, shape.bitmanip);
        plugins.require_encoded_for(isa);
        Bus bus(machines.front().bus, pulse);
        for (size_t i = 0; i < plugins.libraries.size(); i++)
            if (const opgain_device *device = plugins.libraries[i].device)
                bus.attach(*device, request.plugins[i].parameters);
        if (request.core_library.empty())
            results = run_models(isa, program, request, plugins, machines, bus, console, pulse);
        else
            results = {RtlExecution(isa, program, request, plugins.extensions, machines.front(),
                                    bus, console, pulse)
                           .run()};
    } catch (const RunError &error) {
        results.assign(machines.size(), {.error = error});
    }
    for (Result &result : results) {
        result.exit_code = console.exit_code;
        result.output = console.output;
        result.errors = console.errors;
        result.written = console.files.written();
        result.missing_files = console.files.missing();
        result.read_clock = console.has_read_clock;
        result.heap_ran_out = console.heap_ran_out;
    }
    return results;
}

std::vector<Result> execute_shared(const Program &program, const Request &request,
                                   const Plugins &plugins, const std::vector<Machine> &machines,
                                   const std::function<void()> &pulse)
{
    try {
        return execute_once(program, request, plugins, machines, pulse);
    } catch (const CannotShare &) {
        std::vector<Result> results;
        results.reserve(machines.size());
        for (const Machine &machine : machines)
            results.push_back(execute_once(program, request, plugins, {machine}, pulse).front());
        return results;
    }
}

} // namespace

std::vector<Result> simulate(const Program &program, const Request &request,
                             std::span<const Settings *const> settings,
                             const std::function<void()> &pulse)
{
    std::vector<Result> results(settings.size());
    try {
        Plugins plugins(request.plugins);
        if (request.activity != nullptr && request.activity->operands)
            request.activity->operands->attach(plugins.extensions);
        std::vector<Machine> machines;
        machines.reserve(settings.size());
        for (const Settings *each : settings)
            machines.push_back(machine_with(plugins, *each));

        std::vector<bool> done(machines.size());
        for (size_t leader = 0; leader < machines.size(); leader++) {
            if (done[leader])
                continue;
            // What a device answers can depend on the cycle, and so on the machine.
            const size_t end =
                plugins.have_device || !request.core_library.empty() ? leader + 1 : machines.size();
            std::vector<size_t> members;
            std::vector<Machine> group;
            for (size_t other = leader; other < end; other++) {
                if (machines[other].predictors == machines[leader].predictors) {
                    done[other] = true;
                    members.push_back(other);
                    group.push_back(machines[other]);
                }
            }
            std::vector<Result> shared = execute_shared(program, request, plugins, group, pulse);
            for (size_t i = 0; i < members.size(); i++)
                results[members[i]] = std::move(shared[i]);
        }
    } catch (const NeedsStackPointer &) {
        Request again = request;
        again.goes_by_blocks = true;
        return simulate(program, again, settings, pulse);
    } catch (const RunError &error) {
        results.assign(settings.size(), {.error = error});
    }
    return results;
}

} // namespace opgain
