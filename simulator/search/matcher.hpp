// Finds the operands with which an extension's instruction behaves as a formula does.
#pragma once

#include "search/decoder.hpp"
#include "search/formula.hpp"

#include <opgain/host_meaning.h>

namespace opgain {

// Calls meanings outside any run. Only those without hidden words make sense here.
class MeaningCaller {
  public:
    // False if the meaning reports a failure.
    bool call(const Extension &extension, opgain_operands &operands);

    // Turns a crash of a meaning that `work` calls into a RunError.
    template <class Work> void guarded(Work work)
    {
        host::CrashGuard<Extension> guard(running);
        if (sigsetjmp(guard.landing, 0) != 0)
            throw RunError("An instruction " + guard.deed(*take_running()->definition) + ".");
        work();
    }

  private:
    const Extension *take_running();

    ClockedModules clocked;
    const Extension *volatile running = nullptr;
};

constexpr unsigned STORED = OPGAIN_MAX_RESULTS; // the output that goes to memory

// One result of an instruction, and the operands that it was seen to depend on.
struct Output {
    const Extension *extension;
    unsigned which;
    std::vector<unsigned> sources;
    std::vector<unsigned> immediates;
    bool uses_loaded = false;
    uint32_t most_extra_latency = 0;
};

struct Question {
    Formula formula;
    std::vector<KnownBits> inputs; // those that are in registers
    uint32_t demanded;
    std::vector<uint32_t> at_hand; // constants that registers hold
    bool is_stored;
};

struct Hit {
    unsigned output;
    // For each of the output's: an input's number, or that of a constant at hand after them.
    std::vector<unsigned> sources;
    std::vector<uint32_t> immediates;
    bool is_exact; // or else it differs in bits that are not demanded
};

struct Likeness {
    unsigned output = 0;
    double words = 0;  // the share of random operands for which it gives the formula's result
    unsigned bits = 0; // that vary, and are always the formula's or always their opposite
};

class Matcher {
  public:
    Matcher(const Decoder &decoder, const std::vector<std::string> &mnemonics);

    Matcher(const Matcher &) = delete;
    Matcher &operator=(const Matcher &) = delete;
    ~Matcher() = default;

    std::vector<Hit> find(const Question &question);
    // Of the output that comes closest.
    Likeness nearest(const Question &question);

    std::vector<Output> outputs;

  private:
    class Trial;

    void probe(const Extension &extension, unsigned which);

    std::shared_ptr<const Plugins> plugins;
    MeaningCaller caller;
};

} // namespace opgain
