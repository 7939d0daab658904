#include "search/formula.hpp"

#include "error.hpp"

#include <algorithm>
#include <bit>

namespace opgain {
namespace {

// clang-format off
enum Operator : uint8_t {
    Constant, Input, Table, Select, Add, Sub, Mul, MulHu, MulHs, MulHsu, DivU, DivS, RemU, RemS,
    MinU, MinS, MaxU, MaxS, And, Or, Xor, Shl, Shr, Sar, Ror, Eq, LtU, LtS, Clz, Ctz, Popcount,
    Bswap, FillBytes,
};
// clang-format on

constexpr unsigned RANDOM_SAMPLES = 3;

uint32_t filled(uint32_t word)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= (word >> shift & 0xff) != 0 ? 0xffU << shift : 0;
    return result;
}

uint32_t apply(uint32_t op, uint32_t a, uint32_t b)
{
    const int64_t x = static_cast<int32_t>(a);
    const int64_t y = static_cast<int32_t>(b);
    // clang-format off
    switch (op) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case MulHu: return uint64_t{a} * b >> 32;
    case MulHs: return x * y >> 32;
    case MulHsu: return x * b >> 32;
    case DivU: return b == 0 ? UINT32_MAX : a / b;
    case DivS: return b == 0 ? UINT32_MAX : x / y;
    case RemU: return b == 0 ? a : a % b;
    case RemS: return b == 0 ? a : x % y;
    case MinU: return std::min(a, b);
    case MinS: return std::min(x, y);
    case MaxU: return std::max(a, b);
    case MaxS: return std::max(x, y);
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Shl: return a << b % 32;
    case Shr: return a >> b % 32;
    case Sar: return x >> b % 32;
    case Ror: return std::rotr(a, static_cast<int>(b % 32));
    case Eq: return a == b ? 1 : 0;
    case LtU: return a < b ? 1 : 0;
    case LtS: return x < y ? 1 : 0;
    case Clz: return std::countl_zero(a);
    case Ctz: return std::countr_zero(a);
    case Popcount: return std::popcount(a);
    case Bswap: return __builtin_bswap32(a);
    default: return filled(a);
    }
    // clang-format on
}

// SplitMix64.
struct Random {
    uint64_t state;

    uint32_t operator()()
    {
        uint64_t mixed = state += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return (mixed ^ mixed >> 31) >> 32;
    }
};

uint32_t awkward_word(Random &random, uint32_t earlier, const std::vector<uint32_t> &constants)
{
    const uint32_t word = random();
    const uint32_t bit = 1U << random() % 32;
    const uint32_t nudge = random() % 3 - 1;
    // clang-format off
    switch (random() % 12) {
    case 0: return nudge;
    case 1: return bit + nudge;
    case 2: return nudge - bit;
    case 3: return (0x80U << 8 * (word % 4)) + nudge;
    case 4: return word & (bit - 1);
    case 5: return word | -bit;
    case 6: return earlier + nudge;
    case 7: return word % 2 == 0 ? earlier ^ bit : -earlier;
    case 8: return word & filled(random() & 0x01010101);
    case 9: return constants.empty() ? word % 64 : constants[word % constants.size()] + nudge;
    case 10: return constants.empty() ? 0 : nudge - constants[word % constants.size()];
    default: return word;
    }
    // clang-format on
}

} // namespace

uint32_t KnownBits::conform(uint32_t word) const
{
    const unsigned spare = std::clamp(signs, 1U, 32U) - 1;
    return ((static_cast<int32_t>(word << spare) >> spare) & ~zeros) | ones;
}

const std::vector<std::string> &operator_names()
{
    static const std::vector<std::string> names = {
        "const",  "in",   "table", "select",   "add",   "sub",      "mul",  "mulhu", "mulhs",
        "mulhsu", "divu", "divs",  "remu",     "rems",  "minu",     "mins", "maxu",  "maxs",
        "and",    "or",   "xor",   "shl",      "shr",   "sar",      "ror",  "eq",    "ltu",
        "lts",    "clz",  "ctz",   "popcount", "bswap", "fillbytes"};
    return names;
}

void Formula::check() const
{
    bool is_sound = !nodes.empty();
    for (uint32_t index = 0; index < nodes.size(); index++) {
        const auto [op, a, b, c] = nodes[index];
        if (op == Input)
            is_sound &= a < FORMULA_INPUTS;
        else if (op == Table)
            is_sound &= a < index && b < tables.size() && !tables[b].empty();
        else if (op != Constant)
            is_sound &= op <= FillBytes && std::max({a, b, c}) < index;
    }
    if (!is_sound)
        throw RunError("A formula is malformed.");
}

std::vector<uint32_t> Formula::constants() const
{
    std::vector<uint32_t> found;
    for (const auto &node : nodes)
        if (node[0] == Constant)
            found.push_back(node[1]);
    return found;
}

bool Formula::reads(unsigned input) const
{
    return std::ranges::any_of(nodes,
                               [&](auto &node) { return node[0] == Input && node[1] == input; });
}

uint32_t Formula::evaluate(const Inputs &inputs, std::vector<uint32_t> &scratch) const
{
    scratch.resize(nodes.size());
    for (size_t index = 0; index < nodes.size(); index++) {
        const auto [op, a, b, c] = nodes[index];
        if (op == Constant || op == Input)
            scratch[index] = op == Input ? inputs[a] : a;
        else if (op == Table)
            scratch[index] = tables[b][scratch[a] % tables[b].size()];
        else if (op == Select)
            scratch[index] = scratch[scratch[a] != 0 ? b : c];
        else
            scratch[index] = apply(op, scratch[a], scratch[b]);
    }
    return scratch.back();
}

Inputs sample(unsigned number, const std::vector<uint32_t> &constants)
{
    Random random{uint64_t{number} << 32};
    const bool is_plain = number < RANDOM_SAMPLES || number % RANDOM_STRIDE == 0;
    Inputs inputs{};
    const unsigned first = random();
    for (unsigned count = 0; count < FORMULA_INPUTS; count++) {
        const uint32_t earlier =
            inputs[(first % 60 + random() % std::max(count, 1U)) % inputs.size()];
        inputs[(first % 60 + count) % inputs.size()] =
            is_plain ? random() : awkward_word(random, earlier, constants);
    }
    return inputs;
}

} // namespace opgain
