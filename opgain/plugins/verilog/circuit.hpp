// A device's module with what is connected to its ports, cycle by cycle.
#ifndef OPGAIN_VERILOG_CIRCUIT_HPP
#define OPGAIN_VERILOG_CIRCUIT_HPP

#include "apb.hpp"
#include "axi_lite.hpp"
#include "clocked_model.hpp"
#include "obi.hpp"
#include "pin_log.hpp"

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace opgain::verilog {

template <class Design> class Circuit {
  public:
    using Bus = std::conditional_t<Design::is_axi, AxiLite<Design>, Apb<Design>>;
    using Port = std::conditional_t<Design::has_dma, ObiPort<Design>, NoObiPort>;
    using Listener = std::function<void(const Request &)>;

    // While one exists the circuit prints and logs nothing, and afterwards it is as it was before.
    class Trial {
      public:
        Trial(Circuit &circuit, Listener listener)
            : circuit(circuit), state(circuit.model.state()), port(circuit.port),
              irq_was_high(circuit.irq_was_high),
              listener(std::exchange(circuit.listener, std::move(listener))),
              log(std::move(circuit.log))
        {
            is_muted = true;
        }
        Trial(const Trial &) = delete;
        Trial &operator=(const Trial &) = delete;
        ~Trial()
        {
            is_muted = false;
            circuit.model.restore(state);
            circuit.port = std::move(port);
            circuit.irq_was_high = irq_was_high;
            circuit.listener = std::move(listener);
            circuit.log = std::move(log);
        }

      private:
        Circuit &circuit;
        typename ClockedModel<Design>::State state;
        Port port;
        bool irq_was_high;
        Listener listener;
        std::unique_ptr<PinLog<Design>> log;
    };

    Circuit(uint64_t wait_limit, uint64_t memory_latency)
        : port(memory_latency), wait_limit(wait_limit)
    {
    }

    uint64_t now() const { return model.now(); }
    size_t hash() { return model.hash() + (irq_was_high ? 1 : 0); }
    bool awaits_memory() const { return port.awaits(responses, now()); }

    opgain_reply transfer(const Access &access)
    {
        port.open();
        return Bus::transfer(*this, access);
    }

    // With no access. It ends early once `stops` says so.
    template <class Stop> void run_until(uint64_t end, Stop stops)
    {
        model.run_until(end, [&] {
            if (stops())
                return false;
            settle();
            Bus::require_silence(model);
            clock();
            return true;
        });
    }

    void run_until(uint64_t end)
    {
        run_until(end, [] { return false; });
    }

    void settle()
    {
        port.drive(model, responses);
        model.settle();
    }

    void clock()
    {
        if (const std::optional<Request> request = port.sample(model))
            listener(*request);
        if (Design::irq.bits != 0 && OPGAIN_KNOWN(irq, nullptr) != irq_was_high) {
            model.forget_round();
            irq_was_high = !irq_was_high;
            if (irq_was_high)
                listener({Request::Interrupt, now()});
        }
        if (log)
            log->note(model);
        model.clock();
    }

    // In each cycle in which an access that began in `start` waits for a signal.
    void limit_wait(const Signal &signal, const Access &access, uint64_t start) const
    {
        if (now() < start + wait_limit)
            return;
        refuse(signal.place,
               "it never answers the " + access.text() + in_cycle(start) + ", as " + signal.name +
                   " stays low for " + std::to_string(wait_limit) + " cycles; " +
                   (awaits_memory()
                        ? "an access cannot wait for DMA, so let the program sleep or poll"
                        : "mend that, or raise design.wait_limit"));
    }

    ClockedModel<Design> model;
    Port port;
    Responses responses;
    Listener listener;                   // is told of each granted request and each interrupt
    std::unique_ptr<PinLog<Design>> log; // if its energy is wanted

  private:
    uint64_t wait_limit;
    bool irq_was_high = true; // a level that the reset leaves is no edge
};

} // namespace opgain::verilog

#endif
