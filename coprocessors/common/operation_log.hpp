// Writes the operands of the field units to a file, for opgain/devices/energy/field_units.py to
// drive their netlists with. Only a run that measures energy names a file.
#ifndef OPGAIN_COPROCESSORS_OPERATION_LOG_HPP
#define OPGAIN_COPROCESSORS_OPERATION_LOG_HPP

#include "polynomial.hpp"

#include <opgain/device.hpp>

#include <cstdio>
#include <initializer_list>
#include <memory>

namespace coprocessor {

class OperationLog {
  public:
    explicit OperationLog(const opgain::Parameters &parameters)
    {
        if (!parameters.has("opgain_operation_log"))
            return;
        file.reset(std::fopen(parameters.text("opgain_operation_log").c_str(), "w"));
        require(file != nullptr);
    }

    bool is_wanted() const { return file != nullptr; }

    // A line: the unit, the cycle, and in hex the result and then the operands.
    void note(const std::string &unit, uint64_t cycle, std::initializer_list<Polynomial> elements)
    {
        std::string line = unit + " " + std::to_string(cycle);
        for (const Polynomial &element : elements) {
            line += " 0";
            for (unsigned digit = divide_up(element.length(), 4); digit-- > 0;)
                line += "0123456789abcdef"[element.limbs[digit / 16] >> (digit % 16 * 4) & 15];
        }
        require(std::fputs((line + "\n").c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0);
    }

  private:
    static void require(bool has_worked)
    {
        if (!has_worked)
            throw std::runtime_error("its operands do not fit in the temporary folder");
    }

    std::unique_ptr<std::FILE, int (*)(std::FILE *)> file{nullptr, std::fclose};
};

} // namespace coprocessor

#endif
