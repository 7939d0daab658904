#include "execute/host/translator.hpp"

#if defined(__x86_64__) && defined(__linux__) && __has_include(<xbyak/xbyak.h>)

#include "execute/host/plan.hpp"
#include "execute/host/put_off_comparison.hpp"
#include "execute/host/x86_accesses.hpp"
#include "execute/host/x86_arithmetic.hpp"
#include "execute/host/x86_endings.hpp"
#include "execute/host/x86_meanings.hpp"
#include "execute/operand_notes.hpp"

#include <atomic>
#include <sys/mman.h>

namespace opgain {
namespace x86 {

// To enter host code and leave it again costs about as much as to interpret so many instructions.
constexpr size_t SHORTEST_PART = 8;
// After so many misses, a program's data may well be too much for the host's cache too.
constexpr uint64_t MANY_FILLS = 50'000;

// The last run's buffer, if it was little used. A short run would spend long on its pages.
std::atomic<void *> &spare_buffer()
{
    static std::atomic<void *> buffer;
    return buffer;
}

class BlockTranslator final : public Translator {
  public:
    BlockTranslator(const InstructionSet &isa, const Program &program, ExecutionState &state,
                    void *buffer)
        : isa(isa), state(state), buffer(buffer), x(buffer, state),
          endings(x, program, isa.conventions.alignment),
          plan(isa, state.wrong_path_length != 0 || state.notes != nullptr)
    {
    }
    BlockTranslator(const BlockTranslator &) = delete;
    BlockTranslator &operator=(const BlockTranslator &) = delete;
    ~BlockTranslator() override
    {
        void *unwanted = x.is_little_used() ? spare_buffer().exchange(buffer) : buffer;
        if (unwanted != nullptr)
            munmap(unwanted, Code::SIZE);
    }

    void translate(Block &block) override
    {
        if (is_trap(block.ending) || !x.has_room())
            return;
        const std::span instructions = plan.of(block);
        if (plan.is_partial() && instructions.size() <= SHORTEST_PART)
            return;
        if (std::exchange(block.host_code, x.getCurr()) == nullptr)
            translated.push_back(&block);
        x.mov(x.dword[STEP + offsetof(Step, stores)], FIRST_LOAD.cvt32());
        x.mov(x.dword[STEP + offsetof(Step, fills)], ACCESSES.cvt32());
        has_row = std::ranges::any_of(instructions, [](const PlannedInstruction &it) {
            return std::ranges::any_of(it.actions, has_address);
        });
        if (has_row)
            x.lea(ROW, x.ptr[x.reach(block.usual_paths.data(), ROW)]);
        arithmetic.forget();
        comparison.drop();
        uncounted = 0;
        for (const PlannedInstruction &it : instructions.first(instructions.size() - 1))
            write_instruction(block, it);
        write_last(block, instructions.back());
    }

    Return run(size_t most_steps) override
    {
        HostFrame &frame = state.host;
        DataPort &data = state.cpu.data;
        Cache &cache = data.caches.dcache;
        if (cache.fills() > MANY_FILLS && !std::exchange(has_many_fills, true)) [[unlikely]]
            translate_again();
        frame.step = &state.steps[state.step_count];
        frame.missed = nullptr;
        frame.step_limit = state.steps.data() + most_steps;
        frame.first_load = data.distances - state.store_distances.data();
        frame.accesses = data.next_fill_distance - state.fill_distances.data();
        frame.clock = cache.clock;
        fills.check_horizon();

        const Return back = x.enter(state.next->host_code);

        const uint32_t accesses = frame.accesses + back.exit->accesses;
        cache.clock = frame.clock + back.exit->accesses * cache.tick();
        state.forget_misses_before(frame.step);
        data.distances = state.store_distances.data() + frame.first_load;
        data.next_fill_distance = &state.fill_distances[accesses];
        data.fill_distances = back.progress == Progress::Recorded
                                  ? data.next_fill_distance
                                  : &state.fill_distances[frame.step->fills];
        state.step_count = frame.step - state.steps.data();
        state.cpu.passed |= back.exit->passed;
        state.next = back.exit->block;
        handed_back = back.progress == Progress::Unfinished ? back.exit : nullptr;
        return back;
    }

    void link(const HostExit &exit, const Block &successor) override
    {
        endings.link(exit, successor);
    }

    // The new code stands in the way of the exit, which is left for all other addresses.
    void learn_cut(unsigned length, Block &access) override
    {
        const HostExit *exit = std::exchange(handed_back, nullptr);
        if (exit == nullptr || exit->block != state.next ||
            exit->block->index_of(exit->op) != length || !x.has_room())
            return;
        const std::span actions = plan.of(access).front().actions;
        const Action &action = *std::ranges::find_if(actions, &Action::is_access);
        const unsigned misalignment = access.instructions.front().misalignment;
        x.aim(exit->link, x.getCurr());
        arithmetic.forget();
        arithmetic.address(action);
        x.and_(eax, 3);
        if (isa.conventions.cuts_within_word) {
            x.cmp(eax, misalignment);
            x.jne(write_unfinished(*exit));
        } else {
            x.cmp(eax, 4 - action.bytes);
            x.jbe(write_unfinished(*exit));
        }
        const HostExit cut{.block = exit->block,
                           .accesses = exit->accesses,
                           .has_row = true,
                           .access = &access,
                           .cut_length = static_cast<uint8_t>(length)};
        if (length == 0)
            return endings.write_empty(cut);
        fills.write_cut(length);
        endings.write(cut, exit->block->conditionals != 0);
    }

  private:
    // Once nothing leads to the old code, it is never run again.
    void translate_again()
    {
        if (!accesses.spare_notes())
            return;
        endings.forget_targets();
        for (Block *block : translated)
            translate(*block);
    }

    void write_last(Block &block, const PlannedInstruction &it)
    {
        if (plan.is_partial())
            return x.jmp(hand_back(block, it), Code::T_NEAR);
        const bool branches = block.ending != Ending::FallThrough;
        if (!branches || !it.is_guarded()) {
            write_instruction(block, it);
            return write_exit({.block = &block, .accesses = uncounted, .taken = branches},
                              block.conditionals != 0 || block.computes_latency);
        }
        settle_comparison(it);
        const HostExit straight{.block = &block, .accesses = uncounted};
        const size_t skip = arithmetic.skip_unless(comparison.guard_of(it));
        for (const Action &action : it.actions.subspan(1))
            write_action(block, it, action);
        write_exit({.block = &block, .accesses = uncounted, .passed = it.bit, .taken = true},
                   block.conditionals > 1);
        x.aim(skip, x.getCurr());
        write_exit(straight, block.conditionals > 1);
    }

    void write_exit(HostExit exit, bool passed_varies)
    {
        store_flags(plan.live_at_exit(exit.taken));
        exit.has_row = has_row;
        endings.write(exit, passed_varies);
    }

    // For a way out, whatever has run before it.
    void store_flags(uint8_t live)
    {
        if (const std::optional<Action> action = comparison.storing(live))
            Arithmetic(x).compute(*action);
    }

    void settle_comparison(const PlannedInstruction &it)
    {
        if (!comparison.is_due_before(it))
            return;
        if (const std::optional<Action> action = comparison.storing(it.live_before))
            arithmetic.compute(*action);
        comparison.drop();
    }

    void write_instruction(Block &block, const PlannedInstruction &it)
    {
        if (comparison.take(it))
            return arithmetic.forget_condition();
        settle_comparison(it);
        if (it.is_guarded())
            write_guarded(block, it);
        else
            for (const Action &action : it.actions)
                write_action(block, it, action);
        if (comparison.is_outdated_by(it))
            comparison.drop();
    }

    void write_guarded(Block &block, const PlannedInstruction &it)
    {
        const std::span body = it.actions.subspan(1);
        if (body.size() == 1 && body.front().computes_word() && body.front().sets == 0 &&
            body.front().rd != NO_REGISTER)
            return arithmetic.compute_if(comparison.guard_of(it), body.front(), it.bit,
                                         it.actions.front().verb == Verb::IfFlags);

        const size_t skip = arithmetic.skip_unless(comparison.guard_of(it));
        const uint16_t before = uncounted;
        x.or_(PASSED, it.bit);
        for (const Action &action : body)
            write_action(block, it, action);
        x.count_accesses(std::exchange(uncounted, before) - before);
        x.aim(skip, x.getCurr());
        arithmetic.forget();
    }

    const uint8_t *hand_back(Block &block, const PlannedInstruction &it)
    {
        const uint8_t *start = x.write_aside([&] { store_flags(it.live_before); });
        write_unfinished({&block, it.ops.data(), uncounted});
        return start;
    }

    const uint8_t *write_unfinished(const HostExit &way)
    {
        HostExit &exit = x.keep(way);
        const uint8_t *start = x.write_exit(exit, Progress::Unfinished);
        exit.link = x.next_aside() - x.getCode();
        return start;
    }

    // For a source that has no shift.
    Xbyak::Reg32 in_ecx(const Source &source)
    {
        if (source.is_constant())
            x.mov(ecx, source.value);
        else
            x.mov(ecx, x.guest(source.reg));
        return ecx;
    }

    void note(const Block &block, const PlannedInstruction &it, size_t field,
              const Xbyak::Reg32 &value)
    {
        const OperandNotes::Note *row =
            state.notes->row(it.instruction - block.instructions.data());
        x.mov(rdx, Code::number(row) + field - Code::number(state.steps.data()));
        x.mov(x.dword[STEP + rdx], value);
    }

    // The address is in eax.
    void write_access(Block &block, const PlannedInstruction &it, const Action &action)
    {
        const uint8_t *otherwise = hand_back(block, it);
        if (!it.instruction->straddles && it.instruction->misalignment == 0) {
            accesses.write(action, uncounted, it.first_slot, otherwise);
            uncounted += Accesses::words_of(action);
            return;
        }
        const unsigned words = it.instruction->straddles ? 2 : 1;
        accesses.note_misaligned(action, words, otherwise);
        uncounted += words;
        arithmetic.address(action);
        accesses.move(action);
    }

    void write_action(Block &block, const PlannedInstruction &it, const Action &action)
    {
        switch (action.verb) {
        case Verb::MultiplyWide:
            return arithmetic.multiply_wide(action);
        case Verb::WriteFlags:
            return arithmetic.write_flags(action);
        case Verb::NoteCompared:
            return arithmetic.note(action, it.bit);
        case Verb::NoteLatency:
            return arithmetic.note_latency(action, block.conditionals);
        case Verb::Load:
        case Verb::Store:
        case Verb::Preload:
            arithmetic.address(action);
            if (state.notes != nullptr)
                note(block, it, offsetof(OperandNotes::Note, address), eax);
            write_access(block, it, action);
            if (action.verb == Verb::Load && std::has_single_bit(action.registers))
                arithmetic.note_in_eax(std::countr_zero(action.registers));
            return;
        case Verb::CallMeaning:
            meanings.write(action, *it.instruction, block, it.ops.data(), hand_back(block, it));
            return arithmetic.forget();
        default:
            if (state.notes != nullptr && is_division(action)) {
                note(block, it, offsetof(OperandNotes::Note, dividend), in_ecx(action.a));
                note(block, it, offsetof(OperandNotes::Note, divisor), in_ecx(action.b));
            }
            return arithmetic.compute(action);
        }
    }

    const InstructionSet &isa;
    ExecutionState &state;
    void *buffer;
    Code x;
    Arithmetic arithmetic{x};
    Fills fills{x};
    Accesses accesses{x, fills, isa.conventions};
    Meanings meanings{x};
    Endings endings;
    Plan plan;
    PutOffComparison comparison;
    std::vector<Block *> translated;
    const HostExit *handed_back = nullptr; // by the last run
    bool has_many_fills = false;
    uint16_t uncounted = 0; // accesses of the block at hand that ACCESSES lacks
    bool has_row = false;
};

} // namespace x86

bool Translator::is_built()
{
    return true;
}

std::unique_ptr<Translator> Translator::make(const InstructionSet &isa, const Program &program,
                                             ExecutionState &state)
{
    void *buffer = x86::spare_buffer().exchange(nullptr);
    if (buffer == nullptr) {
        buffer = mmap(nullptr, x86::Code::SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (buffer == MAP_FAILED)
            return nullptr;
        madvise(buffer, x86::Code::SIZE, MADV_NOHUGEPAGE); // zeroing them would outlast a short run
    }
    return std::make_unique<x86::BlockTranslator>(isa, program, state, buffer);
}

} // namespace opgain

#else

namespace opgain {

bool Translator::is_built()
{
    return false;
}

std::unique_ptr<Translator> Translator::make(const InstructionSet & /*isa*/,
                                             const Program & /*program*/,
                                             ExecutionState & /*state*/)
{
    return nullptr;
}

} // namespace opgain

#endif
