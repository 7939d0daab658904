// What opgain's instructions share: register lists, the condition, and micro-operations.
#ifndef OPGAIN_BASE_INST_HH
#define OPGAIN_BASE_INST_HH

#include <vector>

#include "arch/arm/insts/mem.hh"
#include "arch/arm/insts/pred_inst.hh"
#include "cpu/exec_context.hh"
#include "opgain/hooks.hh"
#include "opgain/plugin.h"

namespace gem5::opgain {

class BaseInst : public ArmISA::MightBeMicro {
  protected:
    BaseInst(const char *name, ArmISA::ExtMachInst word, OpClass op_class);

    // Operands are numbered in the order in which they are added.
    void add_source(const RegId &reg);
    void add_result(const RegId &reg);
    // Comes last. As in gem5's own instructions, a condition makes the flags that it tests
    // sources, and the results too, since their old values may have to be kept.
    void add_condition();
    // Tells the core when the condition fails.
    bool passes_condition(ExecContext *context) const;
    bool condition_holds(const SourceReader &source) const;

    std::string generateDisassembly(Addr pc, const loader::SymbolTable *symbols) const override;

  private:
    static constexpr int absent = -1;

    int add_flag(bool is_tested, const RegId &flag);

    static constexpr int most_results = OPGAIN_MAX_STATE + 4;

    RegId sources[2 * most_results + 8];
    RegId results[most_results];
    int nz_source = absent;
    int c_source = absent;
    int v_source = absent;
};

class MacroInst : public ArmISA::PredMacroOp {
  public:
    MacroInst(const char *name, ArmISA::ExtMachInst word, const std::vector<StaticInstPtr> &steps);
};

} // namespace gem5::opgain

#endif
