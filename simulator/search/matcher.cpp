#include "search/matcher.hpp"

#include <bit>
#include <set>

namespace opgain {
namespace {

constexpr unsigned PROBES = 1500;
constexpr unsigned SAMPLES = 1500;
constexpr unsigned LIKENESS_SAMPLES = 64;
constexpr unsigned MOST_LIKENESS_WAYS = 64;
constexpr unsigned MOST_HITS = 12;     // of one output
constexpr unsigned EXHAUSTED_BITS = 8; // more bits of immediates are guessed from the constants
constexpr size_t MOST_GUESSES = 4096;

uint32_t low_bits(unsigned count)
{
    return static_cast<uint32_t>((uint64_t{1} << count) - 1);
}

uint32_t result_of(const opgain_operands &operands, unsigned which)
{
    return which == STORED ? static_cast<uint32_t>(operands.memory) : operands.result[which];
}

void count_bits(uint32_t word, std::array<unsigned, 32> &counts)
{
    for (unsigned bit = 0; bit < 32; bit++)
        counts[bit] += word >> bit & 1;
}

// The numbers that an instruction's author might have made of the formula's constants.
std::vector<uint32_t> related_numbers(const std::vector<uint32_t> &constants)
{
    std::vector<uint32_t> numbers = constants;
    numbers.insert(numbers.end(), {0, 1});
    for (const uint32_t c : constants) {
        const uint32_t ones = std::popcount(c);
        const uint32_t zeros = std::countr_zero(c);
        const uint32_t length = 32 - std::countl_zero(c);
        numbers.insert(numbers.end(), {-c, ~c, 32 - c, 31 - c, c - 1, c + 1, ones, ones - 1, zeros,
                                       length, length - 1, c >> zeros % 32, c >> 12, c >> 16});
        for (const uint32_t other : constants)
            if (other < c && c < 32)
                numbers.insert(numbers.end(), {c - other, c + other, 31 - other});
    }
    return numbers;
}

// Counts through all choices, as an odometer does. False after the last.
bool advance(std::vector<unsigned> &digits, auto limit)
{
    for (size_t place = 0; place < digits.size(); place++) {
        if (++digits[place] < limit(place))
            return true;
        digits[place] = 0;
    }
    return false;
}

} // namespace

bool MeaningCaller::call(const Extension &extension, opgain_operands &operands)
{
    running = &extension;
    if (extension.clocked != nullptr)
        extension.clocked->execute(clocked.of(*extension.clocked), extension.place, &operands);
    else
        extension.definition->execute(&operands);
    running = nullptr;
    return operands.failure == nullptr;
}

const Extension *MeaningCaller::take_running()
{
    const Extension *was = running;
    running = nullptr;
    return was;
}

// One question, with the formula's answers as far as they have been needed.
class Matcher::Trial {
  public:
    Trial(const Question &question, MeaningCaller &caller)
        : question(question), caller(caller), constants(question.formula.constants()),
          loads(question.formula.reads(LOADED))
    {
        question.formula.check();
    }

    // Calls visit(hit) for each way to give the output its operands, until that returns false.
    template <class Visit> void for_each_way(const Output &output, unsigned number, Visit visit)
    {
        const size_t inputs = question.inputs.size();
        if (output.uses_loaded != loads || (output.which == STORED) != question.is_stored ||
            output.sources.size() < inputs)
            return;
        const std::vector<std::vector<uint32_t>> guesses = guesses_for(output);
        const size_t pool = inputs + (output.sources.size() > inputs ? question.at_hand.size() : 0);
        if (std::ranges::any_of(guesses, &std::vector<uint32_t>::empty) ||
            (pool == 0 && !output.sources.empty()))
            return;
        Hit hit{number, std::vector<unsigned>(output.sources.size()),
                std::vector<uint32_t>(guesses.size())};
        std::vector<unsigned> chosen(guesses.size());
        do {
            if (!uses_every_input(hit.sources))
                continue;
            do {
                for (size_t place = 0; place < chosen.size(); place++)
                    hit.immediates[place] = guesses[place][chosen[place]];
                if (!visit(hit))
                    return;
            } while (advance(chosen, [&](size_t place) { return guesses[place].size(); }));
        } while (advance(hit.sources, [&](size_t) { return pool; }));
    }

    // The bits in which the instruction differs from the formula on one sample.
    uint32_t difference(const Output &output, const Hit &hit, unsigned number)
    {
        const auto &[inputs, expected] = answer(number);
        const size_t count = question.inputs.size();
        const unsigned bytes = output.extension->definition->memory.bytes;
        opgain_operands operands{.memory = loads ? inputs[LOADED] & low_bits(8 * bytes) : 0};
        for (size_t place = 0; place < hit.sources.size(); place++) {
            const unsigned choice = hit.sources[place];
            operands.source[output.sources[place]] =
                choice < count ? inputs[choice] : question.at_hand[choice - count];
        }
        for (size_t place = 0; place < hit.immediates.size(); place++)
            operands.immediate[output.immediates[place]] = hit.immediates[place];
        if (!caller.call(*output.extension, operands))
            return UINT32_MAX;
        return result_of(operands, output.which) ^ expected;
    }

    // `ones` counts how often the formula sets each bit.
    Likeness likeness(const Output &output, const Hit &hit, const std::array<unsigned, 32> &ones)
    {
        std::array<unsigned, 32> wrong{};
        Likeness found{hit.output};
        for (unsigned each = 0; each < LIKENESS_SAMPLES; each++) {
            const uint32_t bits = difference(output, hit, RANDOM_STRIDE * each) & question.demanded;
            found.words += bits == 0 ? 1.0 / LIKENESS_SAMPLES : 0;
            count_bits(bits, wrong);
        }
        for (unsigned bit = 0; bit < 32; bit++)
            found.bits += ones[bit] % LIKENESS_SAMPLES != 0 && wrong[bit] % LIKENESS_SAMPLES == 0;
        return found;
    }

    const std::pair<Inputs, uint32_t> &answer(unsigned number)
    {
        while (answers.size() <= number) {
            Inputs inputs = sample(answers.size(), constants);
            for (size_t input = 0; input < question.inputs.size(); input++)
                inputs[input] = question.inputs[input].conform(inputs[input]);
            answers.emplace_back(inputs, question.formula.evaluate(inputs, scratch));
        }
        return answers[number];
    }

  private:
    bool uses_every_input(const std::vector<unsigned> &sources) const
    {
        uint64_t used = 0;
        for (const unsigned choice : sources)
            used |= uint64_t{1} << choice;
        return std::countr_one(used) >= static_cast<int>(question.inputs.size());
    }

    std::vector<std::vector<uint32_t>> guesses_for(const Output &output)
    {
        const opgain_instruction &it = *output.extension->definition;
        unsigned bits = 0;
        for (const unsigned index : output.immediates)
            bits += it.immediate[index].width;
        if (bits > EXHAUSTED_BITS && related.empty())
            related = related_numbers(constants);
        std::vector<std::vector<uint32_t>> guesses;
        size_t ways = 1;
        for (const unsigned index : output.immediates) {
            const uint32_t mask = low_bits(it.immediate[index].width);
            std::vector<uint32_t> &values = guesses.emplace_back();
            const bool exhausts = bits <= EXHAUSTED_BITS || mask < 4;
            for (uint32_t value = 0; exhausts && value <= mask; value++)
                values.push_back(value);
            for (const uint32_t value : exhausts ? std::span<uint32_t>() : related) {
                const bool fits = value <= mask || ~value <= mask / 2;
                if (fits && std::ranges::find(values, value & mask) == values.end())
                    values.push_back(value & mask);
            }
            ways *= values.size();
        }
        // The constants themselves come first, and so stay.
        while (ways > MOST_GUESSES) {
            auto &longest = *std::ranges::max_element(guesses, {}, &std::vector<uint32_t>::size);
            ways = ways / longest.size() * (longest.size() - 1);
            longest.pop_back();
        }
        return guesses;
    }

    const Question &question;
    MeaningCaller &caller;
    const std::vector<uint32_t> constants;
    const bool loads;
    std::vector<uint32_t> related;
    std::vector<uint32_t> scratch;
    std::vector<std::pair<Inputs, uint32_t>> answers;
};

Matcher::Matcher(const Decoder &decoder, const std::vector<std::string> &mnemonics)
    : plugins(decoder.plugins)
{
    for (const std::string &mnemonic : mnemonics) {
        const Extension &extension = decoder.extension(mnemonic);
        const opgain_instruction &it = *extension.definition;
        if ((it.state_reads | it.state_writes | it.indexed[0].use) != 0 || it.memory.bytes > 4)
            throw RunError(mnemonic + " is no function of its operands' words alone.");
        caller.guarded([&] {
            for (unsigned which = 0; which < it.result_count; which++)
                probe(extension, which);
            if (it.memory.use == OPGAIN_WRITES)
                probe(extension, STORED);
        });
    }
}

// Changes one operand at a time, and sees whether the result follows.
void Matcher::probe(const Extension &extension, unsigned which)
{
    const opgain_instruction &it = *extension.definition;
    Output output{&extension, which};
    const uint32_t loaded = it.memory.use == OPGAIN_READS ? low_bits(8 * it.memory.bytes) : 0;
    const auto result = [&](opgain_operands operands) {
        caller.call(extension, operands);
        output.most_extra_latency = std::max(output.most_extra_latency, operands.extra_latency);
        return result_of(operands, which);
    };
    const auto operands_of = [&](unsigned number) {
        const Inputs words = sample(number, {});
        const Inputs more = sample(number + 2 * PROBES, {});
        opgain_operands operands{.memory = words[LOADED] & loaded};
        std::copy_n(words.begin(), it.source_count, std::begin(operands.source));
        for (unsigned index = 0; index < it.immediate_count; index++)
            operands.immediate[index] = more[index] & low_bits(it.immediate[index].width);
        return operands;
    };
    const auto matters = [&](auto field) {
        for (unsigned number = 0; number < PROBES; number++) {
            opgain_operands operands = operands_of(number);
            opgain_operands other = operands_of(number + PROBES);
            const uint32_t before = result(operands);
            field(operands) = field(other);
            if (result(operands) != before)
                return true;
        }
        return false;
    };
    for (unsigned index = 0; index < it.source_count; index++)
        if (matters([&](opgain_operands &all) -> auto & { return all.source[index]; }))
            output.sources.push_back(index);
    for (unsigned index = 0; index < it.immediate_count; index++)
        if (matters([&](opgain_operands &all) -> auto & { return all.immediate[index]; }))
            output.immediates.push_back(index);
    output.uses_loaded =
        loaded != 0 && matters([](opgain_operands &all) -> auto & { return all.memory; });
    const bool has_latency = it.computes_latency != 0 || extension.clocked != nullptr;
    for (unsigned number = 0; has_latency && number < PROBES; number++)
        result(operands_of(number));
    outputs.push_back(std::move(output));
}

std::vector<Hit> Matcher::find(const Question &question)
{
    std::vector<Hit> hits;
    Trial trial(question, caller);
    caller.guarded([&] {
        for (unsigned number = 0; number < outputs.size(); number++) {
            const size_t most = hits.size() + MOST_HITS;
            trial.for_each_way(outputs[number], number, [&](const Hit &hit) {
                uint32_t differing = 0;
                for (unsigned each = 0; each < SAMPLES; each++) {
                    differing |= trial.difference(outputs[number], hit, each);
                    if ((differing & question.demanded) != 0)
                        return true;
                }
                hits.emplace_back(hit).is_exact = differing == 0;
                return hits.size() < most;
            });
        }
    });
    return hits;
}

Likeness Matcher::nearest(const Question &question)
{
    Trial trial(question, caller);
    // To give the commonest answer, as any two comparisons do, is no likeness.
    std::set<uint32_t> distinct;
    std::array<unsigned, 32> ones{};
    for (unsigned each = 0; each < LIKENESS_SAMPLES; each++) {
        const uint32_t word = trial.answer(RANDOM_STRIDE * each).second & question.demanded;
        distinct.insert(word);
        count_bits(word, ones);
    }
    Likeness best{};
    if (distinct.size() < LIKENESS_SAMPLES / 2)
        return best;
    caller.guarded([&] {
        for (unsigned number = 0; number < outputs.size(); number++) {
            unsigned ways = 0;
            trial.for_each_way(outputs[number], number, [&](const Hit &hit) {
                const Likeness found = trial.likeness(outputs[number], hit, ones);
                if (std::tie(found.words, found.bits) > std::tie(best.words, best.bits))
                    best = found;
                return ++ways < MOST_LIKENESS_WAYS;
            });
        }
    });
    return best;
}

} // namespace opgain
