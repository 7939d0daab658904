// Writes a device's ports to a file, cycle by cycle, for opgain/devices/energy/bus.py to replay.
#ifndef OPGAIN_VERILOG_PIN_LOG_HPP
#define OPGAIN_VERILOG_PIN_LOG_HPP

#include "clocked_model.hpp"

#include <fstream>
#include <stdexcept>
#include <string>

namespace opgain::verilog {

template <class Design> class PinLog {
  public:
    explicit PinLog(const std::string &path) : file(path, std::ios::binary) {}

    // In each cycle that is run, once it has settled.
    void note(const ClockedModel<Design> &model)
    {
        if (model.now() != next_cycle)
            write_rest();
        Row row{model.now(), 0, Design::ports(model.pins())};
        for (size_t port = 0; port < row.ports.size(); port++)
            if (model.is_unknown([port](const auto &pins) { return Design::ports(pins)[port]; }))
                row.unknown |= uint64_t{1} << port;
        if (next_cycle == 0 || (last.cycle & RESTS) != 0 || row.ports != last.ports ||
            row.unknown != last.unknown)
            write(row);
        next_cycle = model.now() + 1;
    }

    void close()
    {
        write_rest();
        file.close();
        if (!file)
            throw std::runtime_error("its bus cycles do not fit in the temporary folder");
    }

  private:
    // Marks cycles that were skipped, since the module only repeated itself in them.
    static constexpr uint64_t RESTS = uint64_t{1} << 63;

    // It lasts until the next.
    struct Row {
        uint64_t cycle;
        uint64_t unknown; // a bit for each port that has an unknown bit
        decltype(Design::ports(std::declval<typename Design::Pins>())) ports;
    };

    void write_rest() { write({next_cycle | RESTS, 0, last.ports}); }

    void write(const Row &row)
    {
        file.write(reinterpret_cast<const char *>(&row), sizeof row);
        last = row;
    }

    std::ofstream file;
    Row last{};
    uint64_t next_cycle = 0;
};

} // namespace opgain::verilog

#endif
