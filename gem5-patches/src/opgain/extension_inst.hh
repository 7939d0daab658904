// Instructions that are described as in plugin.h: those of plug-ins, and MULGF and MACGF.
#ifndef OPGAIN_EXTENSION_INST_HH
#define OPGAIN_EXTENSION_INST_HH

#include <array>
#include <deque>
#include <string>

#include "opgain/base_inst.hh"
#include "opgain/host_displacement.h"
#include "opgain/host_meaning.h"

namespace gem5::opgain {

namespace host = ::opgain::host;

struct Extension {
    const opgain_instruction *description;
    std::string plugin;
    OpClass op_class;
    unsigned first_state; // where its plug-in's hidden words start among those of all plug-ins
    host::Displacement displacement{};

    // False for a word that matches but has forbidden operands.
    bool accepts(uint32_t word) const;
};

// Those of the loaded plug-ins.
std::deque<Extension> &plugin_extensions();

// A plug-in's instruction comes before the built-in MULGF and MACGF.
const Extension *find_extension(uint32_t word);

// The call of the meaning: the whole instruction, unless that has a memory operand.
class ExtensionInst : public BaseInst {
  public:
    ExtensionInst(ArmISA::ExtMachInst word, const Extension &extension);

    Fault execute(ExecContext *context, trace::InstRecord *record) const override;

    bool computes_latency() const { return description.computes_latency != 0; }
    Cycles extra_latency(const SourceReader &source) const;

    // Among those decoded so far. It spares other programs a test of every instruction.
    static inline bool any_computes_latency = false;

  private:
    using State = std::array<uint32_t, OPGAIN_MAX_STATE>;

    // Empty, or what went wrong, as for make_fault.
    std::string call(const SourceReader &source, opgain_operands &operands, State &state) const;
    std::string generateDisassembly(Addr pc, const loader::SymbolTable *symbols) const override;

    const opgain_instruction &description;
    const host::Displacement displacement;
    const host::StateUse state_use;
    opgain_operands immediates{};
};

StaticInstPtr make_extension(ArmISA::ExtMachInst word, const Extension &extension);

// Raises the undefined-instruction exception.
StaticInstPtr make_undefined(ArmISA::ExtMachInst word, const Extension &extension);

} // namespace gem5::opgain

#endif
