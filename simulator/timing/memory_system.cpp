#include "timing/memory_system.hpp"

#include <utility>

namespace opgain {

MemorySystem::MemorySystem(const Machine &machine)
    : shape(machine.memory), code_beats(shape.beats(machine.predictors.icache.line)),
      data_beats(shape.beats(machine.predictors.dcache.line)),
      has_wrong_paths(machine.predictors.wrong_path != 0),
      write_buffer(shape.write_buffer, data_beats)
{
}

// The start of the first `cycles` cycles in a row in which an MSHR is free.
Cycle MemorySystem::free_mshr(Cycle earliest, uint32_t cycles) const
{
    if (!is_short_of_mshrs())
        return earliest;
    const auto for_each_fill = [&](auto visit) {
        std::ranges::for_each(fills, visit);
        std::ranges::for_each(early_data.in_flight(), visit);
    };
    // Returns `cycle` if one is free then, and else when the first of them will be.
    const auto next_free = [&](Cycle cycle) {
        uint32_t taken = 0;
        Cycle first_end = UINT64_MAX;
        for_each_fill([&](const Fill &fill) {
            if (fill.start <= cycle && cycle < fill.end) {
                taken++;
                first_end = std::min(first_end, fill.end);
            }
        });
        return taken < shape.mshrs ? cycle : first_end;
    };
    for (;;) {
        Cycle start = next_free(earliest);
        // More are taken only where a fill starts.
        for_each_fill([&](const Fill &fill) {
            if (start == earliest && fill.start > earliest && fill.start < earliest + cycles)
                if (const Cycle free = next_free(fill.start); free != fill.start)
                    start = free;
        });
        if (start == earliest)
            return start;
        earliest = start;
    }
}

// A fill starts once it has both an MSHR and its turn on the bus.
Fill MemorySystem::start_fill(Cycle asked, bool from_memory)
{
    const uint32_t cycles = duration(from_memory, data_beats);
    Cycle start = is_short_of_mshrs() ? free_mshr(asked, cycles) : asked;
    if (uses_bus(from_memory)) {
        const uint32_t look_up = shape.l2_latency;
        while (is_short_of_mshrs() || !write_buffer.is_empty()) {
            write_buffer.book_current(bus, start + look_up);
            const Cycle turn = bus.turn(start + look_up, data_beats) - look_up;
            const Cycle free = free_mshr(turn, cycles);
            if (free == turn)
                break;
            start = free;
        }
        start = bus.book(start + look_up, data_beats) - look_up;
    }
    return {start, start + cycles, from_memory};
}

Cycle MemorySystem::book_transfer(Cycle from, uint32_t beats)
{
    write_buffer.book_current(bus, from);
    return bus.book(from, beats);
}

// A line gives way when the new one arrives.
void MemorySystem::write_back(Cycle arrival, const Miss &miss)
{
    for (unsigned line = 0; line < miss.write_backs; line++)
        write_buffer.add(bus, arrival);
}

// Returns when the line is there.
Cycle MemorySystem::start_code_fill(Cycle asked, bool from_memory)
{
    if (uses_bus(from_memory))
        asked = book_transfer(asked + shape.l2_latency, code_beats) - shape.l2_latency;
    return asked + duration(from_memory, code_beats);
}

Cycle MemorySystem::fill_code(Cycle asked, const Miss &miss)
{
    const std::optional<Fill> early = early_code.take(miss.foreseen);
    const Cycle arrival =
        early ? std::max(asked, early->end) : start_code_fill(asked, miss.from_memory);
    write_back(arrival, miss);
    return arrival;
}

Fill MemorySystem::fill_data(Cycle asked, const Miss &miss)
{
    const std::optional<Fill> early = early_data.take(miss.foreseen);
    const Fill fill = fills.emplace_back(early ? *early : start_fill(asked, miss.from_memory));
    if (early)
        note_early_mshrs();
    write_back(std::max(asked, fill.end), miss);
    return fill;
}

void MemorySystem::foresee_code(std::optional<Cycle> asked, const WrongPath::Want &want)
{
    early_code.add(asked ? std::optional(Fill{.end = start_code_fill(*asked, want.from_memory)})
                         : std::nullopt);
}

Cycle MemorySystem::foresee_data(std::optional<Cycle> asked, const WrongPath::Want &want)
{
    std::optional<Fill> fill = early_data.take(want.distance);
    if (!fill && asked)
        fill = start_fill(accepts(*asked), want.from_memory);
    early_data.add(fill);
    note_early_mshrs();
    return fill ? fill->end : 0;
}

void MemorySystem::note_early_mshrs()
{
    may_refuse_until = 0;
    if (shape.blocks_when_full)
        for (const Fill &fill : early_data.in_flight())
            may_refuse_until = std::max(may_refuse_until, fill.end);
}

void MemorySystem::finish_fills()
{
    fills.clear();
    early_code.finish();
    early_data.finish();
    note_early_mshrs();
}

Fill MemorySystem::join(Cycle asked, FillDistance distance)
{
    Fill &fill = fills[fills.size() - 1 - distance];
    if (fill.start > asked) {
        const Fill late = std::exchange(fill, {});
        if (uses_bus(late.from_memory))
            bus.cancel(late.start + shape.l2_latency, data_beats);
        fill = start_fill(asked, late.from_memory);
    }
    return fill;
}

Cycle MemorySystem::book_bus(Cycle from, uint32_t beats)
{
    return shape.limits_bandwidth && beats != 0 ? book_transfer(from, beats) : from;
}

bool MemorySystem::is_busy(Cycle origin, Cycle floor) const
{
    return reach(floor) != 0 || bus.is_busy_after(origin) || !write_buffer.is_empty() ||
           early_code.is_busy_after(origin) || early_data.is_busy_after(floor);
}

void MemorySystem::bring_forward(Cycle origin, Cycle cycles)
{
    write_buffer.book_before(bus, origin + cycles);
    write_buffer.bring_forward(cycles);
    for (Fill &fill : fills) {
        fill.start = MemoryBus::earlier(fill.start, cycles);
        fill.end = MemoryBus::earlier(fill.end, cycles);
    }
    early_code.bring_forward(cycles);
    early_data.bring_forward(cycles);
    note_early_mshrs();
    bus.bring_forward(cycles);
}

void MemorySystem::save(SnapshotWriter &writer, Cycle origin, Cycle floor) const
{
    const uint32_t count = reach(floor);
    writer.put(count);
    for (const Fill &fill : std::span(fills).last(count)) {
        writer.put_after(floor, fill.end);
        writer.put(fill.start > floor ? (fill.start - floor) << 1 | (fill.from_memory ? 1 : 0) : 0);
    }
    if (has_wrong_paths) {
        early_code.save(writer, origin);
        early_data.save(writer, floor);
    }
    if (shape.write_buffer != 0) {
        write_buffer.book_before(bus, origin);
        write_buffer.save(writer, origin);
    }
    bus.save(writer, origin);
}

void MemorySystem::restore(SnapshotReader &reader, Cycle floor)
{
    fills.resize(reader.get());
    for (Fill &fill : fills) {
        fill.end = floor + reader.get();
        const uint64_t packed = reader.get();
        fill.start = floor + (packed >> 1);
        fill.from_memory = (packed & 1) != 0;
    }
    if (has_wrong_paths) {
        early_code.restore(reader, 0);
        early_data.restore(reader, floor);
        note_early_mshrs();
    }
    if (shape.write_buffer != 0)
        write_buffer.restore(reader);
    bus.restore(reader, 0);
}

} // namespace opgain
