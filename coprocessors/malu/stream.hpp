// Without a data memory: the shift registers through which one instruction's operands come in
// and its result goes out, top word first.
#ifndef OPGAIN_COPROCESSORS_MALU_STREAM_HPP
#define OPGAIN_COPROCESSORS_MALU_STREAM_HPP

#include "../common/polynomial.hpp"
#include "window.hpp"

#include <array>

namespace coprocessor {

struct Operands {
    Polynomial a, b, c, d;
};

class Stream {
  public:
    // The host sends A, B, C and D in turn, but not a constant, and not a B whose address is A's.
    void expect(const Instruction &instruction, unsigned element_words)
    {
        words = element_words;
        squares = instruction.b == instruction.a;
        const std::array addresses{instruction.a, instruction.b, instruction.c, instruction.d};
        for (size_t i = addresses.size(); i-- > 0;) {
            const bool is_constant = addresses.at(i) < MALU_FIRST_VARIABLE;
            values.at(i) = Polynomial(is_constant ? addresses.at(i) : 0);
            if (!is_constant && !(i == 1 && squares))
                missing.push_back(i);
        }
    }

    bool wants_operands() const { return !missing.empty(); }
    bool has_result() const { return result_words != 0; }

    // Returns the operand so far.
    const Polynomial &shift_in(uint32_t word)
    {
        Polynomial &operand = values.at(missing.back());
        operand = (operand << 32) ^ Polynomial(word);
        if (++words_in == words) {
            words_in = 0;
            missing.pop_back();
        }
        return operand;
    }

    Operands operands() const { return {values[0], values[squares ? 0 : 1], values[2], values[3]}; }

    void offer(const Polynomial &value)
    {
        result = value;
        result_words = words;
    }

    uint32_t shift_out() { return result.bytes(4 * --result_words, 4); }

  private:
    std::array<Polynomial, 4> values;
    std::vector<size_t> missing; // indices of `values`, the next one last
    bool squares = false;
    unsigned words = 0;
    unsigned words_in = 0;
    Polynomial result;
    unsigned result_words = 0;
};

} // namespace coprocessor

#endif
