#include "plugins/bus.hpp"

#include <algorithm>
#include <vector>

namespace opgain {
namespace {

// The longest delays that a core's model is given. By then the window has filled up behind a read,
// and nearly any program has filled the store queue behind a write.
constexpr uint64_t LONGEST_HOLD = 256;
constexpr uint64_t LONGEST_BACKLOG = 1 << 14;

} // namespace

void Bus::attach(const opgain_device &device, const DeviceParameters &parameters)
{
    std::vector<opgain_parameter> listed;
    listed.reserve(parameters.size());
    for (const auto &[name, value] : parameters)
        listed.push_back({name.c_str(), value.c_str()});
    model.attach(device, listed);
}

void Bus::acquire(uint64_t core_cycle)
{
    held = true;
    start = core_cycle;
    now = std::max(now, core_cycle);
    accesses = 0;
}

uint64_t Bus::release(std::optional<unsigned> counted)
{
    held = false;
    return now - std::min(now, start + counted.value_or(accesses));
}

void Bus::acquire(uint64_t core_cycle, const BusRequests &asked)
{
    held = true;
    start = core_cycle;
    requests = &asked;
    accesses = request = words_left = 0;
}

void Bus::begin_request()
{
    const BusRequest &it = requests->each[request];
    request_start = now = std::max(now + (request != 0 ? it.turnaround : 0), start + it.earliest);
    words_left = it.words;
}

void Bus::end_request()
{
    const BusRequest &it = requests->each[request];
    if (it.turnaround != 0) // no answer comes in the cycle of its request
        now = std::max(now, request_start + 1);
    delays[request++] = now - std::min(now, start + it.earliest + 1);
}

Bus::Answers Bus::release_queued()
{
    const auto beyond = [](uint64_t cycles, uint64_t most) {
        return cycles - std::min(cycles, most);
    };
    Answers answers{};
    for (unsigned index = 0; index < request; index++) {
        const bool holds = requests->each[index].turnaround != 0;
        answers.standstill = std::max(
            answers.standstill, beyond(delays[index], holds ? LONGEST_HOLD : LONGEST_BACKLOG));
    }
    for (unsigned index = 0; index < request; index++)
        answers.delays.each[index] = beyond(delays[index], answers.standstill);
    held = false;
    requests = nullptr;
    return answers;
}

uint32_t Bus::transact(host::Access access)
{
    if (requests != nullptr && words_left == 0)
        begin_request();
    access.continues =
        accesses++ != 0 && access.writes == last.writes && access.address == last.address + 4;
    last = access;
    if (model.is_busy())
        advance(now);
    model.begin(access, now);
    std::optional<host::Answer> answer = model.take_answer();
    for (; !answer; answer = model.take_answer())
        model.step();
    slept += access.address == OPGAIN_BUS_INTERRUPT ? answer->cycle - now : 0;
    now = answer->cycle;
    if (requests != nullptr && --words_left == 0)
        end_request();
    return answer->data;
}

uint32_t Bus::read(uint32_t address, uint32_t size)
{
    if (private_bus && PrivateBus::holds(address))
        return private_bus->read(address, size, start);
    return transact({address, size, false, 0, false});
}

void Bus::write(uint32_t address, uint32_t size, uint32_t data)
{
    if (private_bus && PrivateBus::holds(address))
        private_bus->write(address, size, data, start);
    else
        transact({address, size, true, data, false});
}

void Bus::advance(uint64_t core_cycle)
{
    now = std::max(now, core_cycle);
    while (model.next_event() <= core_cycle)
        model.step();
}

uint64_t Bus::drain(uint64_t core_cycle)
{
    acquire(core_cycle);
    read(OPGAIN_BUS_FENCE, 4);
    const uint64_t cycles = release(0);
    advance(now);
    return cycles;
}

} // namespace opgain
