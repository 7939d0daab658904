// The command queue and the microcode memory, which feed the window one instruction a cycle.
#ifndef OPGAIN_COPROCESSORS_MALU_SEQUENCER_HPP
#define OPGAIN_COPROCESSORS_MALU_SEQUENCER_HPP

#include "../common/coprocessor.hpp"
#include "window.hpp"

#include <deque>

namespace coprocessor {

class Sequencer {
  public:
    Sequencer(unsigned queue_depth, unsigned microcode_words)
        : depth(queue_depth), microcode(microcode_words)
    {
    }

    void write_microcode(uint32_t address, uint32_t word)
    {
        require_microcode(address + 1);
        if (malu_opcode(word) != MALU_INSTRUCTION)
            refuse("microcode holds only instructions, and ", hex(word), " is none");
        microcode[address] = word;
    }

    bool empty() const { return queue.empty(); }

    // Whether the host would wait for a command that has not yet been fetched to its end.
    bool blocked() const { return queue.size() >= depth; }

    // When there is room for a command. Fetching runs ahead of the bus's clock, so a command that
    // has left `queue` may still hold its place.
    uint64_t room_at() const
    {
        const size_t places = depth - queue.size();
        return departures.size() < places ? 0 : departures[departures.size() - places];
    }

    void push(uint32_t command, uint64_t cycle)
    {
        if (malu_opcode(command) == MALU_CALL)
            check_call(command);
        queue.push_back({command, cycle});
    }

    // The next instruction, fetched no sooner than `cycle`.
    WindowEntry fetch(uint64_t cycle)
    {
        const Queued &head = queue.front();
        fetched_at = std::max({fetched_at, head.arrival, cycle}) + 1;
        const bool is_call = malu_opcode(head.command) == MALU_CALL;
        uint32_t word = head.command;
        uint32_t total = 1;
        if (is_call) {
            const uint32_t length = malu_call_field(word, MALU_CALL_LENGTH);
            total = length * malu_call_field(word, MALU_CALL_REPEATS);
            word = microcode[malu_call_field(word, MALU_CALL_START) + progress % length];
        }
        if (++progress == total)
            retire_head();
        return {Instruction(word), fetched_at, is_call};
    }

  private:
    struct Queued {
        uint32_t command;
        uint64_t arrival;
    };

    void require_microcode(uint32_t words) const
    {
        if (microcode.empty())
            refuse("this configuration has no microcode memory");
        if (words > microcode.size())
            refuse("there is no microcode address ", words - 1, ": the memory has ",
                   microcode.size(), " words");
    }

    void check_call(uint32_t call) const
    {
        const uint32_t start = malu_call_field(call, MALU_CALL_START);
        const uint32_t end = start + malu_call_field(call, MALU_CALL_LENGTH);
        if (end == start || malu_call_field(call, MALU_CALL_REPEATS) == 0)
            refuse("the call ", hex(call), " runs nothing: its length or its repeats are 0");
        require_microcode(end);
        for (uint32_t address = start; address < end; address++)
            if (microcode[address] == 0)
                refuse("a call reaches microcode address ", address, ", which was never written");
    }

    void retire_head()
    {
        queue.pop_front();
        progress = 0;
        departures.push_back(fetched_at);
        if (departures.size() > depth)
            departures.pop_front();
    }

    size_t depth;
    std::vector<uint32_t> microcode;
    std::deque<Queued> queue;
    std::deque<uint64_t> departures; // when the latest commands left the queue
    uint32_t progress = 0;           // instructions fetched for the command at the head
    uint64_t fetched_at = 0;
};

} // namespace coprocessor

#endif
