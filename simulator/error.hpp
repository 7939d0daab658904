// The failure that ends a run, and the pieces its text is made of.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace opgain {

// What a caller may act on. opgain/model/job.py has the same kinds.
struct ErrorKind {
    const char *name = "other";
    uint32_t word = 0; // of an undefined instruction

    static ErrorKind instruction_limit() { return {"instruction-limit"}; }
    static ErrorKind undefined_instruction(uint32_t word)
    {
        return {"undefined-instruction", word};
    }
};

// Its text is shown to the user as it is.
class RunError : public std::runtime_error {
  public:
    explicit RunError(const std::string &text, ErrorKind kind = {})
        : std::runtime_error(text), kind(kind)
    {
    }

    ErrorKind kind;
};

inline RunError past_instruction_limit(uint64_t limit, const std::string &place)
{
    return RunError("The program passed the instruction limit of " + std::to_string(limit) +
                        " near " + place + ", and may be in an endless loop.",
                    ErrorKind::instruction_limit());
}

// What an instruction did wrong. Whoever knows which instruction it was makes it a RunError.
class Fault : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

inline std::string hex(uint32_t value)
{
    std::array<char, 11> text{};
    std::snprintf(text.data(), text.size(), "0x%08x", value);
    return text.data();
}

} // namespace opgain
