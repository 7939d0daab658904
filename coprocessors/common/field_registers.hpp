// The registers through which a driver chooses the field, and the checks that depend on it.
#ifndef OPGAIN_COPROCESSORS_FIELD_REGISTERS_HPP
#define OPGAIN_COPROCESSORS_FIELD_REGISTERS_HPP

#include "coprocessor.hpp"
#include "field.hpp"
#include "registers.h"

#include <optional>

namespace coprocessor {

class FieldRegisters {
  public:
    void write_polynomial(const Access &access, uint32_t data)
    {
        polynomial.set_bytes(access.offset - DEVICE_POLYNOMIAL, access.size, data);
    }

    // `limit` is the highest degree that the datapath holds.
    void write_degree(const Access &access, uint32_t degree, unsigned limit)
    {
        access.require_word();
        if (degree > limit)
            refuse("the field is too wide: its degree is ", degree, " and the datapath holds ",
                   limit);
        if (polynomial.length() != degree + 1)
            refuse("the polynomial that was written does not have degree ", degree);
        chosen.emplace(polynomial);
        polynomial = Polynomial();
    }

    const Field &field() const
    {
        if (!chosen.has_value())
            refuse("no field has been chosen: write POLYNOMIAL and then DEGREE first");
        return *chosen;
    }

    unsigned element_words() const { return divide_up(field().degree(), 32); }

    uint32_t read_element(const Polynomial &element, const Access &access) const
    {
        return element.bytes(place(access), access.size);
    }

    void write_element(Polynomial &element, const Access &access, uint32_t data) const
    {
        element.set_bytes(place(access), access.size, data);
        require_reduced(element);
    }

    void require_reduced(const Polynomial &element) const
    {
        if (!field().holds(element))
            refuse("an operand is too wide: it has ", element.length(), " bits and the field ",
                   field().degree());
    }

  private:
    unsigned place(const Access &access) const
    {
        const unsigned byte = access.offset % DEVICE_ELEMENT_STRIDE;
        if (byte >= 4 * element_words())
            refuse("offset ", hex(access.offset), " lies beyond the ", element_words(),
                   " words of a field element");
        return byte;
    }

    Polynomial polynomial;
    std::optional<Field> chosen;
};

} // namespace coprocessor

#endif
