// One execution of a program, timed on one or more machines.
#pragma once

#include "guest/program.hpp"
#include "machine.hpp"
#include "plugins/bus.hpp"
#include "run/activity.hpp"
#include "run/block_runs.hpp"
#include "run/excerpts.hpp"
#include "run/profile.hpp"
#include "run/recorder.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opgain {

namespace leaks {
class Witness;
} // namespace leaks

class KeptWork;

struct PluginFile {
    std::string path;
    DeviceParameters parameters;
    bool operator==(const PluginFile &) const = default;
};

struct Request {
    std::vector<std::string> arguments;
    std::string input;
    std::vector<PluginFile> plugins;
    uint64_t instruction_limit = 0;
    bool profile = false;
    size_t memo_bytes = 0; // for each machine; 0 times every instruction in the pipeline
    std::optional<Inspection> inspection;   // of the first machine
    std::optional<ExcerptRequest> excerpts; // likewise
    std::map<std::string, std::string> files;
    std::string core_library; // a Verilated core that runs the program, in place of the models
    // How often a block is interpreted before it becomes host code, if it ever does.
    std::optional<uint32_t> translate_after;
    bool lists_blocks = false;
    Activity *activity = nullptr;      // to be filled in, for one machine
    leaks::Witness *witness = nullptr; // likewise
    bool goes_by_blocks = false;       // after NeedsStackPointer
    KeptWork *kept = nullptr;          // of earlier runs; it changes no result
};

struct FunctionResult {
    std::string name;
    uint64_t cycles;
    uint64_t instructions;
    uint64_t calls;
};

struct RegionResult {
    uint64_t cycles;
    uint64_t instructions;
    uint64_t entries;
    Counters counters;
    std::vector<FunctionResult> functions;
    std::vector<DescribedBlock> blocks; // if they were asked for
    std::optional<Profile> profile;
};

struct Result {
    std::optional<RunError> error;
    std::optional<int> exit_code;
    std::string output;
    std::string errors;
    uint64_t instructions = 0;
    std::map<uint32_t, RegionResult> regions;
    std::vector<std::string> units;
    std::map<uint32_t, AddressCost> costs;
    std::vector<StagedMicroOp> window;
    std::vector<Retirement> retirements;
    Excerpts excerpts;
    std::map<std::string, std::string> written;
    std::vector<std::string> missing_files;
    bool read_clock = false;
    bool heap_ran_out = false;
    uint64_t translated_instructions = 0; // of blocks that ran to their end as host code
};

const char *source_hash();

// A result for each machine. Those that can share an execution do. `pulse` is called every so
// often, and what it throws ends everything.
std::vector<Result> simulate(const Program &program, const Request &request,
                             std::span<const Settings *const> machines,
                             const std::function<void()> &pulse);

} // namespace opgain
